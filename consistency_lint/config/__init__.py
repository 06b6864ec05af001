"""The config file: finding it, validating it, and the rules that it holds."""
