"""`[[format]]`: how weights are stored, as tensors or as the fields of a block, and one formula for a weight."""
