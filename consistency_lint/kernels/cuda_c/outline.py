"""Divides C++ into its top-level declarations, by brackets alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from consistency_lint.syntax.text import Span

_MARK = re.compile(r"[{}();]")
_OPENS_A_SCOPE = re.compile(r'(?:\bnamespace\b[\w\s:]*|\bextern\s*" *")\s*$')
_ATTRIBUTE = re.compile(r"\b(?:__align__|alignas|__attribute__|__launch_bounds__)\s*\((?>[^()]|\([^()]*\))*+\)")
_ENDS_A_FUNCTIONS_HEAD = re.compile(r"\)[\s\w&]*(?:->[^;{}]*)?$|\)\s*:[^;]*\}\s*$")
_ANGLES = re.compile(r"<[^<>;{}]*>")
_CLASS_NAME = re.compile(r"\b(?:enum\s+class|struct|class|union|enum)\s+(\w+)[^(]*?[{;]")
_DECLARED_NAME = re.compile(r"\(\s*\*\s*(\w+)\s*\)\s*\(|(\w+)\s*(?=[=\[;{]|\((?!\s*\*))")
_LAST_NAME = re.compile(r"(\w+)\s*;$")


class Function(NamedTuple):
    head: Span
    body: Span  # inside its braces


class Declaration(NamedTuple):
    span: Span
    functions: tuple[Function, ...]  # itself, or its methods


def declarations(code: str) -> Iterator[Declaration]:
    """`code` has its comments, strings and directives blanked. A namespace is looked into, and a class is not."""
    start = head = at = depth = 0
    functions: list[Function] = []
    while mark := _MARK.search(code, at):
        at = mark.end()
        is_complete = False
        if mark[0] == "(":
            at = _past(code, mark.start(), "()")
            continue
        if mark[0] == "{" and not depth and _OPENS_A_SCOPE.search(code, head, mark.start()):
            start = at
        elif mark[0] == "{" and _ENDS_A_FUNCTIONS_HEAD.search(_ATTRIBUTE.sub("", code[head : mark.start()])):
            at = _past(code, mark.start(), "{}")
            functions.append(Function((head, mark.start()), (mark.end(), at - 1)))
            is_complete = not depth
        elif mark[0] == "{" and re.search(r"\)\s*:[^;]*\w\s*$", code[head : mark.start()]):
            at = _past(code, mark.start(), "{}")  # a constructor's `: member{value}`
            continue
        elif mark[0] == "{":
            depth += 1
        elif mark[0] == "}" and depth:
            depth -= 1
        elif mark[0] == "}":
            start = at
        elif mark[0] == ";":
            is_complete = not depth
        head = at
        if is_complete:
            yield Declaration((start, at), tuple(functions))
            start, functions = at, []


def _past(code: str, opener: int, pair: str) -> int:
    depth = 0
    for bracket in re.compile(f"[{pair}]").finditer(code, opener):
        depth += 1 if bracket[0] == pair[0] else -1
        if not depth:
            return bracket.end()
    return len(code)


def names_declared(text: str) -> tuple[set[str], bool]:
    """The names that a declaration brings in, and whether they are types."""
    if re.search(r"\busing\s+namespace\b", text):
        return set(), False
    text = _ATTRIBUTE.sub("", text)
    while (shorter := _ANGLES.sub(" ", text)) != text:
        text = shorter
    if found := _CLASS_NAME.search(text):
        return {found[1], *_LAST_NAME.findall(text)}, True
    if re.search(r"\btypedef\b[^{]*\{", text):
        return set(_LAST_NAME.findall(text)), True
    name = _DECLARED_NAME.search(text)
    return {name[1] or name[2]} if name else set(), bool(re.search(r"\b(?:typedef|using|constexpr)\b", text))
