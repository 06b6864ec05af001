"""Puts a mended text on disk, or shows it as a patch."""

import difflib
import os
import re
import shutil
import tempfile

from consistency_lint.errors import CannotRun
from consistency_lint.report.safe import plain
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
    name = shown(path)
    diff = difflib.unified_diff(_lines(before), _lines(after), f"a/{plain(name)}", f"b/{plain(name)}")
    # Tabs and CRs are kept, so that the diff applies; anything else that a terminal would obey is not.
    return "".join(re.sub(r"[^\t\r\n]+|\r(?!\n)", lambda part: plain(part[0]), line) for line in diff)


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    lines = [line + "\n" for line in whole]
    return [*lines, f"{last}\n\\ No newline at end of file\n"] if last else lines
