"""Which original a table is a copy of: a known table of any kind, or another table of the project."""
