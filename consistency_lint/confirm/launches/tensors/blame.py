"""Whether wrong weights are a fault, or a layout that no format here describes."""

from collections.abc import Iterator, Sequence

from consistency_lint.confirm.launches import words
from consistency_lint.confirm.launches.blame import ANOTHER_LAYOUT, UNSURE, as_warning, is_miscounted, is_unwritten
from consistency_lint.confirm.launches.claims import Claim
from consistency_lint.confirm.launches.guesses import Table
from consistency_lint.confirm.launches.tensors.search import Tried
from consistency_lint.findings import Finding

_ANOTHER_GROUP = "from another group"  # in a message: that explains every weight, and no layout would
_NOT_NAMED = "its name does not say that this format is meant"


def is_plain(name: str, confirm: Table) -> bool:
    return not words.does_more_than(name, confirm) and not words.has_own_layout(name)


def is_worth_saying(claim: Claim, tried: Tried) -> bool:
    """The less its names claim, the nearer to the format its results must come."""
    if claim.is_firm:
        return tried.guess.is_supported or tried.has_codes
    if claim.formats and tried.guess.is_supported:
        return tried.has_codes or tried.is_partly_right or len(tried.in_place) > 1
    return tried.has_codes and tried.is_partly_right


def blamed(claim: Claim, tried: Tried, findings: Sequence[Finding], *, has_block: bool) -> Iterator[Finding]:
    """Those of a launch that was wrong in its trial, each as an error or a warning, if it stands at all.

    A fault is an error only if the codes lie where the format has them. So must the other tensors, unless one is named
    as misread and many weights are right all the same.
    """
    for finding in findings:
        if finding.code == "ptx-params" or is_unwritten(finding):
            continue
        is_diagnosed = bool(finding.block_field) and (tried.is_partly_right or _ANOTHER_GROUP in finding.message)
        is_a_fault = tried.has_codes and (is_diagnosed or (tried.has_all and (claim.is_firm or tried.is_partly_right)))
        if not tried.guess.is_supported or (not has_block and is_miscounted(finding)):
            yield as_warning(finding, UNSURE)
        elif finding.code != "decode-mismatch" or finding.reason or not is_a_fault:
            yield as_warning(finding, ANOTHER_LAYOUT)
        else:
            yield finding if claim.formats else as_warning(finding, _NOT_NAMED)
