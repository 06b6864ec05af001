"""The one reader of source code: from text to tokens, items and what their names mean."""
