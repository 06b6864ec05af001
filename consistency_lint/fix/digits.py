"""The digits of a new literal, in the base, width, grouping and letter case of an old one."""

import re
from collections.abc import Iterable, Sequence

from consistency_lint.source.languages import Arithmetic
from consistency_lint.source.literals import FLOAT, INTEGER, base_of, without_separators
from consistency_lint.source.numbers import F64
from consistency_lint.tables.match.rounding import decimals
from consistency_lint.tables.model import Table

_HEX_DIGITS = re.compile(r"(?:0[xXfFdD]|\\x|\$)([\da-fA-F_']+)")
_BASE_FORMATS = {2: "b", 8: "o", 10: "d", 16: "x"}
_LAST_GROUP = re.compile(r"([_'])([^_']+)$")


def in_case_of(digits: str, literals: Iterable[str]) -> str:
    """In the letter case of the first of `literals` that has a letter."""
    for literal in literals:
        run = _HEX_DIGITS.search(literal)
        if run and run[1].upper() != run[1].lower():
            return digits.upper() if run[1].isupper() else digits
    return digits


def integer_digits(value: int, model: str, others: Sequence[str], arithmetic: Arithmetic) -> str:
    """With its prefix, and without a suffix."""
    old = INTEGER.fullmatch(model)
    if not old:
        return str(value)
    neighbours = [match for literal in others if (match := INTEGER.fullmatch(literal))]
    base, prefix, written = base_of(old, arithmetic), old["prefix"] or "", old["digits"]
    if base == 8 and not prefix and not any(base_of(each, arithmetic) == 8 for each in neighbours):
        base = 10  # the leading zero was the mistake
    digits = format(value, _BASE_FORMATS[base])
    if base != 10:
        widths = {len(without_separators(each["digits"])) for each in neighbours if each["prefix"] == old["prefix"]}
        own_width = len(without_separators(written)) if written.startswith("0") else 0
        digits = in_case_of(digits.zfill(widths.pop() if len(widths) == 1 else own_width), [model, *others])
    if base == 8 and not prefix and not digits.startswith("0"):
        digits = "0" + digits
    if group := _LAST_GROUP.search(written):
        size = len(group[2])
        ends = range(len(digits), 0, -size)
        digits = group[1].join(digits[max(0, end - size) : end] for end in reversed(ends))
    return prefix + digits


def float_digits(value: float, model: str, table: Table) -> str:
    """No more digits than the table's type needs, and as many places as the old literal had."""
    if "p" in model.lower():
        return value.hex()
    kind = table.type if table.type and table.type.is_float else F64
    places = max(map(decimals, table.values))
    shorter = round(value, places)
    value = shorter if kind.stored(shorter) == kind.stored(value) else float(kind.shortest(value))
    old = FLOAT.fullmatch(model)
    if not old or "e" in old["digits"].lower() or "e" in repr(value):
        return repr(value)
    own_places = len(old["digits"].partition(".")[2])
    wanted = max(decimals(value), own_places if own_places <= max(places, 1) else 1)
    return f"{value:#.{wanted}f}"
