"""What a pair of brackets lists: an enum, the arms of a `switch`, `match` or `when`, a map, or rows."""

import re
from collections.abc import Iterator
from itertools import pairwise

from consistency_lint.facts.brackets import head_of, openers_around, outside_brackets, parts, trimmed, unwrapped
from consistency_lint.facts.entries import keyed, row
from consistency_lint.facts.enums import ENUM_HEAD, read_enum, read_go_constants
from consistency_lint.facts.listing import Entry, Listing
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import FORTRAN, GO, LUA, PYTHON, RUBY
from consistency_lint.syntax.text import Span

_REACH = 20_000  # characters back to the function that holds a switch
_DEEPEST_SCOPE = 4

_ARMS_HEAD = re.compile(r"\b(?:switch|match|when)\b(?:[^\n]*+|\s*+\(.*\))\Z", re.DOTALL)
_CASE = r"\bcase\b(?P<labels>(?>[^:;{}-]|::|-(?!>)){1,2000}+)(?::|->)|\bdefault\s*+(?::|->)"
_BETWEEN_LABELS = re.compile(r"\||\bor\b|,")
_ARROW = r"=>|->(?=\s)"
_KEY_MARK = r"=>|->(?=\s)|(?<![=!<>])=(?!=)|(?<!:):(?!:)(?<=[^\s,{(]:)|(?<=\s):(?=\s)|\sto\s"
_STATEMENT = re.compile(r"\s*+(?:return|switch|match|when|if|for|let|var|val|guard)\b(?!\s*+[:=,])")
_PAIRS_HEAD = re.compile(r"Map\.of\Z")
_ASSIGNMENT = re.compile(r"(?P<target>[^\n=]*?)\s*+(?::?=(?![=>])|(?<!:):(?!:)(?![^\n]*=))[^=\n]*+\s*+\Z")
_TARGET = re.compile(r"""(?x) \bvar\s+(\w+) | (\w+)["']?\s*:(?!:) | (\w+)["']?\s*(?:\[[^\]]*\]\s*)*\Z""")
_BEFORE_BRACES = re.compile(r"[>\w]\s+(?P<name>\w+)\s*\Z")  # C++: map<K, V> name{...}
_FUNCTION = re.compile(
    r"""(?x)
      \b(?:fn|func|fun|function|def|var|val) \s+ (?:\([^)]*\)\s*)? (?:\w+\.)? (\w+)
    | \b(?!(?:if|for|while|switch|catch|match|when|return|pub|inline|cfg|derive|allow|Some|Ok)\b) (\w+) \s*\("""
)
_SCOPE = re.compile(r"(?i)\b(?:def|class|function|subroutine)\s+(?:\w+[.:])?(\w+)")
_WITHOUT_BRACES = (PYTHON, LUA, RUBY, FORTRAN)


def read_declarations(document: Document, opener: int) -> Listing | None:
    """The enum, or block of constants, that a bracket opens."""
    code, closer = document.code, document.closer(opener)
    head, body = head_of(code, opener), (opener + 1, closer - 1)
    if closer > 0 and code[opener] == "{" and "enum" in head.lower() and (enum := ENUM_HEAD.search(head)):
        return read_enum(document, enum, body)
    if closer > 0 and document.language is GO and code[opener] == "(" and head.endswith("const"):
        return read_go_constants(document, body)
    return None


def read_block(document: Document, opener: int) -> Listing | None:
    code, closer = document.code, document.closer(opener)
    if closer < 0:
        return None
    if declarations := read_declarations(document, opener):
        return declarations
    head, body = head_of(code, opener), (opener + 1, closer - 1)
    if code[opener] == "{" and document.language not in _WITHOUT_BRACES and _ARMS_HEAD.search(head):
        entries = list(_cases(document, body)) or list(_arrows(document, body))
        return Listing(_last_function(head) or function_around(document, opener), body, _present(entries))
    if _STATEMENT.match(code, *body) or next(outside_brackets(document, body, ";"), None):
        return None
    entries = list(_items(document, body, in_pairs=bool(_PAIRS_HEAD.search(head))))
    return Listing(_variable(document, opener, head), body, _present(entries))


