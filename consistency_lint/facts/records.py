"""What the ledger keeps of the members that a rule compared."""

from collections.abc import Iterator, Sequence

from consistency_lint.facts.compare import Compared
from consistency_lint.facts.model import Member
from consistency_lint.mirrors.record import Part


def parts_of(compared: Sequence[Compared], strangers: Sequence[Member]) -> Iterator[Part]:
    """`strangers` have no original."""
    for each in compared:
        member, cell = each.member, each.cell
        if each.is_readable:
            literal = cell.span if cell.literal else None
            yield Part(member.name, member.span, cell.value, literal, differs=not each.agrees)
        else:
            yield Part(member.name, member.span, None)
    yield from (Part(member.name, member.span, None) for member in strangers)
