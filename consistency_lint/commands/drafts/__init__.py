"""The rules that `init` writes, one module for each kind."""
