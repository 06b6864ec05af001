"""Block formats: crafting their bytes, and saying what those mean."""
