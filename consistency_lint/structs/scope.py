"""Finds what a name stands for: in a struct's own file, in what that imports, or in the project's only such struct."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from consistency_lint.errors import Unreadable
from consistency_lint.structs import imports
from consistency_lint.structs.excerpts import blanked, without_small_blocks
from consistency_lint.structs.find import placed_structs
from consistency_lint.structs.meanings import Meaning, meanings_in, packs_in
from consistency_lint.structs.model import NAME_FIRST, Dialect, Shape, Struct
from consistency_lint.syntax.files import Files
from consistency_lint.system.paths import shown

MOST_IMPORTS = 64  # files that are searched for one name


class Found(NamedTuple):
    meaning: Meaning | Struct
    scope: Scope  # where the names in it are looked up


class Scopes:
    """The project's structs and files. A file is read again only when a name must be looked up in it."""

    def __init__(self, files: Files, structs: Sequence[Struct]) -> None:
        self.files = files
        self._here = os.getcwd()
        self.by_name: dict[str, list[Struct]] = {}
        for struct in structs:
            self.by_name.setdefault(struct.name, []).append(struct)
        self._scopes: dict[tuple[str, Dialect, str], Scope] = {}
        self._texts: dict[str, str | None] = {}

    def of(self, struct: Struct) -> Scope:
        return self.at(os.path.normpath(os.path.join(self._here, struct.identity.path)), struct.dialect, struct.source)

    def at(self, path: str, dialect: Dialect, source: str = "") -> Scope:
        key = path, dialect, source
        if key not in self._scopes:
            self._scopes[key] = Scope(self, *key)
        return self._scopes[key]

    def beside(self, folder: str) -> list[str]:
        """The paths in a folder of the project."""
        if not self._is_inside(os.path.join(folder, "")):
            return []
        self.files.inputs.note(folder)
        try:
            return [entry.path for entry in os.scandir(folder)]
        except OSError:
            return []

    def _is_inside(self, path: str) -> bool:
        return path.startswith(os.path.join(self.files.root, "")) or path in self.files.named

    def text(self, path: str) -> str | None:
        """None for a file that cannot be read, or that is outside the project."""
        if path not in self._texts:
            self._texts[path] = None
            if self._is_inside(path):
                self.files.inputs.note(path)  # the result changes if it appears
                try:
                    self._texts[path] = self.files.text(path) if os.path.isfile(path) else None
                except Unreadable:
                    return None
        return self._texts[path]


