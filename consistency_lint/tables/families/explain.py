from collections.abc import Sequence

from consistency_lint.tables.match.recognise import Match
from consistency_lint.tables.model import Table


def with_families(configurations: Sequence[Table], known: list[Match]) -> list[Match]:
    return known
