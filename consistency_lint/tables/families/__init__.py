"""Tables whose content shows the rule that makes them."""
