"""Writes a value as a character literal, or as one character of a string."""

import re
from collections.abc import Sequence

from consistency_lint.errors import Unreadable
from consistency_lint.fix.digits import in_case_of
from consistency_lint.source.languages import ASSEMBLY, GO, JAVA, JAVASCRIPT, PYTHON, RUST, ZIG, C, Language
from consistency_lint.source.numbers import Number
from consistency_lint.tables.model import Notation, Table

_NEEDS_NO_ESCAPE = re.compile(r"[ -~](?<![\"'`\\{}$%?])")
_OCTAL_ESCAPE = re.compile(r"\\[0-7]{3}")
_CHARACTERS_ARE_NUMBERS = (C, JAVA, GO, ZIG, ASSEMBLY)
_HAVE_HEX_ESCAPES = (C, ASSEMBLY, PYTHON, RUST, GO, ZIG, JAVASCRIPT)


def as_character(value: Number, prefix: str, language: Language) -> str:
    if value in range(128) and _NEEDS_NO_ESCAPE.fullmatch(chr(int(value))):
        return f"{prefix}'{chr(int(value))}'"
    if value in range(128) and (prefix or language in _CHARACTERS_ARE_NUMBERS):
        return str(value)
    raise Unreadable(f"no plain character has the code {value}")


def in_string(table: Table, value: Number, examples: Sequence[str]) -> str:
    """`examples` are how other entries of the string are written."""
    if value not in range(256):
        raise Unreadable(f"a string cannot hold {value}")
    code, language = int(value), table.document.language
    if table.notation is Notation.HEX:
        return in_case_of(f"{code:02x}", [f"0x{each}" for each in examples])
    escapes = [each for each in examples if each.startswith("\\")]
    is_mixed = 0 < len(escapes) < len(examples)
    # In C, `\x` would swallow a digit that comes after it.
    may_swallow = language.greedy_hex_escapes and is_mixed
    if _NEEDS_NO_ESCAPE.fullmatch(chr(code)) and len(escapes) < len(examples) and not may_swallow:
        return chr(code)
    is_text = language.greedy_hex_escapes and not escapes
    if may_swallow or is_text or language is JAVA or any(map(_OCTAL_ESCAPE.fullmatch, escapes)):
        return f"\\{code:03o}"
    if language not in _HAVE_HEX_ESCAPES:
        raise Unreadable(f"this string has no plain escape for {value}")
    return "\\x" + in_case_of(f"{code:02x}", examples)
