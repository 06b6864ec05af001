"""Finding kernels with no config, and how to launch them."""
