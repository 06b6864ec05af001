"""Loose patterns that say where a kind of thing may stand, so that nothing else is read."""
