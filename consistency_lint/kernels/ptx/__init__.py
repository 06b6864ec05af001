"""PTX modules: locating, parsing, trimming and assembling them."""
