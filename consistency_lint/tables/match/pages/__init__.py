"""Single-byte code pages."""
