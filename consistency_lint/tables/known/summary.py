"""A row of the index of known tables."""

from typing import NamedTuple


class Summary(NamedTuple):
    """What is known of a table without opening it."""

    id: str
    ids: list[str]  # by which a rule names it; none for another form of a table
    names: list[str]  # that only this table bears
    words: list[str]  # a name that has none of them says nothing about it
    sought_as: str  # its kind, if copies are looked for by their values
    length: int  # in rows, for records
    pack: str = ""  # where a built-in table stands
    line: int = 0
