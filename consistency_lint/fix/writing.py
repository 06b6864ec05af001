"""Puts a mended text on disk, or shows it as a patch."""

import os
import shutil
import tempfile

from consistency_lint.errors import CannotRun
from consistency_lint.report.patch import git_patch
from consistency_lint.source.files import encode, shown


def write(path: str, before: str, after: str) -> None:
    """The file is old or new at every moment, and keeps its mode."""
    path = os.path.realpath(path)
    with open(path, "rb") as file:
        if file.read() != encode(before):
            raise CannotRun(f"{shown(path)} changed while it was being checked, and was left as it is")
    handle, temporary = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".consistency-lint-")
    try:
        with open(handle, "wb") as new:
            new.write(encode(after))
            new.flush()
            os.fsync(handle)
        shutil.copymode(path, temporary)
        if os.name == "posix" and os.geteuid() == 0:  # as in a container: do not take the file over
            os.chown(temporary, os.stat(path).st_uid, os.stat(path).st_gid)
        os.replace(temporary, path)
    except BaseException:
        if os.path.exists(temporary):
            os.unlink(temporary)
        raise
    with open(path, "rb") as file:
        if file.read() != encode(after):
            raise CannotRun(f"{shown(path)} does not read back as it was written")


def preview(path: str, before: str, after: str) -> str:
    """What `write` would do, as a patch."""
    return git_patch(os.path.realpath(path), before, after)
