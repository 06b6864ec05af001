"""One module for each pack in rules/. Its `tables` yields the pack's entries."""
