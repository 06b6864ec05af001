"""Work shared among forked processes."""

import os
import subprocess
import sys
import time

import pytest

from consistency_lint.system.forks import LEAST_SHARE, in_parallel

ITEMS = range(1000)
SIZES = [LEAST_SHARE + at % 7 for at in ITEMS]
KILLED_PARENT = """
import os
from consistency_lint.system.forks import in_parallel

parent = os.getpid()
in_parallel(lambda _: os._exit(9) if os.getpid() == parent else bytes(10**4), range(1000), [10**6] * 1000)
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def test_results_are_in_the_order_of_the_items():
    assert in_parallel(str, ITEMS, SIZES) == [*map(str, ITEMS)]


def test_the_work_of_a_child_that_dies_is_done_again():
    parent = os.getpid()

    def work(item):
        if os.getpid() != parent:
            os._exit(1)
        time.sleep(0.1 if item < 7 else 0)  # so that a child has time to draw a ticket
        return item

    assert in_parallel(work, ITEMS, SIZES) == [*ITEMS]


def test_no_child_outlives_a_killed_parent():
    """One that did would hold the output open, and whatever ran the command would wait with it."""
    assert subprocess.run([sys.executable, "-c", KILLED_PARENT], capture_output=True, timeout=60).returncode == 9
