"""The `#if` blocks of a text whose comments are blanked."""

import re
from itertools import pairwise
from typing import NamedTuple

from consistency_lint.source.lazy import lazy
from consistency_lint.source.text import Span

REST_OF_DIRECTIVE = r"(?>[^\n\\]++|\\\r?\n?)*+"
_DIRECTIVE = lazy(rf"#[ \t]*+(if(?:n?def)?|elif(?:n?def)?|else|endif)\b({REST_OF_DIRECTIVE})")
CONSTANT_CONDITION = lazy(r"#[ \t]*+(?:el)?if[ \t(]++[01]\b")
_CONSTANTS = {"0": False, "1": True}


class Conditional(NamedTuple):
    directives: tuple[int, ...]  # where `#if`, each `#elif` or `#else`, and `#endif` start
    arms: tuple[Span, ...]  # those that can be compiled; with no `#else`, the last is empty
    dead: tuple[Span, ...]
    end: int


def conditionals(code: str) -> list[Conditional]:
    found = []
    unclosed: list[list[re.Match[str]]] = []
    for directive in _DIRECTIVE.finditer(code):
        if directive[1].startswith("if"):
            unclosed.append([directive])
        elif unclosed:
            unclosed[-1].append(directive)
            if directive[1] == "endif":
                found.append(_conditional(unclosed.pop()))
    return found


def _conditional(directives: list[re.Match[str]]) -> Conditional:
    arms, dead = [], []
    is_settled = False  # an earlier arm is always taken
    for opening, closing in pairwise(directives):
        is_taken = True if opening[1] == "else" else _CONSTANTS.get(opening[2].strip(" \t\r()"))
        if is_settled or is_taken is False:
            dead.append((opening.end(), closing.start()))
        else:
            arms.append((opening.end(), closing.start()))
            is_settled = is_taken is True
    end = directives[-1].end()
    if not is_settled:
        arms.append((end, end))
    return Conditional(tuple(each.start() for each in directives), tuple(arms), tuple(dead), end)
