"""OpenCL C, compiled to PTX by clang behind the headers in `include/`."""
