"""Which table a copy is, how it differs, and what that means."""
