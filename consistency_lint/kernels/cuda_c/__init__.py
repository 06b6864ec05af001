"""CUDA C: what its text declares, and compiling it to PTX. Neither needs a GPU."""
