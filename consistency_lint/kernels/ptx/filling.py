"""The text that a program would build from its strings, as far as the file and a rule's sweep tell."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from consistency_lint.errors import CannotRun
from consistency_lint.kernels.ptx.expressions import Expressions, Operand
from consistency_lint.kernels.ptx.holes import Escape, Hole, Templates
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.strings import String
from consistency_lint.syntax.templates import Values
from consistency_lint.syntax.text import Piece, Span, Text

_LINE_ENDS = ("std::endl", "endl", "Environment.NewLine", "System.lineSeparator()", "os.linesep", "PHP_EOL")
_LONGEST_COMMENT = 400
_MARGIN = re.compile(r"\s*\.trimMargin\(\)")


class Joined(Text):
    """Texts from several places in one file, end to end."""

    def __init__(self, texts: Sequence[Text]) -> None:
        super().__init__(texts[0].file, ())
        self._texts = [text for text in texts if text.value] or [texts[0]]
        self._offsets = [0, *accumulate(len(text.value) for text in self._texts[:-1])]
        self.value = "".join(text.value for text in self._texts)

    def in_file(self, start: int, end: int) -> Span:
        """A span that runs on into another text is cut short."""
        at = bisect_right(self._offsets, start) - 1
        text, offset = self._texts[at], self._offsets[at]
        return text.in_file(start - offset, min(end - offset, len(text.value)))


class Filler:
    """Builds one text. A hole with no value stays in it as `{name}`."""

    def __init__(self, document: Document, templates: Templates, expressions: Expressions, values: Values) -> None:
        self._document, self._templates, self._expressions, self._values = document, templates, expressions, values
        self._texts: list[Text] = []
        self._holes: dict[str, None] = {}
        self.borrowed: list[Span] = []  # the constants that the text holds

    @property
    def text(self) -> Text:
        return self._texts[0] if len(self._texts) == 1 else Joined(self._texts)

    @property
    def holes(self) -> tuple[str, ...]:
        return tuple(self._holes)

    def add(self, term: String | Operand) -> None:
        if isinstance(term, String):
            self.add_text(self._without_margin(term), self._templates.holes_in(term))
        elif term.name in _LINE_ENDS:
            self._texts.append(Text(self._document.text, [("\n", *term.span)]))
        elif constant := self._borrow(hole := Hole(*term.span, term.name, is_variable=True)):
            self._add_constant(constant)
        else:
            self._texts.append(Text(self._document.text, [(self._filled(hole), *term.span)]))

    def add_text(self, text: Text, holes: Iterable[Hole | Escape], *, borrows: bool = True) -> None:
        pieces: list[Piece] = []
        value, at = text.value, 0
        for hole in holes:
            if isinstance(hole, Hole) and hole.name not in self._values and _is_in_comment(value, hole.start):
                continue
            pieces.append((value[at : hole.start], at, hole.start))
            at = hole.end
            if isinstance(hole, Escape):
                pieces.append((hole.text, hole.start, at))
            elif borrows and (constant := self._borrow(hole)):
                self._texts.append(Text(text, pieces))
                pieces = []
                self._add_constant(constant)
            else:
                pieces.append((self._filled(hole), hole.start, at))
        self._texts.append(Text(text, [*pieces, (value[at:], at, len(value))]) if at else text)

    def is_known(self, operand: Operand) -> bool:
        name = operand.name
        return name in _LINE_ENDS or name in self._values or self._expressions.constant(name) is not None

    def _borrow(self, hole: Hole) -> String | None:
        return self._expressions.borrow(hole.name) if hole.is_variable and hole.name not in self._values else None

    def _add_constant(self, constant: String) -> None:
        """It borrows no other in turn, since two may name each other."""
        self.borrowed.append(constant.span)
        self.add_text(constant.text, self._templates.holes_in(constant), borrows=False)

    def _filled(self, hole: Hole) -> str:
        if hole.name in self._values:
            value = self._values[hole.name]
            if (written := _written(value, hole.spec)) is None:
                raise CannotRun(f"cannot write {hole.name} = {value} with the format `{hole.spec}`")
            return written
        constant = self._expressions.constant(hole.name) if hole.is_variable else None
        if isinstance(constant, int) and (written := _written(constant, hole.spec)):
            return written
        self._holes[" ".join(hole.name.split())] = None
        return "{" + re.sub(r"\W+", "_", hole.name) + "}"

    def _without_margin(self, string: String) -> Text:
        """Kotlin's, which is blanked so that offsets hold."""
        text = string.text
        if not _MARGIN.match(self._document.code, string.span[1]):
            return text
        blanked = re.sub(r"(?m)^([ \t]*)\|", r"\1 ", text.value)
        return Text(text, [(blanked, 0, len(blanked))])


def _is_in_comment(value: str, at: int) -> bool:
    """A hole there changes nothing."""
    return "//" in value[max(0, at - _LONGEST_COMMENT) : at].rpartition("\n")[2]


def _written(value: int | float | str, spec: str) -> str | None:
    if isinstance(value, str):
        return value
    try:
        return None if re.search(r"\d{4}", spec) else format(value, spec)
    except (ValueError, OverflowError):
        return None
