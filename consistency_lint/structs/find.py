"""Finds the structs of a file, and of the kernels in its strings."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from consistency_lint.findings import Identity
from consistency_lint.structs import heads
from consistency_lint.structs.dialects import (
    dialect_of_code,
    dialect_of_file,
    dialect_of_header,
    has_kernel_signs,
    is_hlsl,
)
from consistency_lint.structs.excerpts import blanked, line_before, part_by_place, without_small_blocks
from consistency_lint.structs.heads import Definition
from consistency_lint.structs.model import Dialect, Struct
from consistency_lint.structs.names import keys_of
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import GENERIC, MARKDOWN
from consistency_lint.syntax.text import Text

# These crates write a struct out by the shader's rules, whatever its own layout.
SERIALISERS = ("ShaderType", "AsStd140", "AsStd430")
_LAYOUT_WORDS = {
    Dialect.RUST: ("repr(C", "repr(transparent", "repr(packed", "repr(align", *SERIALISERS),
    Dialect.ZIG: ("extern struct",),
}
_QUOTED_STRUCT = re.compile(r"struct\b[ \t\w()]{0,80}+(?>\\n|[\s\\\"])*+\{")
_QUOTED_BLOCK = re.compile(r"layout ?\([^()\n]*+\)[ \w]*?(?:uniform|buffer) ")


class Placed(NamedTuple):
    struct: Struct
    text: Text  # the file or the string that defines it
    start: int  # of the struct's own text in that


def placed_structs(document: Document, *, every: bool = False) -> list[Placed]:
    """Those that could be shared with a kernel. With `every`, also unions, classes and those of no fixed layout."""
    text, path = document.text.value, document.text.file.path
    if document.language is MARKDOWN or is_hlsl(path, text):
        return []
    dialect = dialect_of_file(path)
    if dialect is None and document.language is GENERIC:
        dialect = dialect_of_code(text)
    if dialect in _LAYOUT_WORDS:
        own, quoted = _placed(document.text, _fixed_layouts(document, dialect, every), dialect), _quoted_heads(text)
    elif dialect is Dialect.WGSL:
        own, quoted = _placed(document.text, heads.wgsl_definitions(document.code), dialect), []
    elif dialect:
        own, quoted = _of_c_family(document, dialect, every)
    else:
        own, quoted = [], _quoted_heads(text)
    return sorted([*own, *_in_strings(document, quoted, every)], key=lambda placed: placed.struct.offset)


def _fixed_layouts(document: Document, dialect: Dialect, every: bool) -> list[Definition]:
    text, words = document.text.value, _LAYOUT_WORDS[dialect]
    if not every and not any(word in text for word in words):
        return []
    if dialect is Dialect.ZIG:
        found = heads.zig_definitions(document.code)
    else:  # parsing Rust costs more than all the rest, and is needed only if something may hide a struct
        found = heads.rust_definitions(document.code if every or "/*" in text or 'r#"' in text else text)
    visible = (each for each in found if "//" not in line_before(text, each.start))
    return [each for each in visible if every or any(word in each.text.partition("{")[0] for word in words)]


def _of_c_family(document: Document, dialect: Dialect, every: bool) -> tuple[list[Placed], list[int]]:
    """Its own structs, and where its strings may hold more."""
    text = without_small_blocks(document.text.value)
    found = {head.start(): head for head in heads.c_heads(text, dialect, every)}
    in_code, in_strings = part_by_place(document, sorted(found)) if found else ([], [])
    definitions = heads.c_definitions(text, [found[offset] for offset in in_code], every)
    if dialect is Dialect.C and definitions and ".h" in document.text.file.path[-4:] and not in_strings:
        dialect = dialect_of_header(document.text.file.path, text)
    if dialect is Dialect.C and (in_strings or "#version" in text):
        in_strings = _quoted_heads(text)
    return _placed(document.text, definitions, dialect), in_strings


def _quoted_heads(text: str) -> list[int]:
    """Where a string may define a struct. A file with no sign of a kernel is not lexed."""
    offsets = [head.start() for head in _QUOTED_STRUCT.finditer(text)]
    if "#version" in text:
        offsets += [head.start() for head in _QUOTED_BLOCK.finditer(text)]
    return sorted(offsets) if offsets and has_kernel_signs(text) else []


def _in_strings(document: Document, offsets: list[int], every: bool) -> Iterator[Placed]:
    if not offsets:
        return
    from consistency_lint.syntax.strings import strings_around
    from consistency_lint.syntax.templates import fill

    # A string of declarations alone is joined to a kernel elsewhere in the file.
    usual = dialect_of_code(document.text.value)
    for string in strings_around(document, offsets):
        text = fill(document, string, {}).text
        code, dialect = without_small_blocks(blanked(text.value)), dialect_of_code(text.value) or usual
        if dialect is Dialect.WGSL:
            yield from _placed(text, heads.wgsl_definitions(code), dialect, text.value)
        elif dialect:
            definitions = heads.c_definitions(code, heads.c_heads(code, dialect, every), every)
            yield from _placed(text, definitions, dialect, text.value)


def _placed(text: Text, definitions: Iterable[Definition], dialect: Dialect, source: str = "") -> list[Placed]:
    found = []
    for start, name, code, fields in definitions:
        offset = text.in_file(start, start)[0]
        struct = Struct(Identity(text.file.path, offset), offset, name, dialect, code, keys_of(fields), source)
        found.append(Placed(struct, text, start))
    return found
