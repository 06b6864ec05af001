"""Kernels in any language: finding them, reading their signatures, and building them."""
