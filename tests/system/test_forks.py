"""Work shared among forked processes."""

import os
import subprocess
import sys

import pytest

from consistency_lint.system.forks import in_parts

ITEMS = range(1000)
KILLED_PARENT = """
import os
from consistency_lint.system.forks import in_parts

parent = os.getpid()
in_parts(lambda share: os._exit(9) if os.getpid() == parent else bytes(10**6), range(1000))
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def test_each_item_is_in_one_share():
    assert sorted(item for share in in_parts(list, ITEMS) for item in share) == [*ITEMS]


def test_the_work_of_a_child_that_dies_is_done_again():
    parent = os.getpid()
    assert in_parts(lambda share: [*share] if os.getpid() == parent else os._exit(1), ITEMS) == [[*ITEMS]]


def test_no_child_outlives_a_killed_parent():
    """One that did would hold the output open, and whatever ran the command would wait with it."""
    assert subprocess.run([sys.executable, "-c", KILLED_PARENT], capture_output=True, timeout=60).returncode == 9
