"""Finds the wrong entry in a hand-copied constant table, and confirms what a GPU kernel decodes."""

__version__ = "0.3.0"
