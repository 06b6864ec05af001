"""Writes an entry the way that the table's other entries are written, in a form that compiles."""

import re
from collections.abc import Collection, Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from consistency_lint.errors import Unreadable
from consistency_lint.source.expressions.evaluator import evaluator_of
from consistency_lint.syntax.languages import ASSEMBLY, CSHARP, JAVA, KOTLIN
from consistency_lint.syntax.literals import BIT_PATTERN, FLOAT, INTEGER, LITERAL, parse_literal
from consistency_lint.syntax.numbers import F32, I8, I16, I32, I64, U32, Number, whole
from consistency_lint.tables.mend.characters import as_character, in_string
from consistency_lint.tables.mend.digits import Digits
from consistency_lint.tables.model import Table
from consistency_lint.tables.read.directives import arithmetic_at
from consistency_lint.tables.read.entries import entry_value

# One literal, perhaps inside casts: `(half)-104.f`, `int8_t(-127)`, `-3 as u8`, `0x80.toByte()`.
_ENTRY = re.compile(
    rf"""(?P<before> (?: \([A-Za-z_][\w\ ]*\)\s* | [A-Za-z_@][\w:.<>]*[({{](?:\w+,\ ?)? | \( )* )
         (?P<sign> [-+]\s* )? (?P<literal> {LITERAL} )
         (?P<after> (?: [)}}] | \s+as\s+\w+ | \.to\w+\(\) )* )""",
    re.VERBOSE,
)
_NEIGHBOURS = 64  # on each side
_EXACT = 2**53  # from here up, a language without integers rounds some of them


class Form(NamedTuple):
    """All of an entry but its sign and digits."""

    before: str = ""
    suffix: str = ""
    after: str = ""


_FALLBACKS = {
    (JAVA, I8): Form(before="(byte) "),
    (JAVA, I16): Form(before="(short) "),
    (JAVA, I64): Form(suffix="L"),
    (KOTLIN, I8): Form(after=".toByte()"),
    (KOTLIN, I16): Form(after=".toShort()"),
    (KOTLIN, I32): Form(after=".toInt()"),
    **{(language, F32): Form(suffix="f") for language in (JAVA, KOTLIN, CSHARP)},
}


class _Written(NamedTuple):
    form: Form
    literal: str
    number: Number  # as it reads, before any cast
    stored: Number


