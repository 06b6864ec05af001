"""Spells entries, and plans the patches that mend a table."""
