"""`[[format]]`: a block format of the project's own, as fields and a formula."""

import re
from collections.abc import Sequence

from consistency_lint.config.section import Section
from consistency_lint.errors import Unreadable
from consistency_lint.formula import BLOCK_FUNCTIONS, parse
from consistency_lint.quants import QUANTS, Codebook, Field, Quant
from consistency_lint.references import Computed, parse_reference

_SCALE_BITS = {"f16": 16, "bf16": 16, "f32": 32, "e8m0": 8, "ue4m3": 8}
_INTEGER = re.compile(r"([iu])([1-9]|1[0-6])")
_MOST_WEIGHTS = 4096
_TAKEN = ("i", "codebook", *BLOCK_FUNCTIONS)
_TAKEN_BY_ARGUMENTS = ("out", "weights", "x", "null", "k", "n", "m", "blocks")


def read_formats(sections: Sequence[Section]) -> dict[str, Quant]:
    """The built-in formats, and the config's. Its own come first, so that a new built-in name breaks no config."""
    own: dict[str, Quant] = {}
    for section in sections:
        quant = _read_format(section)
        section.close()
        if quant.name.upper() in own:
            section.error("name", f"there is already a format called {quant.name}")
        own[quant.name.upper()] = quant
    return QUANTS | own


def _read_format(section: Section) -> Quant:
    name = section.get("name", (str,), "", required=True)
    weights = _count(section, "weights", required=True)
    fields = [_read_field(each) for each in section.tables("fields")]
    names = [field.name for field in fields]
    inside = [field for field in fields if not field.is_apart]
    apart = [field for field in fields if field.is_apart]
    if not inside:
        section.error("fields", "must list the fields of a block, in memory order")
    if len(set(names)) < len(names):
        section.error("fields", "must each have a name of their own")
    if any(sum(field.bits * field.elements for field in buffer) % 8 for buffer in (inside, *([x] for x in apart))):
        section.error("fields", "must fill whole bytes; add a field for the spare bits")

    table = section.get("codebook", (str,))
    if table and isinstance(parse_reference(table), Computed):
        section.error("codebook", "must be a known table's id, or PATH::SYMBOL")
    formula = section.get("value", (str,), "0", required=True)
    try:
        parse(formula, {"i", *names, *BLOCK_FUNCTIONS, *(["codebook"] if table else [])}, allows_subscripts=True)
    except Unreadable as error:
        section.error("value", str(error))
    return Quant(name, weights, (*inside, *apart), Codebook(table) if table else None, formula)


def _count(section: Section, key: str, *, required: bool = False) -> int:
    count: int = section.get(key, (int,), 1, required=required)
    if not 1 <= count <= _MOST_WEIGHTS:
        section.error(key, f"must be from 1 to {_MOST_WEIGHTS}")
    return count


def _read_field(section: Section) -> Field:
    name = section.get("name", (str,), "_", required=True)
    kind = section.get("type", (str,), "u8", required=True).lower()
    field = Field(name, 8, _count(section, "count"), is_apart=section.get("apart", (bool,), False))
    section.close()
    if not name.isidentifier() or name in _TAKEN or (field.is_apart and name in _TAKEN_BY_ARGUMENTS):
        section.error("name", f"`{name}` is taken, or is not a name")
    if kind in _SCALE_BITS:
        return field._replace(bits=_SCALE_BITS[kind], scale=kind)
    if integer := _INTEGER.fullmatch(kind):
        return field._replace(bits=int(integer[2]), is_signed=integer[1] == "i")
    section.error("type", f"must be u1 to u16, i1 to i16, or one of {', '.join(_SCALE_BITS)}")
    return field
