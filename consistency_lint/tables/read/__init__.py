"""From text to tables."""
