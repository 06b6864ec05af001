"""Finds the structs of one file, and of the kernels in its strings. It runs on every file, so it parses nothing."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from consistency_lint.findings import Identity
from consistency_lint.source.document import Document
from consistency_lint.source.languages import GENERIC, MARKDOWN
from consistency_lint.source.strings import strings_around
from consistency_lint.source.templates import fill
from consistency_lint.source.text import Text
from consistency_lint.structs import heads
from consistency_lint.structs.dialects import dialect_of_code, dialect_of_file, dialect_of_header, has_kernel_signs
from consistency_lint.structs.excerpts import blanked, line_before, part_by_place, without_small_blocks
from consistency_lint.structs.heads import Definition
from consistency_lint.structs.model import HOSTS, Dialect, Struct, Use
from consistency_lint.structs.names import keys_of
from consistency_lint.structs.uses import block_use, buffer_uses, with_members

_FIXED_LAYOUT = re.compile(r"repr\s*\([^\]]*\b(?:C|transparent)\b|=\s*extern\b")
# These crates write a struct out by the shader's rules, whatever its own layout.
SERIALISED = re.compile(r"\b(?:ShaderType|AsStd140|AsStd430)\b")
_PRAGMA_PACK = re.compile(r"#[ \t]*+pragma[ \t]++pack\s*+\(([^()]*+)\)")
_QUOTED_STRUCT = re.compile(r"struct\b[ \t\w()]{0,80}+(?:\\n|[\s\\\"])*+\{")
_QUOTED_BLOCK = re.compile(r"layout ?\([^()\n]*+\)[ \w]*?(?:uniform|buffer) ")
UNKNOWN_PACK = -1


class Placed(NamedTuple):
    struct: Struct
    text: Text  # the file or the string that defines it
    start: int  # of the struct's own text in that


def structs_in(document: Document) -> list[Struct]:
    found = (placed.struct for placed in placed_structs(document))
    # Most GLSL blocks hold one array, and so have nothing to compare.
    return [each for each in found if len(each.keys) > 1 or not each.name or not _is_block(each.text, each.dialect)]


def placed_structs(document: Document, *, every: bool = False) -> list[Placed]:
    """With `every`, also unions, classes, and the structs whose layout the compiler may choose."""
    text, path = document.text.value, document.text.file.path
    dialect = dialect_of_file(path)
    if dialect is None and document.language is GENERIC and "struct" in text:
        dialect = dialect_of_code(text)
    if dialect in (Dialect.RUST, Dialect.ZIG):
        found = [*_of_rust_or_zig(document, dialect, every), *_in_strings(document, _quoted_heads(document))]
    elif dialect:
        found = _of_c_family(document, dialect, every)
    else:
        is_host = document.language is not MARKDOWN and not path.endswith((".hlsl", ".hlsli", ".slang"))
        found = list(_in_strings(document, _quoted_heads(document))) if is_host else []
    return sorted(found, key=lambda placed: placed.struct.identity)


def has_fixed_layout(struct: Struct) -> bool:
    return struct.dialect not in (Dialect.RUST, Dialect.ZIG) or bool(
        _FIXED_LAYOUT.search(struct.text.partition("{")[0])
    )


def _of_rust_or_zig(document: Document, dialect: Dialect, every: bool) -> Iterator[Placed]:
    signs = ("repr(", "ShaderType", "AsStd") if dialect is Dialect.RUST else ("extern struct",)
    if not every and not any(sign in document.text.value for sign in signs):
        return
    reader = heads.rust_definitions if dialect is Dialect.RUST else heads.zig_definitions
    for definition in reader(document.code):
        placed = _placed(document.text, definition, dialect)
        if every or has_fixed_layout(placed.struct) or SERIALISED.search(definition.text.partition("{")[0]):
            yield placed


def _of_c_family(document: Document, dialect: Dialect, every: bool) -> list[Placed]:
    text = document.text.value
    if dialect is Dialect.WGSL:
        return _of_kernel(document.text, document.code, dialect, list(heads.wgsl_definitions(document.code)))
    if dialect is not Dialect.C:
        text = without_small_blocks(text)
    found = {head.start(): head for head in _c_heads(text, dialect, every)}
    in_code, in_strings = part_by_place(document, sorted(found)) if found else ([], [])
    definitions = list(filter(None, (_definition(text, found[offset]) for offset in in_code)))
    if dialect is Dialect.C and definitions and ".h" in document.text.file.path[-4:] and not in_strings:
        dialect = dialect_of_header(text)
    if dialect in HOSTS:
        own = _with_packs(text, [_placed(document.text, definition, dialect) for definition in definitions])
    else:
        own = _of_kernel(document.text, text, dialect, definitions)
    if dialect is Dialect.C and (in_strings or "#version" in text):
        in_strings = _quoted_heads(document)
    return [*own, *_in_strings(document, in_strings)]


def _c_heads(code: str, dialect: Dialect, every: bool) -> Iterator[re.Match[str]]:
    yield from (heads.C_RECORD if every else heads.C_STRUCT).finditer(code)
    if dialect is Dialect.GLSL:
        yield from heads.GLSL_BLOCK.finditer(code)


def _definition(code: str, head: re.Match[str]) -> Definition | None:
    return heads.glsl_block(code, head) if head.re is heads.GLSL_BLOCK else heads.c_definition(code, head)


def _quoted_heads(document: Document) -> list[int]:
    """Where a string may define a struct. A file with no sign of a kernel is not lexed."""
    text = document.text.value
    offsets = [head.start() for head in _QUOTED_STRUCT.finditer(text)]
    if "#version" in text:
        offsets += [head.start() for head in _QUOTED_BLOCK.finditer(text)]
    return sorted(offsets) if offsets and has_kernel_signs(text) else []


def _in_strings(document: Document, offsets: list[int]) -> Iterator[Placed]:
    for string in strings_around(document, offsets):
        text = fill(document, string, {}).text
        code = without_small_blocks(blanked(text.value))
        # A string of declarations alone is joined to a kernel elsewhere in the file.
        dialect = dialect_of_code(text.value) or dialect_of_code(document.text.value)
        if dialect is Dialect.WGSL:
            definitions = list(heads.wgsl_definitions(code))
        elif dialect:
            definitions = list(filter(None, (_definition(code, head) for head in _c_heads(code, dialect, False))))
        else:
            continue
        for placed in _of_kernel(text, code, dialect, definitions):
            yield placed._replace(struct=placed.struct._replace(source=text.value if placed.struct.name else ""))


def _placed(text: Text, definition: Definition, dialect: Dialect) -> Placed:
    offset = text.in_file(definition.start, definition.start)[0]
    identity = Identity(text.file.path, offset)
    struct = Struct(identity, offset, definition.name, dialect, definition.text, keys_of(definition.fields))
    return Placed(struct, text, definition.start)


def _of_kernel(text: Text, code: str, dialect: Dialect, definitions: list[Definition]) -> list[Placed]:
    blocks = {each.start: block_use(each, code) for each in definitions if _is_block(each.text, dialect)}
    uses: dict[str, list[Use]] = {}
    for use in sorted(with_members({*buffer_uses(code, dialect), *blocks.values()}, definitions, dialect)):
        uses.setdefault(use.name, []).append(use)
    found = []
    for definition in definitions:
        placed = _placed(text, definition, dialect)
        own = [blocks[definition.start]] if definition.start in blocks else uses.get(definition.name, [])
        is_private = not own and code.find(definition.name, definition.start + len(definition.text)) >= 0
        found.append(placed._replace(struct=placed.struct._replace(uses=tuple(own), is_private=is_private)))
    defined = {definition.name for definition in definitions}
    if borrowed := [use for name in uses if name not in defined for use in uses[name]]:
        nameless = _placed(text, Definition(0, "", "", []), dialect)
        found.append(nameless._replace(struct=nameless.struct._replace(uses=tuple(borrowed))))
    return _with_packs(code, found)


def _is_block(text: str, dialect: Dialect) -> bool:
    return dialect is Dialect.GLSL and not text.startswith("struct")


def _with_packs(code: str, found: list[Placed]) -> list[Placed]:
    """Each struct with the `#pragma pack` that is in force where it starts."""
    starts, packs, saved = [0], [0], []
    for pragma in _PRAGMA_PACK.finditer(code, 0, max((placed.start for placed in found), default=0)):
        if "//" in line_before(code, pragma.start()):
            continue
        words, pack = re.findall(r"\w+", pragma[1]), packs[-1]
        if words[:1] == ["push"]:
            saved.append(pack)
        if words[:1] == ["pop"]:
            pack = saved.pop() if saved else 0
        elif words != ["push"]:
            pack = 0 if not words else int(words[-1]) if re.fullmatch(r"[0-9]{1,2}", words[-1]) else UNKNOWN_PACK
        starts.append(pragma.start())
        packs.append(pack)
    if len(packs) == 1:
        return found
    in_force = [packs[bisect_right(starts, placed.start) - 1] for placed in found]
    return [each._replace(struct=each.struct._replace(pack=pack)) for each, pack in zip(found, in_force, strict=True)]
