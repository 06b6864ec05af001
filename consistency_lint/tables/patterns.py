"""What many wrong entries have in common, and where they lie."""

from collections import Counter
from collections.abc import Iterable, Sequence

from consistency_lint.source.numbers import Number, NumberType
from consistency_lint.tables.compare import Comparison
from consistency_lint.tables.relation import whole
from consistency_lint.tables.views import AS_IS, View, word_widths
from consistency_lint.wording import count


def reason(comparison: Comparison) -> str | None:
    edits = [edit for edit in comparison.edits if edit.kind == "changed"]
    if len(edits) < 4:
        return None
    if not any(comparison.found):
        return "every entry is zero"
    found = [comparison.found[edit.at] for edit in edits]
    expected = [comparison.expected[edit.source] for edit in edits]
    if Counter(found) == Counter(expected):
        return "the values are right and their order is not"
    views = [View(word, NumberType("u", 8)) for word in word_widths(comparison.expected, None) if word > 8]
    for view in [*views, AS_IS] if float not in map(type, found) else [AS_IS]:
        if substitution := _substitution(comparison, view, found, expected):
            return substitution
    if all(abs(value) < 2**200 for value in (*found, *expected)):
        differences = {a - b for a, b in zip(found, expected, strict=True)}
        if len(differences) == 1:
            return f"each is off by {whole(differences.pop()):+}"
    return None


def _substitution(
    comparison: Comparison, view: View, found: Sequence[Number], expected: Sequence[Number]
) -> str | None:
    """One number is written for another throughout."""
    pairs = Counter((b, a) for a, b in zip(view.decode(found), view.decode(expected), strict=True) if a != b)
    if len(pairs) != 1:
        return None
    (right, wrong), times = pairs.popitem()
    noun = "magnitude" if comparison.canon.lane else "byte" if view.word else "value"
    everywhere = view.decode(comparison.expected).count(right) == times
    scale, offset = comparison.relation.scale, comparison.relation.offset
    right, wrong = (whole((value - offset) / scale) if comparison.relation.terms else value for value in (right, wrong))
    return f"every {noun} {right} is {wrong}" if everywhere else f"in each, the {noun} {right} is {wrong}"


def sketch(indices: Iterable[int], length: int) -> str:
    """A line of at most 64 cells: `.` all right, `+` some wrong, `#` all wrong."""
    step = -(-length // 64)
    wrong = Counter(index // step for index in set(indices) if index < length)
    sizes = (min(step, length - first) for first in range(0, length, step))
    cells = "".join("#" if wrong[at] == size else "+" if wrong[at] else "." for at, size in enumerate(sizes))
    return f"[{cells}] {count(step, 'entry')} a cell"
