"""Triton, through its own compiler. `worker` and `loading` run in a child process, with the project's code."""
