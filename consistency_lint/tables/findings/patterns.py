"""What many wrong entries have in common, and where they lie."""

from collections import Counter
from collections.abc import Iterable, Sequence

from consistency_lint.syntax.numbers import U8, Number, whole
from consistency_lint.tables.compare.comparison import Comparison
from consistency_lint.tables.compare.views import AS_IS, View, word_widths
from consistency_lint.wording import count

_FEWEST_FOR_A_PATTERN = 4
_SKETCH_CELLS = 64


def common_pattern(comparison: Comparison) -> str | None:
    edits = [edit for edit in comparison.edits if edit.kind == "changed"]
    if len(edits) < _FEWEST_FOR_A_PATTERN:
        return None
    if not any(comparison.found):
        return "every entry is zero"
    found = [comparison.found[edit.at] for edit in edits]
    expected = [comparison.expected[edit.source] for edit in edits]
    if Counter(found) == Counter(expected):
        return "the values are right and their order is not"
    widths = [] if float in map(type, found) else word_widths(comparison.expected, None)
    for view in [*(View(word, U8) for word in widths if word > U8.bits), AS_IS]:
        if substitution := _substitution(comparison, view, found, expected):
            return substitution
    differences = {a - b for a, b in zip(found, expected, strict=True)}
    return f"each is off by {whole(differences.pop()):+}" if len(differences) == 1 else None


def _substitution(
    comparison: Comparison, view: View, found: Sequence[Number], expected: Sequence[Number]
) -> str | None:
    """One number is written for another throughout."""
    pairs = Counter((b, a) for a, b in zip(view.decode(found), view.decode(expected), strict=True) if a != b)
    if len(pairs) != 1:
        return None
    (right, wrong), times = pairs.popitem()
    noun = "byte" if view.word else "value"
    if comparison.canon.lane:
        noun = "magnitude"
    is_everywhere = view.decode(comparison.expected).count(right) == times
    relation = comparison.relation
    if relation.is_scaled:
        right, wrong = (whole((value - relation.offset) / relation.scale) for value in (right, wrong))
    return f"every {noun} {right} is {wrong}" if is_everywhere else f"in each, the {noun} {right} is {wrong}"


def sketch(indices: Iterable[int], length: int) -> str:
    """A line of cells: `.` all right, `+` some wrong, `#` all wrong."""
    step = -(-length // _SKETCH_CELLS)
    wrong = Counter(index // step for index in set(indices) if index < length)
    sizes = (min(step, length - first) for first in range(0, length, step))
    cells = "".join(_cell(wrong[at], size) for at, size in enumerate(sizes))
    return f"[{cells}] {count(step, 'entry')} a cell"


def _cell(wrong: int, size: int) -> str:
    if wrong == size:
        return "#"
    return "+" if wrong else "."
