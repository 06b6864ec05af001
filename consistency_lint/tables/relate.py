"""Infers the relation between a copy and the table that it is said to be."""

from collections.abc import Iterable, Iterator

from consistency_lint.source.numbers import NumberType
from consistency_lint.tables.compare import Comparison, compare
from consistency_lint.tables.index import Guess, Index, plain_views
from consistency_lint.tables.relation import Relation
from consistency_lint.tables.table import Canon, Table
from consistency_lint.tables.views import View, views_of, word_widths


def best(table: Table, guesses: Iterable[Guess]) -> Comparison | None:
    """The guess that explains most. They come plainest first, so the first that is wholly right is the answer."""
    results = []
    for guess in guesses:
        if result := compare(table, *guess):
            results.append(result)
            if result.is_exact:
                break
    return min(results, key=lambda result: result.cost, default=None)


def same_size_guesses(table: Table, canon: Canon, transform: Relation) -> Iterator[Guess]:
    """The packings under which the two have one length. These need no entry to agree."""
    length = len(table.stored) // (1 + transform.spaced)
    for source in plain_views(canon):
        lanes = source.lanes_in(len(canon.values))
        for target in views_of(table.values, table.type):
            fits = length * (target.word or 1) == lanes * (target.lane.bits or 1)
            if fits and not target.big_endian and (not target.lane.is_float or float in map(type, canon.values)):
                yield Guess(canon, transform._replace(source=source, target=target))


def relate(table: Table, canon: Canon, transform: Relation | None = None) -> Comparison:
    """With a `transform`, only the packing is inferred."""
    index = Index()
    views = [*plain_views(canon)]
    if canon.table:  # a table in the project may itself be the packed one
        views += [View(word, NumberType("i", 8)) for word in word_widths(canon.values, canon.type) if word > 8]
        views += [view for view in views_of(canon.values, canon.type) if view.lane.is_float or view.lane.bits == 8]
    index.add(canon, dict.fromkeys(views))
    fixed = transform or Relation()
    plain, same_size = Guess(canon, fixed), list(same_size_guesses(table, canon, fixed))
    inferred = [
        guess
        for guess in index.guesses(table.values, table.type)
        if not transform or guess.relation.terms == fixed.terms
    ]
    result = best(table, dict.fromkeys([plain, *same_size, *inferred]))
    if not result or _is_coincidence(result):
        result = best(table, same_size[:1]) or best(table, [plain])
    assert result  # entries taken as they are can always be written
    return result


def _is_coincidence(result: Comparison) -> bool:
    """Too little agrees to bear out a packing that the lengths do not call for."""
    covered, shorter = len(result.covered), min(len(result.found), len(result.expected))
    far_fetched = len(result.table.values) < 4 and result.relation.complexity > 2
    return far_fetched or len(result.edits) * 4 > covered * 3 or covered * 4 < shorter
