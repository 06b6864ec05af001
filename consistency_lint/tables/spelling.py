"""Writes a value the way that a neighbouring literal is written."""

import re
import struct

from consistency_lint.errors import Unreadable
from consistency_lint.source.numbers import BIT_PATTERN, FLOAT, INTEGER, LITERAL, Number, NumberType, base_of
from consistency_lint.tables.rounding import decimals
from consistency_lint.tables.table import Table

# One literal, perhaps inside casts: `(half)-104.f`, `int8_t(-127)`, `-3 as u8`, `0x80.toByte()`.
_ENTRY = re.compile(
    rf"(?P<before>(?:\([A-Za-z_][\w ]*\)\s*|[A-Za-z_@][\w:.<>]*[({{](?:\w+, ?)?|\()*)"
    rf"(?P<sign>[-+]\s*)?(?P<literal>{LITERAL})"
    r"(?P<after>(?:[)}]|\s+as\s+\w+|\.to\w+\(\))*)"
)


def respell(table: Table, model: int, value: Number) -> str:
    """The text of entry `model`, changed to hold `value`."""
    text = table.literal(model)
    if table.notation in ("hex", "escapes") and value not in range(256):
        raise Unreadable(f"a string cannot hold {value}")
    if table.notation == "hex":
        return _cased(f"{int(value):02x}", table, model)
    if table.notation == "escapes":
        octal = any(re.fullmatch(r"\\[0-7]{3}", literal) for literal in _neighbours(table, model))
        return f"\\{int(value):03o}" if octal else "\\x" + _cased(f"{int(value):02x}", table, model)
    if character := re.fullmatch(r"(b?)'.+'", text):
        if isinstance(value, int) and 32 <= value < 127 and chr(value) not in "'\"\\":
            return f"{character[1]}'{chr(value)}'"
        return str(value)
    if not (entry := _ENTRY.fullmatch(text)) or "from_bits" in text:
        raise Unreadable(f"`{' '.join(text.split())[:40]}` is an expression or a name, not a literal")
    integer = INTEGER.fullmatch(entry["literal"])
    if integer and isinstance(value, float) and value.is_integer():
        value = int(value)
    if integer and isinstance(value, int):
        value = _signed_like(table, model, value)
        literal = _integer(table, model, integer, abs(value))
    elif BIT_PATTERN.fullmatch(entry["literal"]):
        bits = struct.pack(">" + entry["literal"][1].lower(), value).hex()
        return f"{entry['before']}{entry['literal'][:2]}{_cased(bits, table, model)}{entry['after']}"
    else:
        literal = _float(table, entry["literal"], abs(value))
    sign = "-" if value < 0 else "+" * text.startswith("+")
    return f"{entry['before']}{sign}{literal}{entry['after']}"


def _neighbours(table: Table, at: int) -> list[str]:
    return [table.literal(other) for other in range(max(0, at - 64), min(len(table.values), at + 64)) if other != at]


def _signed_like(table: Table, model: int, value: int) -> int:
    """Where the type wraps, follow the neighbours: `0x81` or `-127`."""
    kind = table.type
    if not kind or kind.is_float:
        return value
    span = range(max(0, model - 64), min(len(table.values), model + 64))
    wrapped = any((table.values[at] < 0) != ("-" in table.literal(at)) for at in span if table.values[at])
    return int(NumberType("u" if kind.kind == "i" else "i", kind.bits).convert(value)) if wrapped else value


def _cased(digits: str, table: Table, model: int) -> str:
    for text in (table.literal(model), *_neighbours(table, model)):
        run = re.search(r"(?:0[xXfFdD]|\\x|^(?=\w\w$))([\da-fA-F_]+)", text)
        if run and run[1].upper() != run[1].lower():
            return digits.upper() if run[1].isupper() else digits
    return digits


def _integer(table: Table, model: int, old: re.Match[str], value: int) -> str:
    base, written = base_of(old, table.document.language), old["digits"]
    others = [
        m
        for text in _neighbours(table, model)
        if (e := _ENTRY.fullmatch(text)) and (m := INTEGER.fullmatch(e["literal"]))
    ]
    if base == 8 and not old["prefix"] and not any(base_of(other, table.document.language) == 8 for other in others):
        base = 10  # the leading zero was the mistake
    digits = format(value, {2: "b", 8: "o", 10: "d", 16: "x"}[base])
    if base != 10:
        widths = {len(re.sub("[_']", "", other["digits"])) for other in others if other["prefix"] == old["prefix"]}
        width = widths.pop() if len(widths) == 1 else len(re.sub("[_']", "", written)) * written.startswith("0")
        digits = _cased(digits.zfill(width), table, model)
        digits = "0" + digits if not old["prefix"] and digits[0] != "0" else digits
    if group := re.search(r"([_'])([^_']+)$", written):
        size = len(group[2])
        digits = group[1].join(digits[max(0, end - size) : end] for end in range(len(digits), 0, -size)[::-1])
    return f"{old['prefix'] or ''}{digits}{old['suffix']}"


def _float(table: Table, old: str, value: Number) -> str:
    written = FLOAT.fullmatch(old)
    if not written:
        return float(value).hex() + old[len(old.rstrip("fFlLhH")) :]
    places = max(map(decimals, table.values))
    digits = repr(round(float(value), places) if places >= 2 else float(value))
    own = len(written["digits"].lower().partition("e")[0].partition(".")[2])
    if "e" in written["digits"].lower():
        digits = f"{value:.{own}e}" if own >= 6 else digits
    elif "e" not in digits and "." in written["digits"]:
        digits = f"{float(digits):.{max(own if own <= places or places < 2 else 1, decimals(float(digits)))}f}"
        digits += "." * ("." not in digits)
    return digits + written["suffix"]
