"""GLSL: its compilers, and the settings that a shader leaves to its host."""
