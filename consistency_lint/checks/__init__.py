"""The static rules. Each yields findings, and none prints."""
