"""The memory layouts of structs that a host and a kernel share."""
