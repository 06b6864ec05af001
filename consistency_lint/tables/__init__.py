"""Constant tables: reading, relating, aligning and mending them."""
