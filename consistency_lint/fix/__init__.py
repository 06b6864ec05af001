"""Mending a copy: spelling a literal, planning the patches, proving them, and writing files."""
