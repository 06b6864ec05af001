"""What became of each group, constant or struct that was compared. `list` shows these, and `init` pins them."""

from typing import Literal, NamedTuple

from consistency_lint.references import Known

Kind = Literal["group", "constant", "struct"]


class Thing(NamedTuple):
    path: str  # as a finding shows it
    at: int  # characters into the file, of its name or else of its start
    name: str  # as a rule would write it after `PATH::`, such as `Color` or `COLOR_*`; empty if it has none


class Mirror(NamedTuple):
    """One comparison. A copy may have several, as when its rows give both an id and a size."""

    kind: Kind
    copy: Thing
    size: int  # the members of a group, or the bytes of a struct; 0 where that is not known
    original: Thing | Known
    differs: bool
    rule: str | None = None  # the id of the one that pins it
    column: str = ""  # the one that was compared, of a group that has several
