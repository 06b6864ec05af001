"""Constant tables: the model, reading them from text, and matching them with their originals."""
