"""HIP, compiled to PTX by clang behind the headers in `include/`."""
