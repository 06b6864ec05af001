"""How a warning about a pair says that it can be made a rule."""

from consistency_lint.references import InFile, Known


def how_to_pin(original: InFile | Known) -> str:
    """Its path is as a config would have it."""
    return f"to pin the pair, put `consistency-lint: same-as {original}` in a comment above the copy"
