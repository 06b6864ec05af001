"""Finds the tables in a project that are copies of each other."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from consistency_lint.tables.match import policy
from consistency_lint.tables.match.changes import changes_of
from consistency_lint.tables.match.compare import Comparison, Leeway
from consistency_lint.tables.match.differences import count_irregular, is_digit_slip, kind_of, slips_in
from consistency_lint.tables.match.names import Claim
from consistency_lint.tables.match.originals import Originals, have_one_name
from consistency_lint.tables.match.origins import is_compiled, is_generated
from consistency_lint.tables.match.outcome import Match
from consistency_lint.tables.match.policy import Difference, PairEvidence, Verdict
from consistency_lint.tables.match.relate import best
from consistency_lint.tables.model import Table

_FAMILY = Verdict(None, "they are a family of variants")


def pairs_among(tables: Sequence[Table]) -> list[Match]:
    """Each table that is a copy, right or not, of an earlier one."""
    namesakes = Counter((table.identity.path, table.name) for table in tables)
    matches = list(_copies([each for each in tables if namesakes[each.identity.path, each.name] <= policy.RECORDS]))
    variants = {(match.comparison.canon, match.comparison.table.values) for match in matches if match.edits}
    of_one_table = Counter(canon for canon, _ in variants)
    in_one_file = Counter(_file_of(match) for match in matches if match.edits)

    of_one_name = Counter(name for name, _ in {(table.name, table.values) for table in tables if table.name})

    def is_in_family(match: Match) -> bool:
        sizes = [of_one_table[match.comparison.canon], in_one_file[_file_of(match)] if _file_of(match) else 0]
        if match.verdict is policy.NAMESAKES:  # only the name speaks for these, so it must be a rare one
            sizes.append(of_one_name[match.comparison.table.name])
        return match.is_fault and max(sizes) > policy.FAMILY

    return [match._replace(verdict=_FAMILY) if is_in_family(match) else match for match in matches]


def _file_of(match: Match) -> str | None:
    """The file that holds both sides, if one does."""
    table, other = match.comparison.table, match.comparison.canon.table
    return table.identity.path if other and other.identity.path == table.identity.path else None


def _copies(tables: Sequence[Table]) -> Iterator[Match]:
    """Each table is looked up among the earlier ones that were not copies themselves."""
    originals = Originals()
    for table in tables:
        # Even as 32-bit words of bytes, a shorter one could not have enough values in common.
        if table.problems or table.arms or len(table.values) * 4 < policy.PAIR_VALUES or is_compiled(table):
            continue
        comparison = best(table, originals.guesses(table), Leeway())
        match = _judge(comparison) if comparison else None
        if match:
            yield match
        if (not match or (not match.is_fault and match.edits)) and len(set(table.values)) >= policy.PAIR_VALUES:
            originals.add(table)


def _judge(comparison: Comparison) -> Match | None:
    table, other = comparison.table, comparison.canon.table
    assert other
    has_same_name = have_one_name(table, other)
    has_other_ends = comparison.lacking or comparison.excess
    if len(comparison.edits) > len(comparison.expected) * policy.PAIR_SHARE:
        return None
    if has_other_ends and (comparison.edits or not has_same_name):
        return None
    if len(set(comparison.agreeing)) < policy.PAIR_VALUES:
        return None
    if comparison.is_exact:
        return Match(comparison, policy.AGREES)
    edits = comparison.edits + comparison.missing + comparison.extra
    changes = changes_of(comparison, edits)
    is_bytes = max(table.values) < 256 and max(other.values) < 256 and min(table.values) >= -128
    evidence = PairEvidence(
        has_same_name=has_same_name,
        difference=Difference.CUT_OFF if has_other_ends else kind_of(comparison, changes, edits, Claim.NONE),
        slips=slips_in(comparison, changes, edits),
        is_at_an_end={change.entry for change in changes} <= {0, len(comparison.canon.values) - 1},
        is_digit_slips=len(changes) <= len(comparison.entries) * policy.SLIP_SHARE and all(map(is_digit_slip, changes)),
        irregular_values=count_irregular(comparison.agreeing),
        is_generated=is_generated(table) or is_generated(other),
        bytes=len(table.values) if is_bytes else 0,
        is_in_other_arm=_are_in_other_arms(table, other),
        is_numbered=_are_numbered(table.name, other.name) or _are_numbered(*map(_file_name, (table, other))),
        is_beside=table.identity.path == other.identity.path and table.document.language is other.document.language,
    )
    verdict = policy.judge_pair(evidence)
    return Match(comparison, verdict, edits) if verdict else None


def _file_name(table: Table) -> str:
    return os.path.basename(table.identity.path)


def _are_numbered(one: str, other: str) -> bool:
    return one != other and re.sub(r"\d+", "0", one) == re.sub(r"\d+", "0", other)


def _are_in_other_arms(table: Table, other: Table) -> bool:
    """Also true of two blocks that each have an `#if` of their own, as `#ifdef A` and `#ifdef B` do."""
    if table.document.text is not other.document.text:
        return False
    arms = [arm for conditional in table.document.conditionals.values() for arm in conditional.arms]
    ours, theirs = ({arm for arm in arms if arm[0] <= each.span[0] < arm[1]} for each in (table, other))
    return bool(ours - theirs and theirs - ours)
