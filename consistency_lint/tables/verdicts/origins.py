"""Signs that nobody typed a table, that it differs on purpose, or that the program fills it in."""

import re

from consistency_lint.syntax.comments import is_marked_as_generated
from consistency_lint.syntax.languages import GO, PTX, RUST
from consistency_lint.tables.model import Table

_ON_PURPOSE = re.compile(r"(?i)\b(?:deliberate|intentional|on purpose|tweaked|non-?standard|not a typo)")
# How compiled shaders, programs, images, archives and fonts start.
_MAGIC_BYTES = (
    *(b"DXBC", b"MTLB", b"\x03\x02\x23\x07", b"\x7fELF", b"\0asm"),
    *(b"\x89PNG", b"RIFF", b"\x1f\x8b\x08", b"OTTO", b"\0\1\0\0\0"),
)
_MAGIC_WORDS = {int.from_bytes(magic, "little") for magic in _MAGIC_BYTES if len(magic) == 4}


def is_generated(table: Table) -> bool:
    text = table.document.text
    is_in_a_string = text is not text.file  # then this is the generator
    return not is_in_a_string and is_marked_as_generated(text.file.value, table.identity.offset)


def is_said_to_be_meant(table: Table) -> bool:
    """By a comment in the table, or between it and the code before it."""
    document = table.document
    line = document.text.value.rfind("\n", 0, table.span[0]) + 1
    start = len(document.code[:line].rstrip())
    words = _ON_PURPOSE.finditer(document.text.value, start, table.span[1])
    return any(document.in_comment(word.start()) for word in words)


def is_compiled(table: Table) -> bool:
    start = bytes(int(value) % 256 for value in table.values[:8] if isinstance(value, int))
    return start.startswith(_MAGIC_BYTES) or table.values[0] in _MAGIC_WORDS


def is_filled_later(table: Table) -> bool:
    """Whether the program may write to a table that starts as zeros."""
    if not table.is_constant and table.document.language not in (PTX, GO):
        return True
    name = re.escape(table.bare_name)
    assigned = rf"\b{name}\s*(?:\[[^\]\n]*\])+\s*[-+|^]?=(?![=\s]*[{{\[])"
    changed = rf"\b{name}\.(?:append|extend|push|fill|set|copy\w*)\(|(?i:symbol\w*|copy\w*|cpy\w*)\([^;]*\b{name}\b"
    text = table.document.text.file.value
    # In most languages a constant array can still be written to, by whatever it is passed to.
    is_passed_on = (
        not table.document.language.is_c
        and table.document.language not in (RUST, PTX)
        and re.search(rf"[(,]\s*&?{name}(?:\[:\])?\s*[,)]", text)
    )
    return bool(is_passed_on or re.search(f"{assigned}|{changed}", text))
