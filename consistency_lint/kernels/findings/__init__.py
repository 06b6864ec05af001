"""Judges kernels without running them, and words what is wrong."""
