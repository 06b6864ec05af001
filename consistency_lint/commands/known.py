"""The originals that the tool carries, which a rule or `diff` names by their ids."""

from typing import NamedTuple

from consistency_lint.facts.known import FACTS
from consistency_lint.quants import QUANTS
from consistency_lint.structs.records import id_of
from consistency_lint.tables.known.library import Library


class KnownThing(NamedTuple):
    id: str
    kind: str  # table, group or struct
    size: int  # in entries, members or bytes
    type: str = ""  # of a table's entries


def known_things(library: Library) -> list[KnownThing]:
    tables = [each for each in library.tables if not each.form]
    return [
        *(KnownThing(each.id, "table", len(each.values), str(each.type or "")) for each in tables),
        *(KnownThing(each.id, "group", len(each.values)) for each in FACTS.values()),
        *(KnownThing(id_of(each), "struct", each.size) for each in QUANTS.values() if each.weights > 1),
    ]
