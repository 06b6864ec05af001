"""From a description to a format: the project's own, and the built-in ones, which are written in the same way."""

import json
import os
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from consistency_lint.config.formats.fields import read_block
from consistency_lint.config.formats.tensors import read_tensors
from consistency_lint.config.model import Description, Setting
from consistency_lint.config.section import Section
from consistency_lint.config.sweeps import substitute_all
from consistency_lint.errors import Unreadable
from consistency_lint.formula import BLOCK_FUNCTIONS, parse
from consistency_lint.quants import QUANTS, WEIGHTS, Codebook, Quant
from consistency_lint.references import Computed, parse_reference
from consistency_lint.system.program import builtin_folder

_TAKEN_BY_RULES = frozenset("op quant args grid block shared sizes types precision k n m blocks reading".split())


Formats = Mapping[str, Quant | Description]  # by their names in capitals


@cache
def built_in_formats() -> Formats:
    with open(os.path.join(builtin_folder(), "formats.toml"), "rb") as file:
        descriptions = [_description(Section(each, "", [])) for each in tomllib.load(file)["format"]]
    return {**QUANTS, **{each.name: each for each in descriptions}}


def read_formats(sections: Sequence[Section]) -> dict[str, Description]:
    """The config's own."""
    own: dict[str, Description] = {}
    for section in sections:
        description, errors = _description(section), list[str]()
        quant_of(description, {}, errors)
        section.errors += [section.path + each for each in errors]
        if description.name.upper() in own:
            section.error("name", f"there is already a format called {description.name}")
        own[description.name.upper()] = description
    return own


def with_built_in(own: Mapping[str, Description]) -> Formats:
    """The project's own come first, so that a new built-in name breaks no config."""
    return {**built_in_formats(), **own}


def quant_of(format: Quant | Description, settings: Mapping[str, Setting], errors: list[str]) -> Quant:
    """`errors` are given what is wrong with it at these settings."""
    if isinstance(format, Quant):
        return format
    values = tuple((name, settings.get(name, usual[0])) for name, usual in format.parameters.items())
    quant, own_errors = _read(format.name, format.text, values)
    errors += own_errors
    return quant


def _description(section: Section) -> Description:
    name, table = section.get("name", (str,), "", required=True), section.table("parameters")
    parameters = {key: values for key in table.data if (values := table.one_or_more(key, (int, str)))}
    for key in parameters:
        if not key.isidentifier() or key in _TAKEN_BY_RULES:
            table.error(key, "this name is taken, or is not a name")
    rest = {key: value for key, value in section.data.items() if key not in ("name", "parameters")}
    return Description(name, parameters, json.dumps(rest, default=str))


@lru_cache(maxsize=256)
def _read(name: str, text: str, settings: tuple[tuple[str, Setting], ...]) -> tuple[Quant, list[str]]:
    section = Section(substitute_all(json.loads(text), dict(settings)), "", [])
    key = "tensors" if "tensors" in section.data else "fields"
    weights, tensors = read_tensors(section) if key == "tensors" else read_block(section)
    names = [field.name for tensor in tensors for field in tensor.fields]
    if len(set(names)) < len(names):
        section.error(key, "must each have a name of their own")

    table = section.get("codebook", (str,))
    if table and isinstance(parse_reference(table), Computed):
        section.error("codebook", "must be a known table's id, or PATH::SYMBOL")
    group_index = section.get("group_index", (str,), "")
    if group_index and (not group_index.isidentifier() or group_index in (*names, WEIGHTS, "x", "out")):
        section.error("group_index", f"`{group_index}` is taken, or is not a name")
    if group_index and (key != "tensors" or any(tensor.blocks > 1 for tensor in tensors)):
        section.error("group_index", "needs `tensors` whose groups all have one size")
    readings = _read_values(section, {"i", *names, *BLOCK_FUNCTIONS, *(["codebook"] if table else [])})
    is_exact = section.get("exact", (bool,), False)
    section.close()
    codebook = Codebook(table) if table else None
    return Quant(name, weights, tensors, codebook, readings, group_index, is_exact, settings), section.errors


def _read_values(section: Section, names: set[str]) -> tuple[tuple[str, str], ...]:
    """One formula; or one for each reading, where the field does not agree."""
    if isinstance(section.data.get("value"), dict):
        table = section.table("value")
        formulas = {reading: table.get(reading, (str,), "0") for reading in table.data}
    else:
        formulas = {"": section.get("value", (str,), "0", required=True)}
    if not formulas:
        section.error("value", "must have a formula")
    for reading, formula in formulas.items():
        try:
            parse(formula, names, allows_subscripts=True)
        except Unreadable as error:
            section.error(f"value.{reading}".rstrip("."), str(error))
    return tuple(formulas.items())
