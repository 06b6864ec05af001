"""An expression's tokens, with the file's own macros expanded as text."""

import re
from functools import lru_cache
from typing import NamedTuple

from consistency_lint import limits
from consistency_lint.errors import PastLimit, Unreadable
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.literals import LITERAL
from consistency_lint.syntax.preprocessor import REST_OF_DIRECTIVE
from consistency_lint.syntax.strings import decode
from consistency_lint.syntax.text import Span

_STRING = r'(?:[bLuU]|u8)?" *+"'
_TEMPLATE_ARGUMENT = r"<[\w: ]++>(?=\s*[({]|::)"
_NAME = rf"@?[A-Za-z_]\w*+(?>(?:::|\.)[A-Za-z_]\w*+|{_TEMPLATE_ARGUMENT})*+"
_TOKEN = lazy(rf"{LITERAL}|{_STRING}|{_NAME}|>>>|<<|>>|//|\*\*|##|&\^|\^\^|~/|[^\s\\]")
_DEFINE = lazy(rf"#[ \t]*+define[ \t]++(\w++)(?:\(([^()]*+)\))?({REST_OF_DIRECTIVE})")
# Macros that only give a literal its suffix. Projects define them once for each compiler, or in a header.
SUFFIX_MACRO = lazy(r"U?LL?(?:64)?|[UC](?:32|64)|W64LIT|[A-Z\d_]*(?:CONST64|U?INT64_C|_ULL|_C32|_C64)|U?INTMAX_C")


class Macro(NamedTuple):
    parameters: tuple[str, ...] | None  # None: it takes no brackets
    body: Span


def tokens_of(document: Document, start: int, end: int) -> list[str]:
    """A string's token is its quote followed by what it holds."""
    tokens: list[str] = []
    for token in _TOKEN.finditer(document.code, start, end):
        if token[0].endswith('"') and len(token[0]) > 1:
            quote = token.start() + token[0].index('"')
            content = "".join(piece[0] for piece in decode(document, (quote, token.end())))
            tokens.append(document.text.value[quote] + content)
        else:
            tokens.append(token[0])
        check_length(tokens)
    return tokens


def check_length(tokens: list[str]) -> None:
    if len(tokens) > limits.EXPRESSION_TOKENS:
        raise PastLimit(f"an expression passes the limit of {limits.EXPRESSION_TOKENS} tokens")


@lru_cache(maxsize=4)
def macros_in(document: Document) -> dict[str, list[Macro]]:
    macros: dict[str, list[Macro]] = {}
    if document.language.preprocessor:
        for define in _DEFINE.finditer(document.code):
            parameters = None if define[2] is None else tuple(re.findall(r"\w+|\.\.\.", define[2]))
            macros.setdefault(define[1], []).append(Macro(parameters, define.span(3)))
    return macros


def expand(tokens: list[str], document: Document, active: tuple[str, ...] = ()) -> list[str]:
    """`active` are the macros being expanded, which do not expand again."""
    if len(active) > limits.NESTING:
        raise PastLimit.nesting()
    result: list[str] = []
    at = 0
    while at < len(tokens):
        name, at = tokens[at], at + 1
        macro = _macro_named(document, name) if name.isidentifier() and name not in active else None
        if not macro or (macro.parameters is not None and tokens[at : at + 1] != ["("]):
            result.append(name)
            continue
        body = tokens_of(document, *macro.body)
        if macro.parameters is not None:
            arguments, at = _arguments(tokens, at)
            if len(arguments) != len(macro.parameters) or "..." in macro.parameters:
                raise Unreadable(f"the arguments of the macro `{name}` cannot be followed")
            expanded = (expand(argument, document, active) for argument in arguments)
            body = _substituted(body, dict(zip(macro.parameters, expanded, strict=True)))
        result += expand(body, document, (*active, name))
        check_length(result)
    return result


def _macro_named(document: Document, name: str) -> Macro | None:
    definitions = macros_in(document).get(name, [])
    if len(definitions) < 2:
        return definitions[0] if definitions else None
    if len({(each.parameters, *tokens_of(document, *each.body)) for each in definitions}) == 1:
        return definitions[0]
    if SUFFIX_MACRO.fullmatch(name):
        return None
    raise Unreadable(f"the macro `{name}` is defined in {len(definitions)} ways")


def _arguments(tokens: list[str], opener: int) -> tuple[list[list[str]], int]:
    """A call's arguments, and where it ends."""
    arguments: list[list[str]] = [[]]
    depth = 0
    for at in range(opener + 1, len(tokens)):
        if tokens[at] == ")" and not depth:
            return arguments if arguments != [[]] else [], at + 1
        depth += {"(": 1, ")": -1}.get(tokens[at], 0)
        if tokens[at] == "," and not depth:
            arguments.append([])
        else:
            arguments[-1].append(tokens[at])
    raise Unreadable("a macro's brackets never close")


def _substituted(body: list[str], arguments: dict[str, list[str]]) -> list[str]:
    result: list[str] = []
    for token in (part for word in body for part in arguments.get(word, [word])):
        if result[-1:] == ["##"] and len(result) > 1:
            result[-2:] = [result[-2] + token]
        else:
            result.append(token)
        check_length(result)
    return result
