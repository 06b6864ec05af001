"""Text that a command in the config prints."""

import shlex
from collections.abc import Sequence

from consistency_lint import limits
from consistency_lint.errors import NotAllowed, Unreadable
from consistency_lint.syntax.files import Files
from consistency_lint.syntax.text import File


class Commands:
    def __init__(self, files: Files, *, allowed: bool) -> None:
        self._files, self.allowed = files, allowed
        self._outputs: dict[str, str] = {}

    def over(self, files: Files) -> "Commands":
        """The same outputs, without running anything again, under other edits."""
        other = Commands(files, allowed=self.allowed)
        other._outputs = self._outputs
        return other

    def output(self, argv: Sequence[str], seconds: float) -> File:
        name = f"<{shlex.join(argv)}>"
        if not self.allowed:
            raise NotAllowed("its command was not run; pass --allow-commands if you trust this checkout")
        self._files.inputs.note_unrepeatable()
        if name not in self._outputs:
            self._outputs[name] = self._run(argv, seconds)
        return File(name, self._files.edits.get(name, self._outputs[name]))

    def _run(self, argv: Sequence[str], seconds: float) -> str:
        from subprocess import TimeoutExpired

        from consistency_lint.system.processes import last_words, run

        command = f"`{shlex.join(argv)}`"
        try:
            result = run(argv, seconds, cwd=self._files.root, most=limits.FILE_BYTES)
        except TimeoutExpired:
            raise Unreadable(f"{command} passed its deadline of {seconds:g} s") from None
        except OSError as error:
            raise Unreadable(f"{command} cannot be run: {error.strerror}") from None
        if len(result.stdout) > limits.FILE_BYTES:
            raise Unreadable(f"{command} prints more than the limit of {limits.FILE_BYTES >> 20} MiB")
        if result.returncode:
            raise Unreadable(f"{command} failed with {last_words(result)}")
        return result.stdout.decode("utf-8", "surrogateescape")
