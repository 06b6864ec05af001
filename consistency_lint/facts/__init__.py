"""Facts keyed by name, such as type ids and block sizes."""
