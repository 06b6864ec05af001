"""A run that is told to stop leaves no process behind."""

import os
import select
import signal
import subprocess
import sys

import pytest

from consistency_lint.system import lifetime
from consistency_lint.system.processes import how_it_ended, run

# It and its own child hold a pipe open, which therefore ends only when both have.
WAITS = "#!/bin/sh\nexec 3>'{}'\nsleep 600 &\necho started >&3\nwait\n"
CONFIRM = "op = 'dequantize', quant = 'Q8_0', args = ['weights', 'out']"
ON_A_GPU = f"confirm = {{ {CONFIRM}, grid = ['blocks'], block = [32] }}"
RULES = {
    "a command": f"command = ['./waits']\n{ON_A_GPU}",
    "a compiler, in a thread": f"source = 'k.cu'\n{ON_A_GPU}",
    "programs, in workers": f"program = ['./waits']\nsweep = {{ v = [1, 2, 3, 4, 5] }}\nconfirm = {{ {CONFIRM} }}",
}


@pytest.mark.parametrize(
    ("rule", "number"), [*zip(RULES, (signal.SIGHUP, signal.SIGTERM, signal.SIGTERM), strict=True)]
)
def test_a_signal_ends_every_child(project, tmp_path, rule, number):
    os.mkfifo(pipe := tmp_path / "pipe")
    project.write("waits", WAITS.format(pipe)).chmod(0o755)
    project.write("k.cu", "__global__ void k(char* w, float* o) {}")
    project.config(f"[[kernel]]\nid = 'k'\nentry = 'k'\n{RULES[rule]}")
    arguments = ["confirm", "--allow-commands", "--backend", "cpu", "--compiler", "./waits"]
    assert_stopped_whole(["-m", "consistency_lint", *arguments], pipe, number)


FORKS = """
import os, sys
from consistency_lint.system import forks, lifetime, processes
parent = os.getpid()
os.sched_getaffinity = lambda _: {0, 1}
try:
    with lifetime.stopping_on_signals():
        wait = lambda _: processes.run(["sleep", "600"] if os.getpid() == parent else ["./waits"], 600)
        forks.in_parallel(wait, [0, 1], [forks.LEAST_SHARE] * 2)
except lifetime.Stopped as stop:
    sys.exit(stop.status)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="work is shared among forks only on Linux")
def test_a_signal_ends_the_children_of_a_fork(project, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    project.write("waits", WAITS.format(pipe)).chmod(0o755)
    assert_stopped_whole(["-c", FORKS], pipe, signal.SIGTERM)


def assert_stopped_whole(arguments, pipe, number):
    with subprocess.Popen(
        [sys.executable, *arguments],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as lint, open(pipe, "rb", buffering=0) as held:  # fmt: skip
        assert held.read(1) == b"s"
        lint.send_signal(number)
        assert (lint.communicate(timeout=60)[1], lint.returncode) == (b"", 128 + number)
        while (ready := select.select([held], [], [], 60)[0]) and held.read(100):
            pass
        assert ready, "a child still holds the pipe"


def test_a_child_that_macos_would_refuse_to_kill(monkeypatch):
    def refuse(group, number):
        raise PermissionError

    process = lifetime.start(["true"], None, subprocess.DEVNULL, subprocess.DEVNULL, subprocess.DEVNULL)
    monkeypatch.setattr(os, "killpg", refuse)
    lifetime.finish(process, by_force=True)
    assert process.returncode == 0


@pytest.mark.parametrize(("line", "words"), [("exit 3", "exit status 3"), ("kill -9 $$", "the signal SIGKILL")])
def test_how_a_program_ended(line, words):
    assert how_it_ended(run(["sh", "-c", line], 60).returncode) == words


def test_a_signal_with_no_name_is_given_by_number():
    assert how_it_ended(-37) == "the signal 37"
