"""PTX modules: locating, parsing, assembling, and compiling them from CUDA C."""
