"""Known tables that each copy lays out in a way of its own: matrices, tableaux and listings."""
