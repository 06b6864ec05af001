"""`quantize`: what a kernel stores must decode as near to its input as a plain quantiser's result does."""
