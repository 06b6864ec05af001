"""How a quantiser that no rule pins is launched."""
