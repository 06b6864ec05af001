"""Groups that no brackets gather: runs of constants, chains of `if`, and statements that fill a map."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from consistency_lint.facts.blocks import function_around, labels_in
from consistency_lint.facts.brackets import indent_at, outside_brackets, trimmed, unwrapped
from consistency_lint.facts.entries import keyed, leaves, row, values_of
from consistency_lint.facts.listing import Entry, Listing, Value
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.text import Span

CONSTANTS = "constants"  # the form of every named constant
_LONGEST_STATEMENT = 1500

_MODIFIERS = r"(?:[\w:.<>,()]++[ \t]++)*?"
_STATEMENT = re.compile(
    rf"""(?mx) (?: ^ | (?<=[;{{]) ) [ \t]*+ (?:\}}[ \t]*+)? (?:
        (?: \#[ \t]*+define | %define | \.equ | \.set ) [ \t]++ (?P<defined>\w++) [ \t,]++
      | (?: else[ \t]*+ )? (?: el(?:s|se)? )? if \b (?P<condition>)
      | (?i: case | when ) [ \t]++ (?P<labels> [^\n]{{1,400}}? ) [ \t\r]*+ (?: :(?!:)(?<![\s:]:) | \bthen\b | $ )
      | (?P<map> [\w.]++ ) \[ (?P<key> [^\]\n]{{1,100}}+ ) \] [ \t]*+ (?P<field>\.\w++)? [ \t]*+ =(?!=)
      | (?!(?i:pub|integer)\() (?P<callee> [\w.]++ ) (?=\()
      | (?P<modifiers>{_MODIFIERS}) (?:\w++\.|\$)? (?P<constant> \w++ )
        (?: [ \t]*+ : [ \t]*+ [\w.\[\]]++ | [ \t]++ u?int\d*+ )?
        [ \t]*+ (?: :?=(?![=>]) | \b(?i:equ)\b | (?=\{{[^{{}}\n]*+\}};) )
    )"""
)
_NEXT_CONSTANT = re.compile(r",\s*+(?P<constant>\w++)[ \t]*+=(?![=>])")
_END_OF_MACRO = r"(?<!\\)(?<!\\\r)\n"
# A value may stand on the next line, go on there after an operator, or be a tuple with no brackets.
_END_OF_CONSTANT = r";|,(?![ \t]*+\d)|(?<![-+*/=\s])[ \t\r]*+\n(?!\s*+[-+*/] )"
_SUBJECT = r"[\w.>*()-]++"
_LABEL = r"""\.?\w++(?>(?:\.|::)\w++)*+|"[ ]*+\""""
_TEST = re.compile(
    rf"""(?x) \(* \s*+ (?:
        (?P<subject>{_SUBJECT}) \s*+ (?: ===? | \bis\b ) \s*+ (?P<label>{_LABEL})
      | (?P<member>{_SUBJECT}) \s++ in \s*+ [(\[{{] (?P<labels>[^()\[\]{{}}]*+) [)\]}}]
      | !? str(?:case)?cmp \( (?P<compared>{_SUBJECT}) , \s*+ (?P<string>"[ ]*+") \) (?:\s*+==\s*+0)?
    ) \s*+ \)* \s*+"""
)
_CHOICE = re.compile(rf"\b(?P<subject>\w++)\s*+===?\s*+(?P<label>{_LABEL})[\s)]*+\?(?P<value>[^?:;]{{1,100}}+):")
_OR = re.compile(r"(?:\|\||or\b)\s*+")
_THEN = re.compile(r"(?::|then\b)?")
_AUTO = re.compile(r"(?:enum\.)?auto\(\)")


class Statement(NamedTuple):
    form: str  # statements of one form, in one scope, are a group
    span: Span
    entries: list[Entry]


def read_statements(document: Document, span: Span) -> Iterator[tuple[str, Listing]]:
    """Each group that starts in a span, with its form."""
    runs: dict[str, list[list[Statement]]] = {}
    for statement in _statements(document, span):
        alike = runs.setdefault(statement.form, [])
        if not alike or _leaves_scope(document, alike[-1][-1].span[0], statement.span[0]):
            alike.append([])
        alike[-1].append(statement)
    runs["choice"] = _choices(document, span)
    for form, alike in runs.items():
        for run in alike:
            entries = _counted(document.code, [entry for statement in run for entry in statement.entries])
            start = run[0].span[0]
            symbol = _class_around(document, start) if form == CONSTANTS else _symbol(document, form, start)
            yield form, Listing(symbol, (start, run[-1].span[1]), entries, is_declaration=form == CONSTANTS)


def _choices(document: Document, span: Span) -> list[list[Statement]]:
    """Chains such as `t == A ? 18 : t == B ? 34 : 0`."""
    chains: list[list[Statement]] = []
    for match in _CHOICE.finditer(document.code, *span):
        if not chains or document.code[chains[-1][-1].span[1] : match.start()].strip("( \t\r\n"):
            chains.append([])
        entry = keyed(document, match.span("label"), match.span("value"))
        chains[-1].append(Statement("choice", match.span(), [entry] if entry else []))
    return chains


def _symbol(document: Document, form: str, start: int) -> str:
    kind, _, name = form.partition(" ")
    return name if kind == "map" else function_around(document, start) or (name if kind == "call" else "")


def _class_around(document: Document, start: int) -> str:
    """The name on the nearest line above that is indented less."""
    indent = indent_at(document, start)
    above = document.code[max(0, start - 5000) : start].split("\n")[:-1] if indent else []
    heads = (line for line in reversed(above) if len(line) - len(line.lstrip()) < indent and re.search(r"\w", line))
    name = re.search(r"\b(?:class|struct|namespace|interface|object|module|mod|impl|enum)\s+(\w+)", next(heads, ""))
    return name[1] if name else ""


def _leaves_scope(document: Document, earlier: int, later: int) -> bool:
    indent = indent_at(document, earlier)
    if indent != indent_at(document, later):
        return True
    return bool(indent and re.compile(rf"\n[ \t]{{0,{indent - 1}}}[^\s#]").search(document.code, earlier, later))


def _statements(document: Document, span: Span) -> Iterator[Statement]:
    code = document.code
    for match in _STATEMENT.finditer(code, *span):
        start = trimmed(code, *match.span())[0] if not match["defined"] else match.start("defined")
        if match["defined"]:
            yield from _constants(document, match, "defined")
        elif match["constant"]:
            if not re.search(r"\w,\s*\Z", match["modifiers"]):  # as in `a, b = 1, 2`
                yield from _constants(document, match, "constant")
        elif match["condition"] is not None:
            yield from _condition(document, start, match.end())
        elif match["labels"]:
            labels = labels_in(code, unwrapped(code, match.span("labels"), "()"))
            yield _arm(document, "case", start, labels, match.end())
        elif match["map"]:
            form = f"map {match['map']}{match['field'] or ''}"
            yield _arm(document, form, start, [trimmed(code, *match.span("key"))], match.end())
        elif (end := document.closer(match.end())) > 0 and (entry := row(document, (start, end), None)):
            owner, _, method = match["callee"].rpartition(".")
            is_map = owner and method.lower() in ("put", "insert", "set", "add", "emplace")
            yield Statement(f"map {owner}" if is_map else f"call {match['callee']}", (start, end), [entry])


def _up_to(document: Document, start: int, ends: str) -> Span:
    """From `start` to the first of `ends` that no bracket holds."""
    code, limit = document.code, min(len(document.code), start + _LONGEST_STATEMENT)
    marks = outside_brackets(document, (start, limit), rf"{ends}|[)\]}}]")
    return trimmed(code, start, next((mark.start() for mark in marks), limit))


def _constants(document: Document, first: re.Match[str], group: str) -> Iterator[Statement]:
    code = document.code
    match: re.Match[str] | None = first
    ends = _END_OF_MACRO if group == "defined" else _END_OF_CONSTANT
    while match:
        value = _up_to(document, match.end(), ends)
        entry = Entry(match[group], match.span(group), values_of(list(leaves(document, value))))
        yield Statement(CONSTANTS, (first.start(group), value[1]), [entry])
        match = _NEXT_CONSTANT.match(code, value[1]) if group == "constant" else None


def _counted(code: str, entries: list[Entry]) -> list[Entry]:
    """Python's `auto()` is one more than the member before it, and 1 at first."""
    counted, last = [], Value("0", None, is_counted=True)
    for entry in entries:
        if not entry.values and _AUTO.search(code, entry.at[1], entry.at[1] + 60):
            last = last._replace(steps=last.steps + 1, is_counted=True)
            entry = entry._replace(values=(last,))
        elif entry.values:
            last = entry.values[0]
        counted.append(entry)
    return counted


def _condition(document: Document, start: int, at: int) -> Iterator[Statement]:
    """`if (type == A || type == B) return 18;`. A condition that tests anything else is no arm."""
    code, labels, subject = document.code, [], ""
    while test := _TEST.match(code, trimmed(code, at, at + 200)[0]):
        subject = (test["subject"] or test["member"] or test["compared"]).lstrip("(")
        labels += labels_in(
            code, test.span(next(each for each in ("label", "labels", "string") if test[each] is not None))
        )
        if more := _OR.match(code, test.end()):
            at = more.end()
            continue
        if not re.compile(r"&&|and\b|[-+*/<>&|?]").match(code, test.end()):
            then = _THEN.match(code, test.end())
            yield _arm(document, f"if {subject}", start, labels, then.end() if then else test.end())
        return


def _arm(document: Document, form: str, start: int, labels: list[Span], at: int) -> Statement:
    code = document.code
    first = trimmed(code, at, at + 200)[0]
    if code[first : first + 1] == "{":
        value = first, max(first, document.closer(first))
    elif "\n" in code[at:first]:  # an indented block
        value = _up_to(document, first, rf"\n[ \t]{{0,{indent_at(document, start)}}}(?=\S)")
    else:
        value = _up_to(document, first, r"[;\n]|\bend\b")
    entries = [entry for label in labels if (entry := keyed(document, label, value))]
    return Statement(form, (start, value[1]), entries)