class Scope:
    def __init__(self, scopes: Scopes, path: str, dialect: Dialect, source: str) -> None:
        self.scopes, self.path, self.dialect, self.source = scopes, path, dialect, source
        self.shapes: dict[tuple[str, str], Shape] = {}  # the types that were laid out here, by name and packing
        self.constants: dict[str, str] = {}  # spelled out in numbers
        self._found: dict[str, list[Found]] = {}
        self._own: dict[str, list[Meaning | Struct]] = {}

    @cached_property
    def text(self) -> str:
        return without_small_blocks(self.source or self.scopes.text(self.path) or "")

    @cached_property
    def _packs(self) -> list[tuple[int, int | None]]:
        return packs_in(self.text)

    def pack_at(self, struct: Struct) -> int | None:
        """The `#pragma pack` in force at one of this file's structs."""
        if not self._packs:
            return 0
        start = blanked(self.text).find(struct.text) if self.source else struct.offset
        return [0, *(pack for at, pack in self._packs if at < start)][-1]

    def look_up(self, name: str) -> list[Found]:
        """Several, where the preprocessor or a namespace chooses among them."""
        if name not in self._found:
            self._found[name] = []  # ends a cycle of imports
            self._found[name] = self._search(name) or self._only_struct(name)
        return self._found[name]

    def _search(self, name: str) -> list[Found]:
        if self.dialect is Dialect.RUST:
            return self._in_rust(name)
        if self.dialect is Dialect.ZIG:
            return self._in_zig(name)
        # An include is pasted in, so the names in what it defines are still looked up from here.
        last = name.rpartition("::")[2]
        meanings = next(filter(None, (scope.own(last) for scope in self.with_includes())), [])
        return [Found(meaning, self) for meaning in meanings]

    def own(self, name: str) -> list[Meaning | Struct]:
        if name not in self._own:
            meanings = meanings_in(self.text, name, self.dialect)
            others: list[Meaning | Struct] = [each for each in meanings if each.kind != "record"]
            records = self._structs(name, is_certain=len(others) < len(meanings))
            self._own[name] = [*others, *records] or [*meanings]
        return self._own[name]

    def _structs(self, name: str, *, is_certain: bool) -> list[Struct]:
        known = [each for each in self.scopes.by_name.get(name, ()) if each.identity.path == shown(self.path)]
        if known := [each for each in known if each.source == self.source]:
            return known
        return [each for each in self._every_struct if each.name == name] if is_certain else []

    @cached_property
    def _every_struct(self) -> list[Struct]:
        found = placed_structs(self.scopes.files.open(self.path), every=True)
        return [placed.struct for placed in found if placed.struct.source == self.source]

    def with_includes(self) -> Iterator[Scope]:
        """This file first, and then the nearest of what it includes."""
        scopes = [self]
        for scope in scopes:
            yield scope
            scopes += [each for each in scope._included if each not in scopes][: MOST_IMPORTS - len(scopes)]

    @cached_property
    def _included(self) -> list[Scope]:
        root = self.scopes.files.root
        choices = (imports.include_paths(name, self.path, root) for name in dict.fromkeys(imports.includes(self.text)))
        return [scope for paths in choices if (scope := self._first(paths))]

    def _first(self, paths: Iterator[str]) -> Scope | None:
        return next((self.scopes.at(path, self.dialect) for path in paths if self.scopes.text(path)), None)

    @cached_property
    def uses(self) -> dict[str, list[str]]:
        return imports.rust_uses(self.text)

    def full_paths(self, name: str) -> list[str]:
        """What a Rust path may be with its first part spelled out: `glam::Vec3` for `Vec3`."""
        first, separator, rest = name.partition("::")
        if first in self.uses:
            return [path + separator + rest for path in self.uses[first]]
        return [name] if separator else [f"{module}::{name}" for module in self.uses.get("*", ())]

    def _in_rust(self, name: str) -> list[Found]:
        name = name.removeprefix("Self::").removeprefix("self::")
        if own := self.own(name) if "::" not in name else []:
            return [Found(meaning, self) for meaning in own]
        for path in self.full_paths(name):
            module, _, last = path.rpartition("::")
            scope = self._first(iter(imports.rust_module_paths(module, self.path, self.scopes.files.root)))
            if found := scope.look_up(last) if scope else []:
                return found
        return []

    def _in_zig(self, name: str) -> list[Found]:
        if imported := re.fullmatch(r'@import\("([^"]+)"\)\.(.+)', name):
            scope = self._first(iter([os.path.normpath(os.path.join(os.path.dirname(self.path), imported[1]))]))
            return scope.look_up(imported[2]) if scope else []
        first, _, rest = name.partition(".")
        own = self.own(first)
        if not rest:
            return [Found(meaning, self) for meaning in own]
        modules = [each.text for each in own if isinstance(each, Meaning) and each.text.startswith("@import(")]
        return [Found(Meaning("definition", f"{module}.{rest}"), self) for module in modules]

    def _only_struct(self, name: str) -> list[Found]:
        """For a header on the build's include path, a crate of the workspace, or shaders that are joined."""
        if self.dialect is Dialect.ZIG or name.startswith("std::"):
            return []
        family = (self.dialect,) if self.dialect in NAME_FIRST else (self.dialect, Dialect.C)
        structs = [each for each in self.scopes.by_name.get(name.rpartition("::")[2], ()) if each.dialect in family]
        if len({"".join(each.text.split()) for each in structs}) != 1:
            return []
        return [Found(structs[0], self.scopes.of(structs[0]) if self.dialect in NAME_FIRST else self._as(structs[0]))]

    def _as(self, struct: Struct) -> Scope:
        return self.scopes.at(os.path.abspath(struct.identity.path), self.dialect, struct.source)
