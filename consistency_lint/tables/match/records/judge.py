"""Compares a copy with known records, in the layout that explains it best, and weighs what differs."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from consistency_lint.tables import thresholds
from consistency_lint.tables.compare.changes import changes_of
from consistency_lint.tables.compare.comparison import Comparison
from consistency_lint.tables.compare.fitted import Absent, Fitting, fitted
from consistency_lint.tables.known.names import Claim, claim_of
from consistency_lint.tables.match.records.layouts import Layout, indexer, layouts_of
from consistency_lint.tables.match.records.pairing import Known, Pairing, known_records, pairing_of
from consistency_lint.tables.model import Canon, Table
from consistency_lint.tables.verdicts import policy
from consistency_lint.tables.verdicts.differences import count_irregular, has_other_words, is_wide
from consistency_lint.tables.verdicts.outcome import Match
from consistency_lint.tables.verdicts.policy import Difference, Evidence
from consistency_lint.wording import count

_MOST_COLUMNS_NAMED = 3
_NEARLY_ALL = 0.95  # of the entries; no other reading need be tried


class _Reading(NamedTuple):
    known: Known
    layout: Layout
    pairings: list[Pairing]


def match_records(table: Table, canons: Sequence[Canon]) -> Match | None:
    if not (reading := _best_reading(table, canons)):
        return None
    fit = _Fit(table, reading)
    comparison = fit.comparison
    faults = comparison.edits + (comparison.missing if fit.is_cut_short else [])
    verdict = policy.judge(fit.evidence(len(faults)))
    if not verdict:
        return None
    return Match(comparison, verdict if fit.can_be_mended else verdict._replace(fix=None), faults)


def compare_records(table: Table, canon: Canon) -> Comparison | None:
    reading = _best_reading(table, [canon])
    return _Fit(table, reading).comparison if reading else None


def _best_reading(table: Table, canons: Sequence[Canon]) -> _Reading | None:
    readings = []
    for known in map(known_records, canons):
        for layout in layouts_of(table, known.length):
            if pairings := [pairing for series in layout.series if (pairing := pairing_of(table, series, known))]:
                readings.append(_Reading(known, layout, pairings))
                is_whole = sum(each.score for each in pairings) >= len(table.values) * _NEARLY_ALL
                if is_whole and all(each.is_flawless for each in pairings):
                    return readings[-1]
    return max(readings, key=lambda reading: sum(each.score for each in reading.pairings), default=None)


class _Fit:
    def __init__(self, table: Table, reading: _Reading) -> None:
        self._table, self._reading, self._known = table, reading, reading.known
        self._index_of: Callable[[int], int] = indexer(table, reading.layout)
        self._fitting = Fitting()
        self._slips = self._keyed_rows = 0
        self.is_cut_short = False
        self.can_be_mended = True
        for pairing in reading.pairings:
            self._add_cells(pairing)
            self._add_rows(pairing)
        self.comparison = fitted(table, self._known.canon, self._fitting, self._form(), self._index_of)

    def _entries_of(self, pairing: Pairing, record: int) -> list[int]:
        return sorted(field[record] for field in pairing.series.fields.values() if record in field)

    def _label(self, row: int, column: int) -> str:
        """A known row is called after its first column, if that numbers the rows."""
        names, first = self._known.canon.columns, self._known.columns[0]
        is_numbering = column and first[row] is not None and names[0] in (self._known.canon.key, "version")
        return f"{names[0]} {first[row]}, {names[column]}" if is_numbering else names[column]

    def _add_cells(self, pairing: Pairing) -> None:
        fitting, columns, rows = self._fitting, self._known.columns, pairing.rows.of
        regrouped = self._regrouped(pairing)
        faulty: Counter[int] = Counter()
        for pair in pairing.pairs:
            fitting.right.update(pair.field[record] for record in pair.right)
            for record in sorted({*pair.wrong, *pair.absent} - regrouped):
                row = rows[record]
                value, label = columns[pair.column][row] or 0, self._label(row, pair.column)
                faulty[record] += 1
                if record in pair.field:
                    fitting.wrong[pair.field[record]], fitting.labels[pair.field[record]] = value, label
                else:
                    last = max(self._entries_of(pairing, record), default=len(self._table.values) - 1)
                    fitting.dropped.append(Absent(last + 1, value, self._index_of(last), label))
                # A blank first record may be a spare one, after which a record was dropped.
                is_blank = not row and record in pair.field and self._table.values[pair.field[record]] <= 0
                if is_blank or any(columns[rival][row] != value for rival in pair.rivals):
                    self.can_be_mended = False
        self._slips += len(faulty)
        if max(faulty.values(), default=0) > 1 and len(pairing.pairs) < len(pairing.series.fields):
            self.can_be_mended = False  # the whole record may be out of place, its other fields too
        if pairing.rows.by_key:
            self._keyed_rows = len(rows) - len(faulty)
            self.can_be_mended &= len(faulty) < 2  # two may have changed keys, and their order may matter

    def _regrouped(self, pairing: Pairing) -> set[int]:
        """The records that seem to lack a field, but have every value that they should, in other brackets."""
        regrouped = set()
        for record in {record for pair in pairing.pairs for record in pair.absent}:
            row = pairing.rows.of[record]
            expected = Counter(filter(None, (self._known.columns[pair.column][row] for pair in pairing.pairs)))
            entries = self._entries_of(pairing, record)
            is_unread = not self._table.unreadable.isdisjoint(entries)
            if is_unread or expected <= Counter(self._table.values[entry] for entry in entries):
                regrouped.add(record)
        return regrouped

    def _absent(self, pairing: Pairing, row: int, before: int, index: int) -> list[Absent]:
        cells = ((pair.column, self._known.columns[pair.column][row]) for pair in pairing.pairs)
        return [Absent(before, value, index, self._label(row, column)) for column, value in cells if value is not None]

    def _add_rows(self, pairing: Pairing) -> None:
        """Whole records that are dropped or surplus, and the known rows beyond the copy's ends."""
        fitting, rows, length = self._fitting, pairing.rows, len(self._table.values)
        for record in rows.surplus:
            fitting.surplus.update(self._entries_of(pairing, record))
        for record, row in rows.dropped:
            following = min(self._entries_of(pairing, record), default=length)
            fitting.dropped += self._absent(pairing, row, following, self._index_of(following))
        self._slips += bool(rows.surplus or rows.dropped)

        held = {*rows.of.values(), *(row for _, row in rows.dropped), *self._known.canon.variants.loose}
        lacking = [row for row in range(self._known.length) if row not in held and self._absent(pairing, row, 0, 0)]
        start = min(rows.of.values())
        for row in lacking:
            if row < start and not rows.by_key:
                fitting.before += self._absent(pairing, row, 0, 0)
            else:
                fitting.after += self._absent(pairing, row, length, self._index_of(length - 1) + 1)
        # A table may start at the first row for which it has something to say.
        is_numbered = pairing.series.is_keyed or any(not pair.column for pair in pairing.pairs)
        starts_late = bool(lacking) and lacking[0] < start and not rows.by_key and is_numbered
        if lacking and len(lacking) <= max(1, self._known.length * thresholds.LACKING_ROW_SHARE) and not starts_late:
            self.is_cut_short = self._table.has_known_length
            self._slips += self.is_cut_short
        is_plain_list = len(pairing.series.fields) == 1 == len(self._reading.pairings)
        if (rows.dropped or self.is_cut_short) and not is_plain_list:
            self.can_be_mended = False  # nothing says what the record's other fields should hold

    def _form(self) -> str:
        pairings, names = self._reading.pairings, self._known.canon.columns
        columns = list(dict.fromkeys(names[pair.column] for pairing in pairings for pair in pairing.pairs))
        form = " and ".join(columns) if len(columns) <= _MOST_COLUMNS_NAMED else count(len(columns), "column")
        others = sum(len(each.fields) for each in self._reading.layout.series) - sum(len(p.pairs) for p in pairings)
        if others:
            form += f", beside {count(others, 'other field')}"
        if pairings[0].rows.by_key:
            form += f", by {self._known.canon.key}"
        held = len(set(pairings[0].rows.of.values()))
        return f"{form}, {held} of {self._known.length} rows" if self._fitting.before or self._fitting.after else form

    def _is_a_convention(self) -> bool:
        """Nobody mistypes one value in the same way wherever it stands."""
        wrong = self._fitting.wrong
        return len(wrong) > 1 and len({(self._table.values[at], value) for at, value in wrong.items()}) == 1

    def _has_a_stray_word(self, name: Claim) -> bool:
        comparison = self.comparison
        is_lone = len(comparison.edits) == 1 and name < Claim.CLAIMS
        return is_lone and has_other_words(comparison, changes_of(comparison, comparison.edits), name)

    def evidence(self, faults: int) -> Evidence:
        table, fitting, pairings = self._table, self._fitting, self._reading.pairings
        columns = [[table.values[pair.field[each]] for each in pair.right] for one in pairings for pair in one.pairs]
        values = set[float]().union(*columns)
        records = sum(len(pairing.rows.of) for pairing in pairings)
        name = claim_of(table.name, self._known.canon)
        if not faults:
            difference = Difference.NONE
        elif self._is_a_convention() or self._has_a_stray_word(name):
            difference = Difference.OTHER_WORDS
        else:
            difference = Difference.SLIP if self._slips <= max(1, records * thresholds.SLIP_SHARE) else Difference.MANY
        cells = len(fitting.right) + len(fitting.wrong) + len(fitting.dropped)
        is_shifted = bool(fitting.dropped or fitting.surplus)
        return Evidence(
            name=name,
            difference=difference,
            slips=self._slips,
            length=cells,
            share_right=len(fitting.right) / cells,
            share_of_values=len(values) / len(values.union(fitting.wrong.values())),
            values=len(values),
            wide_values=sum(map(is_wide, values)),
            irregular_values=sum(map(count_irregular, columns)),
            is_part=bool(self.comparison.lacking) and not self.is_cut_short,
            share_beyond=0,
            is_transformed=False,
            is_crc=False,
            is_variant=False,
            is_derived=False,
            is_wholly_read=not table.problems and not table.arms,
            may_be_miscounted=is_shifted and len(table.arms) > 1,
            columns=sum(len(set(column)) >= thresholds.NEAR_VALUES for column in columns),
            keyed_rows=self._keyed_rows,
        )
