"""One copy against one canonical table, under one relation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from consistency_lint.source.numbers import Number
from consistency_lint.tables.align import Alignment, Edit, align
from consistency_lint.tables.relation import Relation
from consistency_lint.tables.table import Canon, Table


@dataclass(frozen=True)
class Comparison:
    table: Table
    canon: Canon
    relation: Relation
    found: Sequence[Number]  # the copy's entries, in the terms of `expected`
    expected: Sequence[Number]  # the whole canonical table, as this copy would write it
    alignment: Alignment
    rounded: bool

    @property
    def edits(self) -> list[Edit]:
        return self.alignment.edits

    def entries_of(self, source: int) -> range:
        """The canonical entries that an expected entry holds, or holds a part of."""
        size, total = len(self.expected), len(self.canon.values)
        if self.relation.reverse:
            source = size - 1 - source
        first = source * total // size
        return range(first, max(first + 1, (source + 1) * total // size))

    def _needed(self, source: int) -> bool:
        return not self.canon.free or not self.canon.free.issuperset(self.entries_of(source))

    @cached_property
    def missing(self) -> list[Edit]:
        """Entries of the canonical table beyond either end of the copy."""
        _, before, after = self.alignment
        size = len(self.expected)
        ends = [
            *((0, at) for at in range(before)),
            *((len(self.found), at) for at in range(size - after, size)),
        ]
        return [Edit("dropped", at, source) for at, source in ends if self._needed(source)]

    @cached_property
    def extra(self) -> list[Edit]:
        """Entries of the copy beyond either end of the canonical table."""
        _, before, after = self.alignment
        size = len(self.found)
        ends = [
            *((at, 0) for at in range(-before)),
            *((at, len(self.expected)) for at in range(size + after, size)),
        ]
        return [Edit("surplus", at, source) for at, source in ends]

    @cached_property
    def agreeing(self) -> list[Number]:
        """The copy's entries that were compared and found right."""
        _, before, after = self.alignment
        wrong = {edit.at for edit in self.edits if edit.kind != "dropped"} | self.table.unreadable
        inside = range(max(0, -before), len(self.found) + min(0, after))
        if not wrong and not self.canon.free:
            return list(self.found[inside.start : inside.stop])
        needed = {self.expected[at] for at in range(len(self.expected)) if self._needed(at)}
        return [self.found[at] for at in inside if at not in wrong and self.found[at] in needed]

    @property
    def cost(self) -> tuple[float, int]:
        """Lower is a better explanation: more of the canonical table is right, in a plainer way."""
        wrong = len(self.edits) + len(self.missing) + len(self.table.unreadable)
        return wrong / len(self.expected), self.relation.complexity + bool(self.extra) + bool(self.canon.form)

    @property
    def compared(self) -> int:
        """How many of the canonical table's entries the copy covers."""
        covered = len(self.expected) - max(0, self.alignment.before) - max(0, self.alignment.after)
        return covered * len(self.canon.values) // len(self.expected)

    @property
    def terms(self) -> list[str]:
        """The `relation` that a rule needs to accept this copy."""
        flags = {"rounded": self.rounded, "slice": self.missing, "padded": self.extra}
        return self.relation.terms + [term for term, applies in flags.items() if applies]

    def describe(self, *, ends: bool = True) -> str:
        words = [self.canon.form] if self.canon.form else []
        words += self.relation.terms + self.relation.packing
        if isinstance(self.table.values[0] if self.table.values else 0, float) and isinstance(
            self.canon.values[0], int
        ):
            words.append("as floats")
        words += ["rounded"] * self.rounded
        if ends and self.missing:
            first = self.entries_of(max(0, self.alignment.before)).start
            first = first - self.compared + 1 if self.relation.reverse else first
            words.append(f"entries {first}-{first + self.compared - 1}")
        if ends and self.extra:
            words.append(f"with {len(self.extra)} more")
        return ", ".join(words) or "equal"


def compare(
    table: Table, canon: Canon, relation: Relation, start: int = 0, *, exact: bool = False
) -> Comparison | None:
    """None if the canonical table cannot be written under `relation` at all. `exact` forbids rounding."""
    expected = relation.apply(canon.values)
    if not expected:
        return None
    if canon.free and table.values and len(expected) == len(canon.values):
        filler = Counter(relation.target.unsigned(table.values)).most_common(1)[0][0]
        expected = [filler if at in canon.free else value for at, value in enumerate(expected)]
    # The compiler's zeros count where they are right; where they are not, what was written says more.
    fill = len(table.stored) - len(table.values)
    filled = fill and not any(expected[len(table.values) + start :][:fill])
    found = relation.target.unsigned(table.stored if filled or not any(table.values) else table.values)
    rounded = False
    if tuple(found) != tuple(expected) and float in {*map(type, found), *map(type, expected)}:
        from consistency_lint.tables.rounding import Rounding

        rounding = Rounding(found, expected, [table.type, canon.type], exact)
        found, rounded = rounding.snapped(start), rounding.rounded
    if table.unreadable:
        blank = table.unreadable
        found = [
            expected[at + start] if at in blank and 0 <= at + start < len(expected) else value
            for at, value in enumerate(found)
        ]
    alignment = align(found, expected, (0, start))
    result = Comparison(table, canon, relation, found, expected, alignment, rounded)
    if canon.free:
        edits = [edit for edit in alignment.edits if edit.kind != "changed" or result._needed(edit.source)]
        return Comparison(table, canon, relation, found, expected, alignment._replace(edits=edits), rounded)
    return result
