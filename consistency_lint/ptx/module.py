"""A PTX module's outline: its target and the signatures of its functions."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from consistency_lint.findings import Identity, Location
from consistency_lint.source.document import Document
from consistency_lint.source.languages import PTX
from consistency_lint.source.text import Text

TYPE = re.compile(r"\.(pred|[usb](?:8|16|32|64|128)|b?f16(?:x2)?|f32|f64)\b")
_SIGNATURE = re.compile(
    r"\.(?P<kind>entry|func)\b\s*+(?:\((?P<returns>[^()]*+)\)\s*+)?(?P<name>(?>[\w$%]|\$?\{[^{}\s]*\})++)"
    r"\s*+(?:\((?P<params>[^()]*+)\))?"
)
_PARAM = re.compile(r"(?P<name>(?>[\w$%]|\{[^{}\s]*\})++)\s*+(?:\[\s*(?P<length>\d{1,9})\s*\])?\s*+$")


class Param(NamedTuple):
    name: str
    type: str  # without the dot; empty for CUDA C
    length: int | None  # of an array, as a struct is passed
    at: int

    def __str__(self) -> str:
        return f".{self.type} {self.name}" if self.type else self.name


class Signature(NamedTuple):
    name: str
    is_entry: bool
    params: tuple[Param, ...]
    returns: tuple[Param, ...]
    start: int
    at: int  # the name
    end: int


class Module:
    def __init__(self, text: Text, holes: tuple[str, ...] = (), origin: Document | None = None) -> None:
        self.text, self.holes = text, holes
        self.origin = origin  # the CUDA C that it was compiled from
        self.document = Document(text, PTX)

    @property
    def identity(self) -> Identity:
        return Identity(self.text.file.path, self.text.in_file(self._start, self._start)[0])

    @property
    def _start(self) -> int:
        return max(0, self.document.code.find(".version"))

    @property
    def location(self) -> Location:
        return self.text.locate(self._start)

    @property
    def lines(self) -> tuple[int, int]:
        return self.text.lines(0, len(self.text.value))

    @property
    def target(self) -> str | None:
        target = re.search(r"\.target\s[^\n]*?\b(?:sm|compute)_(\d+[af]?)\b", self.document.code)
        return f"sm_{target[1]}" if target else None

    @property
    def has_header(self) -> bool:
        return self.document.code.lstrip().startswith(".version")

    @property
    def is_complete(self) -> bool:
        """A whole module, as opposed to one piece of a module that the program puts together."""
        code = self.document.code.strip("\0 \t\r\n")
        balanced = code.count("{") == code.count("}") and code.endswith(("}", ";"))
        return self.has_header and ".target" in code and bool(self.entries) and balanced

    @cached_property
    def signatures(self) -> list[Signature]:
        return [
            Signature(
                match["name"],
                match["kind"] == "entry",
                tuple(self._params(*match.span("params"))),
                tuple(self._params(*match.span("returns"))),
                match.start(),
                match.start("name"),
                match.end(),
            )
            for match in _SIGNATURE.finditer(self.document.code)
        ]

    @property
    def entries(self) -> dict[str, Signature]:
        return {signature.name: signature for signature in self.signatures if signature.is_entry}

    def locate_entry(self, name: str) -> Location:
        at = self.entries[name].at
        return self.text.locate(at, at + len(name))

    def _params(self, start: int, end: int) -> Iterator[Param]:
        for text in self.document.code[start:end].split(","):
            if param := _PARAM.search(text, max(0, len(text.rstrip()) - 1000)):
                kind = TYPE.search(text)
                length = int(param["length"]) if param["length"] else None
                yield Param(param["name"], kind[1] if kind else "?", length, start + param.start())
            start += len(text) + 1
