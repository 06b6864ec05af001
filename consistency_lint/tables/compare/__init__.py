"""How a copy differs from an original, under any packing, scale or rounding. Nothing here judges."""
