"""A progress bar, for a terminal only, once a run has taken a second."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from consistency_lint.report.safe import plain

Item = TypeVar("Item")


def progress(items: Iterable[Item], label: str, total: int, unit: str) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, plain(label), total, leave=False, delay=1, unit=unit)
