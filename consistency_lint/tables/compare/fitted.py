"""Lays a known table out as one copy is, so that the two can be compared, reported and mended entry for entry."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from consistency_lint.syntax.numbers import Number
from consistency_lint.tables.compare.align import Alignment, Edit
from consistency_lint.tables.compare.comparison import USUALLY, Comparison
from consistency_lint.tables.compare.relation import Guess
from consistency_lint.tables.model import Canon, Shape, Table


class Absent(NamedTuple):
    """A value that the copy lacks."""

    before: int  # the entry of the copy that would follow it
    value: Number
    reported_at: int  # the index
    label: str = ""


@dataclass
class Fitting:
    """What a known table says of a copy's entries. It says nothing of those that are not mentioned."""

    right: set[int] = field(default_factory=set)
    wrong: dict[int, Number] = field(default_factory=dict)  # with what each should be
    surplus: set[int] = field(default_factory=set)
    dropped: list[Absent] = field(default_factory=list)
    before: list[Absent] = field(default_factory=list)  # what lies beyond the copy's ends
    after: list[Absent] = field(default_factory=list)
    labels: dict[int, str] = field(default_factory=dict)  # of wrong entries


def fitted(table: Table, known: Canon, fitting: Fitting, form: str, index_of: Callable[[int], int] = int) -> Comparison:
    """`index_of` gives the index by which an entry of the copy is reported."""
    expected: list[Number] = []
    indices: list[int] = []
    labels: dict[int, str] = {}
    edits: list[Edit] = []
    free = set()

    def add(value: Number, index: int, label: str) -> None:
        if label:
            labels[len(expected)] = label
        expected.append(value)
        indices.append(index)

    dropped = defaultdict(list)
    for absent in fitting.dropped:
        dropped[absent.before].append(absent)
    for absent in fitting.before:
        add(*absent[1:])
    for at in range(len(table.values) + 1):
        for absent in dropped.get(at, ()):
            edits.append(Edit("dropped", at, len(expected)))
            add(*absent[1:])
        if at in fitting.surplus:
            edits.append(Edit("surplus", at, len(expected)))
        elif at < len(table.values):
            if at in fitting.wrong:
                edits.append(Edit("changed", at, len(expected)))
            elif at not in fitting.right:
                free.add(len(expected))
            add(fitting.wrong.get(at, table.values[at]), index_of(at), fitting.labels.get(at, ""))
    for absent in fitting.after:
        add(*absent[1:])

    canon = Canon(
        id=known.id,
        values=tuple(expected),
        type=known.type,
        shape=Shape(labels=labels),
        form=form,
        kind=known.kind,
        fitted_from=known,
        free=frozenset(free),
        indices=tuple(indices),
    )
    alignment = Alignment(edits, len(fitting.before), len(fitting.after))
    return Comparison(table, Guess(canon), USUALLY, alignment)
