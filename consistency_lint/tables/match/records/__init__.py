"""Known columns among a copy's rows and fields."""
