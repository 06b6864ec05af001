"""Runs kernels against oracles."""
