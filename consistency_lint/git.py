"""Asks git what it ignores. Only git knows the index, a worktree's excludes and the user's own."""

import os

_SECONDS = 120
_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
# A checkout's own settings could name programs for git to run: a monitor, hooks, or a transport that fetches objects.
_NO_PROGRAMS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", "--no-pager", "--no-optional-locks")
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# Git sets these for a hook, and they hold only in the folder where the hook starts.
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")


def ignored_in(folder: str) -> list[str] | None:
    """Names below a folder of a checkout; those of folders end in `/`. None if git is absent, or will not say."""
    import subprocess

    environment = {name: value for name, value in os.environ.items() if name not in _SET_FOR_HOOKS} | _NO_FETCHING
    # A relative folder on PATH would let the checkout supply git itself.
    name = "git.exe" if os.name == "nt" else "git"
    places = (os.path.join(each, name) for each in os.get_exec_path() if os.path.isabs(each))
    if not (program := next(filter(os.path.isfile, places), None)):
        return None
    command = [program, "-C", folder, *_NO_PROGRAMS, *_LIST_IGNORED]
    try:
        result = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if result.returncode else os.fsdecode(result.stdout).split("\0")[:-1]
