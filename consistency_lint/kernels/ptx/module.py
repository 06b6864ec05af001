"""A PTX module's outline: its target, and where its functions stand."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from consistency_lint.findings import Identity, Location
from consistency_lint.kernels.ptx.trimming import Parts
from consistency_lint.kernels.signature import Parameter
from consistency_lint.source.document import Document
from consistency_lint.source.languages import PTX
from consistency_lint.source.text import Text

TYPE = re.compile(r"\.(pred|[usb](?:8|16|32|64|128)|b?f16(?:x2)?|f32|f64)\b")
_HEADING = re.compile(
    r"\.(?P<kind>entry|func)\b\s*+(?:\((?P<returns>[^()]*+)\)\s*+)?(?P<name>(?>[\w$%]|\$?\{[^{}\s]*\})++)"
    r"\s*+(?:\((?P<params>[^()]*+)\))?"
)
_PARAM = re.compile(r"(?P<name>(?>[\w$%]|\{[^{}\s]*\})++)\s*+(?:\[\s*(?P<length>\d{1,9})\s*\])?\s*+$")
_ALIGN = re.compile(r"\.align\s+([1-9]\d{0,3})")
_FIRST_LINE = re.compile(r"[^{;]*+\{[^}]*?\.loc\s+(\d+)\s+(\d+)")


class Heading(NamedTuple):
    """Of an entry or a function."""

    name: str
    is_entry: bool
    parameters: tuple[Parameter, ...]
    returns: tuple[Parameter, ...]
    start: int
    at: int  # the name
    end: int


class Origin(NamedTuple):
    """What a module was compiled from."""

    compiler: str  # with its version
    documents: Sequence[Document]  # the source, and the project's headers that it includes
    by_number: Mapping[int, Document]  # as `.loc` names them

    def locate(self, file: int, line: int) -> Location | None:
        document = self.by_number.get(file)
        return document.text.locate(*line_span(document, line)) if document else None


def line_span(document: Document, line: int) -> tuple[int, int]:
    """The text of a 1-based line, without its indent."""
    lines = document.text.value.split("\n")
    line = max(1, min(line, len(lines)))
    start, text = sum(len(each) + 1 for each in lines[: line - 1]), lines[line - 1].rstrip()
    return start + len(text) - len(text.lstrip()), start + len(text)


class Module:
    def __init__(self, text: Text, holes: tuple[str, ...] = (), origin: Origin | None = None) -> None:
        self.text, self.holes, self.origin = text, holes, origin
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
    def headings(self) -> list[Heading]:
        return [
            Heading(
                match["name"],
                match["kind"] == "entry",
                tuple(self._parameters(*match.span("params"))),
                tuple(self._parameters(*match.span("returns"))),
                match.start(),
                match.start("name"),
                match.end(),
            )
            for match in _HEADING.finditer(self.document.code)
        ]

    @cached_property
    def entries(self) -> dict[str, Heading]:
        return {heading.name: heading for heading in self.headings if heading.is_entry}

    def locate_entry(self, name: str) -> Location:
        """In the user's own source, if the module was compiled."""
        heading = self.entries[name]
        if self.origin:
            first = _FIRST_LINE.match(self.document.code, heading.end)
            place = self.origin.locate(int(first[1]), int(first[2])) if first else None
            return place or self.origin.documents[0].text.locate(0)
        return self.text.locate(heading.at, heading.at + len(name))

    @cached_property
    def parts(self) -> Parts:
        return Parts(self.document.code, [(each.name, each.start, each.end) for each in self.headings])

    def only(self, entry: str) -> "Module":
        """The module without the functions and tables that `entry` does not use."""
        value = self.text.value
        pieces = [(value[start:end], start, end) for start, end in self.parts.needed_by(entry)]
        return Module(Text(self.text, pieces), self.holes, self.origin)

    def _parameters(self, start: int, end: int) -> Iterator[Parameter]:
        for text in self.document.code[start:end].split(","):
            if param := _PARAM.search(text, max(0, len(text.rstrip()) - 1000)):
                kind, align = TYPE.search(text), _ALIGN.search(text)
                yield Parameter(
                    param["name"],
                    start + param.start(),
                    machine_type=kind[1] if kind else "?",
                    length=int(param["length"]) if param["length"] else None,
                    align=int(align[1]) if align and param["length"] else 1,
                )
            start += len(text) + 1
