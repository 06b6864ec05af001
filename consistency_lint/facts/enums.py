"""Enums, with the values that their languages count for members that have none, and Go's `const` blocks."""

import re

from consistency_lint.facts.brackets import outside_brackets, parts
from consistency_lint.facts.entries import leaves, values_of
from consistency_lint.facts.listing import Entry, Listing, Value
from consistency_lint.facts.model import PLACE
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import JAVA, KOTLIN, PHP, RUST, SWIFT, ZIG
from consistency_lint.syntax.text import Span

ENUM_HEAD = re.compile(
    r"""(?x)
    (?: (?P<assigned>\w+) \s*=\s* (?:extern\s+)? enum \s* (?P<tag>\([^()]*\))?     # Zig
      | \benum \s+ class \s+ (?P<constructed>\w+) [\w\s]* \(.*\) [\w\s:,]*         # Kotlin
      | \bNS_ENUM \s* \( [\w\s]+ , \s* (?P<macro>\w+) \s* \)                       # Objective-C
      | \benum \b \s* (?:(?:class|struct)\s+)? (?P<name>\w*) (?P<base>[\w\s:.,<>]*)
    ) \Z""",
    re.DOTALL,
)
_TYPEDEF_NAME = re.compile(r"\s*+(\w++)\s*+;")
_MEMBER = re.compile(
    r"""(?xs) (?: case\s++ | @\w++\([^()]*+\)\s*+ )? (?P<name> \w++ | "[^"\n]*+" ) \s*+
    (?: (?: \[\[[^\]]*+\]\] | __attribute__\s*+\(\(.*?\)\) | [A-Z_]*DEPRECATED\w*+ ) \s*+ )?
    (?: (?:\([^()]*+\)\s*+)? = \s*+ (?P<value>.+) | (?P<row>\(.*\)) .* | \{.* )?"""
)
_FIRST_WORD = re.compile(r"\w*+")
_GO_MEMBER = re.compile(r"(?P<name>\w++)[ \t]*+(?P<type>[\w.]*+)\s*+(?:=\s*+(?P<value>.+))?", re.S)
_BRANCH = re.compile(r"#\s*+(?:if|el|endif)|#\[cfg\(")
_USES_ORDINALS = re.compile(r"\bordinal\b|values\(\)\s*\[|(?:entries|VALUES)\s*\[")
_UNCOUNTED = "what it counts from depends on the preprocessor"
_AFTER_A_MACRO = "it counts from a member that cannot be read"


def read_enum(document: Document, head: re.Match[str], body: Span) -> Listing:
    code, entries = document.code, []
    counter = Value("0", None, -1, is_counted=True)
    previous_end = body[0]
    for place, (start, end) in enumerate(_members(document, body)):
        member = _MEMBER.fullmatch(code, start, end)
        if not member or _BRANCH.search(code, previous_end, start):
            counter = counter._replace(problem=_UNCOUNTED if member else _AFTER_A_MACRO)
        previous_end = end
        if not member:
            word = _FIRST_WORD.match(code, start, end)
            unread = Value("0", None, problem="it is not written as an enum's member usually is")
            entries += [Entry(word[0], word.span(), (unread,))] if word and word[0] else []
            continue
        counter = counter._replace(steps=counter.steps + 1)
        values: tuple[Value, ...] = (counter,)
        if member["value"]:
            counter = Value("0", member.span("value"), is_counted=True)
            values = (Value("0", member.span("value")),)
        elif member["row"] and document.language not in (RUST, SWIFT):  # where brackets hold types
            ordinal = [Value(PLACE, None, place, is_counted=True)] if _USES_ORDINALS.search(code) else []
            values = (*values_of(list(leaves(document, member.span("row")))), *ordinal)
        entries.append(
            Entry(document.text.value[slice(*member.span("name"))].strip("\"'"), member.span("name"), values)
        )

    typedef = _TYPEDEF_NAME.match(code, body[1] + 1)
    name = head["assigned"] or head["constructed"] or head["macro"] or head["name"] or (typedef[1] if typedef else "")
    return Listing(name, body, entries, is_declaration=True, has_numbers=_has_numbers(document, head, entries))


def _members(document: Document, body: Span) -> list[Span]:
    """Methods may follow the members, or in Swift and Zig stand among them."""
    code = document.code
    if document.language in (SWIFT, PHP):
        cases = outside_brackets(document, body, r"\bcase\b(?>[^\n;,]++|,\s*+)++")
        return [member for case in cases for member in parts(document, case.span())]
    if document.language is ZIG:
        return [part for part in parts(document, body, ",\n") if _MEMBER.fullmatch(code, *part)]
    semicolon = next(outside_brackets(document, body, ";"), None)
    return parts(document, (body[0], semicolon.start() if semicolon else body[1]))


def _has_numbers(document: Document, head: re.Match[str], entries: list[Entry]) -> bool:
    if any(not value.is_counted for entry in entries for value in entry.values):
        return True
    if document.language is RUST:
        return "repr" in head.string
    if document.language is ZIG:
        return bool(head["tag"])
    if document.language is SWIFT:
        return "Int" in (head["base"] or "")
    return document.language not in (JAVA, KOTLIN, PHP) or bool(_USES_ORDINALS.search(document.code))


def read_go_constants(document: Document, body: Span) -> Listing:
    """A constant with no value repeats the expression above it, in which `iota` is its own line's number."""
    entries, symbol, expression = [], "", None
    for iota, span in enumerate(parts(document, body, ";\n")):
        if member := _GO_MEMBER.fullmatch(document.code, *span):
            symbol = symbol or member["type"]
            expression = member.span("value") if member["value"] else expression
            is_counted = not member["value"] or member["value"] == "iota"
            value = Value("0", expression, is_counted=is_counted, iota=iota)
            entries.append(Entry(member["name"], member.span("name"), (value,)))
    is_built_in = re.fullmatch(r"u?int\d*|byte", symbol)
    return Listing("" if is_built_in else symbol, body, entries, is_declaration=True)
