"""Lowers Metal to PTX: it is preprocessed, cut down to the kernels wanted, and rewritten as CUDA C++ for clang."""
