"""PTX that an expression in a rule returns."""
