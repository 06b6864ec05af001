"""Files, the strings inside them, and the constants that they spell."""
