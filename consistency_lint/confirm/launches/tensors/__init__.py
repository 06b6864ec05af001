"""Launches of kernels whose weights are several tensors. Their format is a part of the guess."""
