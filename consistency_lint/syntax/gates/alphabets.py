"""Tells an alphabet, such as Base64's or a code page, from text and from a dump in hex."""

from itertools import pairwise

from consistency_lint.syntax.lazy import lazy

_REPEATED_SHARE = 1 / 8  # so that one with a slip is still seen
_SHORTEST_UNORDERED = 32  # a shorter run of distinct letters may be a word
_HEX_ALPHABETS = lazy(r"(?:0123456789|abcdef|ABCDEF)+")
_UNASSIGNED = str.maketrans("", "", "\0?\ufffd\ufffe\uffff")  # what code pages write in their gaps


def has_few_repeats(text: str) -> bool:
    return len(set(text)) >= len(text) * (1 - _REPEATED_SHARE)


def is_alphabet(text: str) -> bool:
    """Nearly every character is new, and they are many or mostly in order."""
    if _HEX_ALPHABETS.fullmatch(text):
        return True
    assigned = text if text.isascii() else text.translate(_UNASSIGNED)
    if not has_few_repeats(assigned):
        return False
    in_order = sum(ord(second) - ord(first) == 1 for first, second in pairwise(assigned))
    return len(assigned) >= _SHORTEST_UNORDERED or in_order * 2 >= len(assigned) > 0
