"""Gathers what `policy` weighs about a table that may be a known one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from consistency_lint.tables import thresholds
from consistency_lint.tables.compare.align import Edit
from consistency_lint.tables.compare.changes import Change, changes_of
from consistency_lint.tables.compare.comparison import Comparison, compare
from consistency_lint.tables.known.crc import is_other_linear_table
from consistency_lint.tables.known.names import Claim
from consistency_lint.tables.model import Canon
from consistency_lint.tables.verdicts.derived import is_derived
from consistency_lint.tables.verdicts.differences import (
    count_irregular,
    is_mistyped,
    is_swap,
    is_wide,
    kind_of,
    slips_in,
)
from consistency_lint.tables.verdicts.ends import Ends, ends_of, holds_the_last_rounds
from consistency_lint.tables.verdicts.policy import Difference, Evidence

_SAMPLE = 1024  # agreeing entries; more cannot make a table surer


class Gathered(NamedTuple):
    evidence: Evidence
    edits: list[Edit]  # those that are faults, the ends included


def gather(comparison: Comparison, name: Claim, forms: Sequence[Canon]) -> Gathered:
    """`forms` are all the encodings of the known table."""
    table, canon = comparison.table, comparison.canon
    is_declared_whole = len(table.values) < len(comparison.expected) == table.size
    is_meant_whole = is_declared_whole or name is Claim.SPECIFIC
    ends = ends_of(comparison, is_meant_whole=is_meant_whole)
    if holds_the_last_rounds(comparison) and not is_declared_whole:
        ends = Ends(Difference.NONE, [])
    changes = changes_of(comparison, comparison.edits)
    inside = kind_of(comparison, changes, name)
    literal = _before_conversion(comparison) if inside is Difference.MANY else None
    if ends.difference is Difference.TAIL and changes:
        ends = Ends(Difference.NONE, [])  # the fix of a slip must not take away what may be meant
    if not any(table.values) and (comparison.edits or ends.edits):
        difference = Difference.ZEROS
    elif literal:
        difference = Difference.LOST_BITS
    elif inside is Difference.NONE or (inside is Difference.SLIP and ends.edits):
        difference = ends.difference
    else:
        difference = inside

    is_part = bool(comparison.lacking) and not ends.edits
    # How much of a cut-off table is left says nothing about which one it is.
    span = comparison.entries if is_part or ends.difference is Difference.CUT_OFF else range(len(canon.values))
    meant = [canon.values[at] for at in span if at not in canon.free]
    # Two entries that have changed places are both there.
    agreeing = meant if is_swap(comparison, changes) else (literal or comparison).agreeing
    values = set(agreeing)
    evidence = Evidence(
        name=name,
        difference=difference,
        slips=slips_in(comparison, changes) + bool(ends.edits),
        length=len(span),
        share_right=len(agreeing) / max(1, len(meant)),
        share_of_values=len(values) / max(1, len(set(meant))),
        values=len(values),
        wide_values=sum(map(is_wide, values)),
        irregular_values=count_irregular(agreeing[:_SAMPLE]),
        is_part=is_part,
        share_beyond=comparison.excess / comparison.period,
        is_transformed=bool(comparison.relation.terms),
        is_crc=canon.is_crc,
        is_variant=bool(changes) and not literal and _is_variant(comparison, changes),
        is_derived=difference is Difference.MANY and any(is_derived(table, form) for form in forms),
        is_wholly_read=not table.problems and not table.arms,
        may_be_miscounted=bool(changes) and not table.has_known_length and comparison.is_shifted,
    )
    return Gathered(evidence, comparison.edits + ends.edits)


def _before_conversion(comparison: Comparison) -> Comparison | None:
    """The same comparison of the literals themselves, if they are right and only what is stored is wrong."""
    table = comparison.table
    if not table.unconverted:
        return None
    literals = replace(table, values=table.unconverted, type=None, unconverted=())
    result = compare(literals, comparison.canon, comparison.relation)
    return result if result and len(result.edits) < len(comparison.edits) * thresholds.SLIP_SHARE else None


def _is_variant(comparison: Comparison, changes: list[Change]) -> bool:
    """Another table of the same family, rather than a faulty copy of this one."""
    canon = comparison.canon
    if canon.is_crc:
        return is_other_linear_table(comparison.relation.target.decode(comparison.found), canon)
    is_largest = {change.found for change in changes} == {(max(comparison.table.stored),)}
    is_clamped = is_largest and 2 < len(changes) < len(canon.values) / 2
    is_other_alphabet = (
        canon.free and canon.variants.dialect and canon.variants.dialect < {change.entry for change in changes}
    )
    if (is_clamped and changes[-1].entry == len(canon.values) - 1) or is_other_alphabet:
        return True
    if any(change.kind != "changed" for change in changes):
        return False
    entries = {change.entry for change in changes}
    if canon.free and sum(comparison.is_filler(edit.at) for edit in comparison.edits) >= thresholds.DISUSED_SYMBOLS:
        return True
    if entries <= canon.variants.loose:
        return not any(is_mistyped(comparison, change) for change in changes)
    # A symbol of an alphabet may move; but if one alone is gone, it was forgotten.
    has_moved = all(comparison.expected[edit.source] in comparison.found for edit in comparison.edits)
    return entries == canon.variants.dialect or (entries < canon.variants.dialect and has_moved)
