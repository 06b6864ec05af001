"""The known tables: their packs, and the index that leads from a copy to them."""
