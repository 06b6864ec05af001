"""One copy against one canonical table, under one relation."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from operator import eq

from consistency_lint.source.numbers import Number
from consistency_lint.tables.align import Edit, align
from consistency_lint.tables.relation import Relation
from consistency_lint.tables.rounding import Rounding
from consistency_lint.tables.table import Canon, Table


class Comparison:
    """`expected` is the whole canonical table as this copy would write it, and `found` the copy in those terms."""

    def __init__(
        self, table: Table, canon: Canon, relation: Relation, expected: Sequence[Number], start: int, exact: bool
    ) -> None:
        self.table, self.canon, self.relation = table, canon, relation
        self.period = len(expected)  # less than all that is expected, if the copy holds the table several times
        self.expected = self._repeated(self._with_fillers(expected))
        start = 0 if self.repeats > 1 else start
        self.rounded = False
        self.found = self._read(start, exact)
        alignment = align(self.found, self.expected, (0, start))
        if canon.free:
            edits = [edit for edit in alignment.edits if edit.kind != "changed" or self.is_needed(edit.source)]
            alignment = alignment._replace(edits=edits)
        self.alignment, self.edits = alignment, alignment.edits

    def _with_fillers(self, expected: Sequence[Number]) -> Sequence[Number]:
        """Where any value will do, expect the one that the copy uses most, so that a shift still lines up."""
        if not self.canon.free or len(expected) != len(self.canon.values):
            return expected
        filler = Counter(self.relation.target.unsigned(self.table.values)).most_common(1)[0][0]
        free = {len(expected) - 1 - at for at in self.canon.free} if self.relation.reverse else self.canon.free
        return [filler if at in free else value for at, value in enumerate(expected)]

    def _repeated(self, expected: Sequence[Number]) -> Sequence[Number]:
        """Vector code holds a table once for each lane group, and a slip may be in any of them."""
        times, rest = divmod(len(self.table.values), self.period)
        if times < 2 or rest or self.period < 4:
            return expected
        found = self.relation.target.unsigned(self.table.values)
        parts = (found[at : at + self.period] for at in range(0, len(found), self.period))
        alike = all(sum(map(eq, part, expected)) * 4 >= self.period * 3 for part in parts)
        return [*expected] * times if alike else expected

    @property
    def repeats(self) -> int:
        return len(self.expected) // self.period

    def _read(self, start: int, exact: bool) -> Sequence[Number]:
        table, expected = self.table, self.expected
        # The compiler's zeros count where they are right; where they are not, what was written says more.
        fill = expected[len(table.values) + start : len(table.stored) + start]
        written = table.values + (0,) * len(fill) if not any(fill) else table.values
        found = self.relation.target.unsigned(written if any(table.values) else table.stored)
        if tuple(found) != tuple(expected) and float in {*map(type, found), *map(type, expected)}:
            rounding = Rounding(found, expected, [table.type, self.canon.type], exact)
            found, self.rounded = rounding.snapped(start), rounding.rounded
        blank = {at for at in table.unreadable if 0 <= at + start < len(expected)}
        return [expected[at + start] if at in blank else value for at, value in enumerate(found)] if blank else found

    def entries_of(self, source: int) -> range:
        """The canonical entries that an expected entry holds, or holds a part of."""
        size, total, source = self.period, len(self.canon.values), source % self.period
        if self.relation.reverse:
            source = size - 1 - source
        first = source * total // size
        return range(first, max(first + 1, (source + 1) * total // size))

    def is_needed(self, source: int) -> bool:
        return not self.canon.free.issuperset(self.entries_of(source))

    @property
    def covered(self) -> range:
        """The expected entries that the copy spans."""
        return range(max(0, self.alignment.before), len(self.expected) - max(0, self.alignment.after))

    @cached_property
    def lacking(self) -> int:
        """How many needed entries lie beyond the copy's ends."""
        return len(self.missing) if self.canon.free else len(self.expected) - len(self.covered)

    @property
    def missing(self) -> list[Edit]:
        ends = (0, range(self.covered.start)), (len(self.found), range(self.covered.stop, len(self.expected)))
        return [Edit("dropped", at, source) for at, sources in ends for source in sources if self.is_needed(source)]

    @property
    def excess(self) -> int:
        """How many of the copy's entries lie beyond the canonical table's ends."""
        return max(0, -self.alignment.before) + max(0, -self.alignment.after)

    @property
    def extra(self) -> list[Edit]:
        _, before, after = self.alignment
        ends = (0, range(-before)), (len(self.expected), range(len(self.found) + after, len(self.found)))
        return [Edit("surplus", at, source) for source, places in ends for at in places]

    @property
    def is_exact(self) -> bool:
        return not (self.edits or self.lacking or self.excess)

    @cached_property
    def agreeing(self) -> Sequence[Number]:
        """The canonical entries that were compared and found right."""
        sources = {edit.source for edit in self.edits if edit.kind != "surplus"}
        sources |= {at + self.alignment.before for at in self.table.unreadable}
        wrong = self.canon.free.union(*map(self.entries_of, sources))
        span, values = self.entries, self.canon.values
        return [values[at] for at in span if at not in wrong] if wrong else values[span.start : span.stop]

    @property
    def cost(self) -> tuple[float, float, int]:
        """Lower is a better explanation: more of the canonical table is right, in a plainer way."""
        wrong = len(self.edits) + self.lacking + len(self.table.unreadable)
        plainness = self.relation.complexity + bool(self.excess) + bool(self.canon.form)
        return wrong / len(self.expected), len(self.edits) / len(self.expected), plainness

    @property
    def entries(self) -> range:
        """The canonical entries that the copy spans."""
        ends = [self.entries_of(at) for at in (*self.covered[:1], *self.covered[-1:])]
        return range(min(end.start for end in ends), max(end.stop for end in ends)) if ends else range(0)

    @property
    def compared(self) -> int:
        return len(self.entries)

    @property
    def terms(self) -> list[str]:
        """The `relation` that a rule needs to accept this copy."""
        flags = {"rounded": self.rounded, "slice": self.lacking, "padded": self.excess or self.repeats > 1}
        return self.relation.terms + [term for term, applies in flags.items() if applies]

    def describe(self, *, ends: bool = True) -> str:
        words = [self.canon.form] if self.canon.form else []
        words += self.relation.terms + self.relation.packing
        if [*map(type, self.table.values[:1]), type(self.canon.values[0])] == [float, int]:
            words.append("as floats")
        if self.repeats > 1:
            words.append(f"repeated {self.repeats} times")
        if self.rounded:
            words.append("rounded")
        if ends and self.lacking:
            words.append(f"entries {self.entries.start}-{self.entries.stop - 1}")
        if ends and self.excess:
            words.append(f"with {self.excess} more")
        return ", ".join(words) or "equal"


@lru_cache(maxsize=256)
def _written(canon: Canon, relation: Relation) -> Sequence[Number] | None:
    return relation.apply(canon.values)


def compare(
    table: Table, canon: Canon, relation: Relation, start: int = 0, *, exact: bool = False
) -> Comparison | None:
    """None if the canonical table cannot be written under `relation` at all. `exact` forbids rounding."""
    expected = _written(canon, relation)
    # A word that packs a free entry with a needed one has no one right value.
    if not expected or (canon.free and len(expected) < len(canon.values)):
        return None
    # An unknown C type may wrap, but a known one already has, and Python's and JavaScript's numbers never do.
    if (table.type or table.document.language.true_division) and relation.target.mixes_signs(table.values):
        return None
    return Comparison(table, canon, relation, expected, start, exact)
