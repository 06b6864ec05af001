"""How Python's ctypes, C#, Go and Swift lay out a struct."""
