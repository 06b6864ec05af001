"""How host code launches a kernel, in C, Rust or Python."""
