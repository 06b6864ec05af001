"""Keeps what each file yields until that file changes, so that an edit costs one file."""

import io
import marshal
import os
import pickle
from functools import cached_property
from typing import Any

from consistency_lint.checks.reading import Contents
from consistency_lint.errors import CannotRun
from consistency_lint.project import Project
from consistency_lint.syntax.files import Files
from consistency_lint.syntax.text import File
from consistency_lint.system.inputs import Stamp, stamp

Packed = dict[str, bytes]  # by the kind of thing; most files yield none


class _FileOnDisk(File):
    """Its text is large and seldom needed, so it is not kept, but read again if a finding quotes it."""

    def __init__(self, path: str, files: Files, name: str) -> None:
        self.path, self._files, self._name = path, files, name
        self.key = self.on_disk = files.path(name)

    @cached_property
    def value(self) -> str:  # type: ignore[override]
        text = File(self.path, self._files.text(self._name)).value
        if self.key not in self._files.edits and stamp(self.key) != self._files.inputs.stamps[self.key]:
            raise CannotRun(f"{self.path} changed while it was being checked")
        return text


def packed(contents: Contents, file: File) -> Packed:
    return {kind: _pickled(things, file) for kind, things in contents._asdict().items() if things}


def _pickled(things: object, file: File) -> bytes:
    class Packer(pickle.Pickler):
        def reducer_override(self, value: object) -> Any:
            return (_FileOnDisk, (file.path,)) if value is file else NotImplemented

    data = io.BytesIO()
    Packer(data, pickle.HIGHEST_PROTOCOL).dump(things)
    return data.getvalue()


def unpacked(data: bytes, files: Files, name: str) -> list[Any]:
    class Unpacker(pickle.Unpickler):
        def find_class(self, module: str, wanted: str) -> Any:
            found = super().find_class(module, wanted)
            return (lambda path: _FileOnDisk(path, files, name)) if found is _FileOnDisk else found

    return list(Unpacker(io.BytesIO(data)).load())


class FileCache:
    """One project's entry in the store. It holds for as long as its basis does: this program, and the packs."""

    def __init__(self, project: Project) -> None:
        self._store, self._inputs, config = project.store, project.files.inputs, project.config
        self._edited = project.files.edits.keys()
        self._key = ascii(("files", os.getcwd(), project.files.root, config.packs, config.languages))
        self.basis: dict[str, Stamp] = {}
        self._files: dict[str, tuple[Stamp, bool, Packed]] = {}  # with its stamp, and whether its tests were read
        self._kept: dict[str, tuple[Stamp, bool, Packed]] = {}
        if data := self._store.get(self._key):
            basis, files = marshal.loads(data)
            if self._inputs.still_hold(basis, {}):
                self.basis, self._files = basis, files

    def get(self, path: str, *, with_tests: bool) -> Packed | None:
        entry = self._files.get(path)
        if not entry or entry[:2] != (self._inputs.note(path), with_tests):
            return None
        self._kept[path] = entry
        return None if path in self._edited else entry[2]

    def put(self, path: str, data: Packed, *, with_tests: bool) -> None:
        if path not in self._edited and self._inputs.is_settled(self._inputs.note(path)):
            self._kept[path] = self._inputs.note(path), with_tests, data

    def save(self) -> None:
        """Files that this run did not ask for are forgotten."""
        if self._kept != self._files and all(map(self._inputs.is_settled, self.basis.values())):
            self._store.put(self._key, marshal.dumps((self.basis, self._kept)))
