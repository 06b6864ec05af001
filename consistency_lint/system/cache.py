"""Replays the last `check` when nothing that it read has changed.

This runs before anything heavy is imported, so it uses only modules that are built into Python.
"""

import marshal
import os

from consistency_lint.system.git import ignored_in
from consistency_lint.system.inputs import Inputs, settings
from consistency_lint.system.store import open_store


class Result:
    def __init__(self, status: int, output: str, errors: str = "") -> None:
        self.status, self.output, self.errors = status, output, errors


class Cache:
    def __init__(self, argv: list[str], colour: bool) -> None:
        self._key = ascii((os.getcwd(), argv, colour, settings()))
        self._store = open_store(argv[1:])

    def replay(self) -> Result | None:
        if (data := self._store.get(self._key)) is None:
            return None
        stamps, present, ignored, result = marshal.loads(data)
        if not Inputs().still_hold(stamps, present):
            return None
        # What git ignores rests on files that only git can find, so it is asked again.
        return Result(*result) if all(ignored_in(folder) == old for folder, old in ignored.items()) else None

    def store(self, result: Result, inputs: Inputs) -> None:
        if not self._store.is_on or not inputs.repeatable:
            return
        inputs.note_program()
        if all(map(inputs.is_settled, inputs.stamps.values())):
            kept = inputs.stamps, inputs.present, inputs.ignored, (result.status, result.output, result.errors)
            self._store.put(self._key, marshal.dumps(kept))
