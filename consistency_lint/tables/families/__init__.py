"""Tables whose content shows the rule that makes them. Each family is one file, and `explain` lists them."""
