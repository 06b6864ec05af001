"""How a copy's entries follow from the canonical table's."""

from collections.abc import Sequence
from typing import NamedTuple

from consistency_lint.source.numbers import Number
from consistency_lint.tables.views import AS_IS, View


class Relation(NamedTuple):
    """The canonical table is read through `source`, transformed, and written through `target`."""

    source: View = AS_IS
    target: View = AS_IS
    scale: Number = 1
    offset: Number = 0
    reverse: bool = False
    spaced: bool = False  # a zero follows each entry

    def apply(self, values: Sequence[Number]) -> Sequence[Number] | None:
        if not self.source.keeps(values) or (self.source.lane.is_float and self.target.word):
            return None
        lanes = self.source.decode(values)
        if (self.scale, self.offset) != (1, 0):
            lanes = [whole(lane * self.scale + self.offset) for lane in lanes]
        entries = self.target.encode(lanes[::-1] if self.reverse else lanes)
        return [each for entry in entries for each in (entry, 0)] if entries and self.spaced else entries

    @property
    def terms(self) -> list[str]:
        """The parts that change values or their order, as a rule's `relation` spells them."""
        return [
            *([f"x{self.scale:.12g}"] if self.scale != 1 else []),
            *([f"{self.offset:+.12g}"] if self.offset else []),
            *(["reversed"] if self.reverse else []),
            *(["spaced"] if self.spaced else []),
        ]

    @property
    def packing(self) -> list[str]:
        """The parts that only respell the table."""
        source, target = self.source, self.target
        words = [f"as {target.lane} bit patterns"] if target.lane.is_float else []
        if source.lane.is_float:
            words.append(f"decoded from {source.lane} bit patterns")
        before, after = source.word or target.lane.bits, target.word or source.lane.bits
        order = ", high part first" if source.big_endian != target.big_endian else ""
        if before != after:
            words.append(f"{'split' if after < before else 'packed'} into {after}-bit entries{order}")
        elif order:
            words.append("byte-swapped")
        elif source.word != source.lane.bits and self.terms:
            words.append(f"in each {source.lane.bits}-bit lane")
        elif before and not words and source != target:
            words.append("of the other signedness")
        return words

    @property
    def complexity(self) -> int:
        views = (self.source, self.target)
        return 4 * len(self.terms) + sum((view != AS_IS) + view.big_endian for view in views)


def whole(value: Number) -> Number:
    return int(value) if isinstance(value, float) and value.is_integer() else value
