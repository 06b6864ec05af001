"""Prepares WGSL for the runtime that compiles it, and reads what that runtime does not tell."""
