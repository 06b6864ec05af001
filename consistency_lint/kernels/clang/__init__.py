"""Lowers the C-like languages to PTX with clang. `include/` has the headers that stand in for their own."""