class Speller:
    """Spells values as the entries of a table are spelled. Those in `wrong` set no example."""

    def __init__(self, table: Table, wrong: Collection[int]) -> None:
        self._table = table
        self._language = table.document.language
        first = max(0, min(*wrong, len(table.values) - 1))
        self._arithmetic = arithmetic_at(table.document, table.entry_span(first)[0])
        nearby = range(max(0, first - _NEIGHBOURS), min(len(table.values), first + _NEIGHBOURS))
        examples = [at for at in sorted(nearby, key=lambda at: abs(at - first)) if at not in wrong] or nearby
        self._literals = [table.literal(at) for at in examples]
        self._others = [written for at in examples if (written := self._parse(at))]
        self._digits = Digits([each.literal for each in self._others], self._arithmetic, table)
        self._proven: dict[Hashable, tuple[Number, Form]] = {}  # what to add to a value to wrap it, and its form

    def spell(self, model: int, value: Number) -> str:
        """`value`, as much like entry `model` as it can be."""
        text = self._table.literal(model)
        if self._table.is_string:
            return in_string(self._table, value, [text, *self._literals])
        if character := re.fullmatch(r"([bLuU]?)'.+'", text):
            return as_character(value, character[1], self._language, [text, *self._literals])
        own = self._parse(model)
        if not own:
            raise Unreadable(f"`{' '.join(text.split())[:40]}` is an expression or a name, not a literal")
        is_float_literal = isinstance(own.number, float) and not BIT_PATTERN.fullmatch(own.literal)
        holds_integers = self._table.type and not self._table.type.is_float
        wanted = float(value) if is_float_literal and not holds_integers else whole(value)
        plus, likeness = "+" if text.startswith("+") else "", self._likeness(own, wanted)
        if likeness in self._proven:
            shift, form = self._proven[likeness]
            return self._entry(own, plus, wanted + shift, form)
        for number, form in self._candidates(own, wanted):
            entry = self._entry(own, plus, number, form)
            if self._compiles(number, form, entry) and self._stores(entry, value, wraps=number != value, form=form):
                if likeness:
                    self._proven[likeness] = number - wanted, form
                return entry
        raise Unreadable(f"{self._table.type or 'the table'} cannot hold {value}")

    def _likeness(self, own: _Written, value: Number) -> Hashable:
        """Every limit on an integer is a power of two, so a form that is proven for one serves all of its size."""
        kind = self._table.type
        may_be_rounded = kind.is_float if kind else abs(value) >= _EXACT
        if may_be_rounded or isinstance(value, float) or isinstance(own.number, float):
            return None
        prefix = own.literal[:2] if own.literal.startswith("0") else ""
        return own.form, prefix, value < 0, value.bit_length(), (value + 1).bit_length() if value < 0 else 0

    def _parse(self, at: int) -> _Written | None:
        entry = _ENTRY.fullmatch(self._table.literal(at))
        if not entry or "from_bits" in entry["before"]:
            return None
        literal = entry["literal"]
        parts = INTEGER.fullmatch(literal) or FLOAT.fullmatch(literal)
        try:
            number, kind = parse_literal(literal, self._arithmetic)
        except Unreadable:
            return None
        if kind and number < 0:  # Java's 0x80000000
            number = kind.other_sign.convert(number)
        suffix = parts["suffix"] if parts and not BIT_PATTERN.fullmatch(literal) else ""
        if self._language is ASSEMBLY:
            suffix = ""
        sign = -1 if (entry["sign"] or "").startswith("-") else 1
        return _Written(Form(entry["before"], suffix, entry["after"]), literal, sign * number, self._table.values[at])

    @cached_property
    def _wrapping_forms(self) -> list[Form]:
        """Those in which other entries are written with the other sign, as `0xf2` is in an array of signed bytes."""
        kind = self._table.type
        if not kind or kind.is_float:
            return []
        return [each.form for each in self._others if each.number != each.stored and kind.other_sign.holds(each.number)]

    def _candidates(self, own: _Written, value: Number) -> Iterator[tuple[Number, Form]]:
        """The likeliest first."""
        kind = self._table.type
        alike = [each.form for each in (own, *self._others) if isinstance(each.number, type(value))]
        fallback = _FALLBACKS.get((self._language, kind)) if kind else None
        forms = dict.fromkeys([*alike, *filter(None, [fallback]), Form(), Form(suffix="ULL")])
        if kind and not kind.is_float and (wrapped := kind.other_sign.convert(value)) != value:
            could_wrap = sum(kind.other_sign.convert(each.stored) != each.stored for each in self._others)
            is_hex = own.literal[:2].lower() == "0x"
            if len(self._wrapping_forms) * 2 > could_wrap or (is_hex and not could_wrap):
                yield from ((wrapped, form) for form in forms)
        yield from ((value, form) for form in forms)

    def _entry(self, own: _Written, plus: str, number: Number, form: Form) -> str:
        if BIT_PATTERN.fullmatch(own.literal):
            return self._digits.bit_pattern(number, own.literal)
        sign = "-" if number < 0 else plus
        return f"{form.before}{sign}{self._digits.like(own.literal, abs(number))}{form.suffix}{form.after}"

    def _compiles(self, number: Number, form: Form, text: str) -> bool:
        """What the reader is lenient about, and a compiler is not."""
        if isinstance(number, float):
            return True
        suffix, is_decimal = form.suffix.lower(), not re.search(r"\b0[xXbB0-7]", text)
        if number < 0 and ("u" in suffix or form.after.startswith(".")):
            return False
        if suffix == "ull" and not self._language.preprocessor:
            return False
        if self._language is JAVA:
            literal_type = I64 if "l" in suffix else I32
            return literal_type.holds(number) or (not is_decimal and literal_type.other_sign.holds(number))
        if "u" not in suffix and (self._language is KOTLIN or (self._language.is_c and is_decimal)):
            return abs(number) <= I64.highest
        suffix_type = parse_literal("1" + form.suffix, self._arithmetic).type if re.search(r"\d", suffix) else None
        return not suffix_type or suffix_type.holds(number)

    def _stores(self, text: str, value: Number, *, wraps: bool, form: Form) -> bool:
        kind = self._table.type
        try:
            (typed,) = evaluator_of(self._table.document, self._arithmetic).text(text, kind)
            found = entry_value(typed, kind)
        except (Unreadable, ValueError):
            return False
        if kind and not kind.is_float and isinstance(found, float):
            return bool(BIT_PATTERN.fullmatch(text))
        if self._language in (JAVA, KOTLIN) and kind:
            # Here a cast may wrap and an array may not, and nothing is narrowed without a cast.
            is_too_wide = typed.type and typed.type.bits > max(kind.bits, U32.bits) and not kind.is_float
            is_double = kind == F32 and isinstance(found, float) and typed.type != F32
            if is_too_wide or is_double or not kind.holds(found):
                return False
        elif wraps and form not in self._wrapping_forms:
            return False
        if not kind:
            return found == value
        return kind.holds(value) and kind.stored(found) == kind.stored(value)
