"""A finding's identity from one run to the next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256

from consistency_lint.findings import Finding


def fingerprints(findings: Sequence[Finding]) -> Iterator[str]:
    """They hold no line number, so that a finding keeps its own when the code above it moves."""
    seen: Counter[object] = Counter()
    for finding in findings:
        key = finding.code, finding.location.path, finding.symbol, finding.message
        seen[key] += 1
        yield sha256(ascii((key, seen[key])).encode()).hexdigest()
