"""Translates a compute shader from SPIR-V to PTX. `translate.py` is the way in."""