def _present(entries: list[Entry | None]) -> list[Entry]:
    return [entry for entry in entries if entry]


def labels_in(code: str, span: Span) -> list[Span]:
    """The parts of `A | B`, `A, B` or `A or B`."""
    marks = [span[0], *(at for mark in _BETWEEN_LABELS.finditer(code, *span) for at in mark.span()), span[1]]
    return [trimmed(code, start, end) for start, end in zip(marks[::2], marks[1::2], strict=True)]


def _cases(document: Document, body: Span) -> Iterator[Entry | None]:
    code, labels = document.code, []
    for case, following in pairwise([*outside_brackets(document, body, _CASE), None]):
        labels += labels_in(code, case.span("labels")) if case and case["labels"] else []
        value = trimmed(code, case.end() if case else 0, following.start() if following else body[1])
        if value[0] < value[1] or document.language is GO:  # where an empty case does not fall through
            yield from (keyed(document, label, value) for label in labels)
            labels = []


def _arrows(document: Document, body: Span) -> Iterator[Entry | None]:
    labels = []
    for start, end in parts(document, body, ",;\n"):
        arrow = next(outside_brackets(document, (start, end), _ARROW), None)
        labels += labels_in(document.code, (start, arrow.start() if arrow else end))
        if arrow:
            yield from (keyed(document, label, (arrow.end(), end)) for label in labels)
            labels = []


def _items(document: Document, body: Span, *, in_pairs: bool) -> Iterator[Entry | None]:
    code, items = document.code, parts(document, body)
    if in_pairs:
        yield from (keyed(document, key, value) for key, value in zip(items[::2], items[1::2], strict=False))
        return
    has_places = code.find("#", *body) < 0  # a directive may drop some
    for place, (start, end) in enumerate(items):
        if mark := next(outside_brackets(document, (start, end), _KEY_MARK), None):
            has_places = False
            yield keyed(document, unwrapped(code, trimmed(code, start, mark.start()), "[]"), (mark.end(), end))
        else:
            yield row(document, (start, end), place if has_places else None)


def _variable(document: Document, opener: int, head: str) -> str:
    """What a list is assigned to, through a call such as `new Map([...])`; or else the function that it is in."""
    code = document.code
    if head.endswith('":'):  # a key, whose text is blanked in the code
        end = code.rindex('"', 0, opener)
        return document.text.value[code.rindex('"', 0, end) + 1 : end]
    *above, line = head.split("\n")
    line = line if "=" in line or not above or not above[-1].rstrip().endswith("=") else above[-1] + line
    if (assignment := _ASSIGNMENT.match(line)) and (target := _TARGET.search(assignment["target"])):
        return next(filter(None, target.groups()))
    named = _BEFORE_BRACES.search(line) if code[opener] == "{" else None
    return named["name"] if named else function_around(document, opener)


def _last_function(head: str) -> str:
    """For a function whose body is one expression, as in `fun bytes(type: Type) = when (type) {`."""
    declared = [match[1] for match in _FUNCTION.finditer(head) if match[1]]
    if declared:
        return declared[-1]
    arrow = _FUNCTION.search(head) if "=>" in head else None
    return arrow[2] if arrow else ""


def function_around(document: Document, offset: int) -> str:
    code = document.code
    if document.language in _WITHOUT_BRACES:
        return _indented_scope(code, offset)
    for _, opener in zip(range(_DEEPEST_SCOPE), openers_around(code, offset, _REACH), strict=False):
        head = head_of(code, opener)
        is_statement = re.search(r"\b(?:if|else|for|while|switch|match)\b", head)
        if code[opener] == "{" and not is_statement and (found := [*_FUNCTION.finditer(head)]):
            return next((each[1] for each in found if each[1]), found[0][2])
    return ""


def _indented_scope(code: str, offset: int) -> str:
    *above, own = code[max(0, offset - _REACH) : offset + 1].split("\n")
    indent = len(own) - len(own.lstrip())
    for line in reversed(above):
        if line.strip() and (depth := len(line) - len(line.lstrip())) < indent and line.lstrip()[0] != ")":
            indent = depth
            if scope := _SCOPE.search(line):
                return scope[1]
    return ""
