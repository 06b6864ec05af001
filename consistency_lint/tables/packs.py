"""Known tables: the packs in `rules/`, and a project's own."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any

from consistency_lint import limits
from consistency_lint.errors import Missing, Unreadable
from consistency_lint.source.files import Files
from consistency_lint.source.languages import C
from consistency_lint.source.numbers import NumberType, type_named
from consistency_lint.tables.crc import ALIASES, crc_named
from consistency_lint.tables.index import Guess, Index, plain_views
from consistency_lint.tables.table import Canon, Values
from consistency_lint.wording import suggestion

_KEYS = {"id", "source", "type", "values", "lane", "names", "aliases", "form", "dialect", "discover"}
# Words that say where or how a table is kept, not which table it is.
_DECORATION = re.compile(
    r"^(?:(?:[gskcdh]|ggml|const|dev|device|host|cuda)_)+|(?:_(?:[gcdfh]|const|dev|device|host|data|table|tbl|lut|f32))+$"
)


def normalise(name: str) -> str:
    words = re.sub(r"(?<=[a-z\d])(?=[A-Z][a-z])", "_", name).lower().strip("_")
    return _DECORATION.sub("", words).replace("_", "")


def builtin_folder() -> str:
    """`rules/` is inside the package in a wheel, and beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    inside = os.path.join(package, "rules")
    return inside if os.path.isdir(inside) else os.path.join(os.path.dirname(package), "rules")


class Library:
    def __init__(self, files: Files, packs: Iterable[str] = ()) -> None:
        folder = builtin_folder()
        files.inputs.note(folder)
        builtin = [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".json")]
        self.tables: list[Canon] = []
        self._by_id: dict[str, Canon] = {}
        self.errors = [f"packs: {pack}: {error}" for pack in [*builtin, *packs] for error in self._load(files, pack)]
        self.found_by_name = [canon for canon in self.tables if canon.discover == "name"]
        self._by_name: dict[str, list[Canon]] = {}
        for canon in self.tables:
            for name in canon.names:
                self._by_name.setdefault(name, []).append(canon)

    def _load(self, files: Files, name: str) -> Iterator[str]:
        """Add a pack's tables, and yield its errors."""
        try:
            pack = json.loads(files.read(name))
        except (Unreadable, ValueError, RecursionError) as error:
            yield str(error)
            return
        if not isinstance(pack, dict) or pack.get("version") != 1 or not isinstance(pack.get("tables"), list):
            yield 'a pack is {"version": 1, "tables": [...]}'
            return
        for at, entry in enumerate(pack["tables"]):
            try:
                canon = _canon(entry)
            except ValueError as error:
                yield f"tables[{at}]: {error}"
                continue
            self.tables.append(canon)
            for known_as in () if canon.form else (canon.id, *entry.get("aliases", ())):
                if self._by_id.setdefault(known_as, canon) is not canon:
                    yield f"tables[{at}]: `{known_as}` is already defined"

    def get(self, name: str) -> Canon:
        if canon := self._by_id.get(name) or crc_named(name):
            return canon
        raise Missing(f"`{name}` is not a known table{suggestion(name, [*self._by_id, *ALIASES])}")

    def forms(self, canon: Canon) -> list[Canon]:
        return [canon, *(other for other in self.tables if other.form and other.id == canon.id)]

    def named(self, normalised: str) -> list[Canon]:
        return self._by_name.get(normalised, [])

    def is_famous(self, name: str) -> bool:
        return normalise(name) in self._by_name

    @cached_property
    def guesses(self) -> Callable[[Values, NumberType | None], list[Guess]]:
        """Projects repeat their small tables, so recent answers are kept."""
        index = Index()
        for canon in self.tables:
            if canon.discover == "value":
                index.add(canon, plain_views(canon))
        return lru_cache(maxsize=512)(index.guesses)


def _canon(entry: Any) -> Canon:
    if not isinstance(entry, dict) or not isinstance(entry.get("id"), str):
        raise ValueError("each table needs an `id`")
    for key in entry.keys() - _KEYS:
        raise ValueError(f"unknown key `{key}`{suggestion(key, _KEYS)}")
    values = _list(entry, "values", {int, float, type(None)})
    free = frozenset(at for at, value in enumerate(values) if value is None) if None in values else frozenset()
    if not len(free) < len(values) <= limits.TABLE_ENTRIES:
        raise ValueError(f"`values` must hold between 1 and {limits.TABLE_ENTRIES:,} numbers")
    if not max(map(abs, filter(None, values)), default=0) < 2**limits.INTEGER_BITS:
        raise ValueError(f"a value passes the limit of {limits.INTEGER_BITS} bits")
    if entry.get("discover", "value") not in ("value", "name", "never"):
        raise ValueError("`discover` must be value, name or never")
    _list(entry, "aliases", {str})
    return Canon(
        entry["id"],
        tuple(value or 0 for value in values) if free else tuple(values),
        _type(entry, "type"),
        lane=_type(entry, "lane"),
        names=frozenset(map(normalise, _list(entry, "names", {str}))),
        form=str(entry.get("form", "")),
        free=free,
        dialect=frozenset(_list(entry, "dialect", {int})),
        discover=entry.get("discover", "value"),
    )


def _list(entry: dict[str, Any], key: str, types: set[type]) -> list[Any]:
    items = entry.get(key, [])
    if not isinstance(items, list) or not {*map(type, items)} <= types:
        raise ValueError(f"`{key}` must be a list of {'strings' if str in types else 'numbers'}")
    return items


def _type(entry: dict[str, Any], key: str) -> NumberType | None:
    kind = type_named(str(entry[key]), C) if key in entry else None
    if key in entry and (not kind or kind.bits > 64 or (kind.is_float and (kind.bits == 8 or key == "lane"))):
        raise ValueError(f"`{key}` must be a number type such as u8, i32 or f32")
    return kind
