"""The PTX in a host language's strings: which strings make a module, and which are only a piece of one."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from consistency_lint.kernels.ptx.expressions import Expressions, Operand
from consistency_lint.kernels.ptx.filling import Filler
from consistency_lint.kernels.ptx.holes import Templates, holes_in_file
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.source.document import Document
from consistency_lint.source.strings import String, strings_around
from consistency_lint.source.templates import Values
from consistency_lint.source.text import Span, Text

_VERSION = re.compile(r"\.version[ \t]")
_NAME_OF_A_PIECE = re.compile(r"(?i)head|pr[eo](?:fix|amble|lude|log)|start|begin|open|part|piece|frag|chunk|base|top")
_JOINING = re.compile(r"(?i)\+|<<|~|\.\.|\s\.=?\s|cat|append|push|add|join|write|print|format|replace|extend")
_RECEIVER = re.compile(r"(\w+)\s*(?:\+=|<<|\.\w+\()|!\(\s*(?:&mut )?(\w+),")
_CALL = re.compile(r"(?i)\b(?:write|append|push|add)\w*(?=!?\()")
_GLUED_HEADER = re.compile(r"\.version [\d.]+\.target")
_NEARBY = 200  # characters


def module_of_file(document: Document, values: Values) -> Module:
    filler = Filler(document, Templates(document), Expressions(document), values)
    filler.add_text(document.text, holes_in_file(document))
    return Module(filler.text, filler.holes)


class Embedded:
    def __init__(self, document: Document, values: Values) -> None:
        self._document, self._values = document, values
        self._templates, self._expressions = Templates(document), Expressions(document)
        self._used: set[Span] = set()  # the strings that some text already holds
        self._borrowed: set[Span] = set()  # the constants that a whole module holds

    def modules(self, entries: Sequence[int]) -> list[tuple[int, Module]]:
        """Each text that declares an entry, by its offset. `entries` are where the file says `.entry`."""
        versions = [match.start() for match in _VERSION.finditer(self._document.text.value)]
        around = strings_around(self._document, sorted([*entries, *versions]))
        strings = [item for string in around for item in self._items(string)]
        headed = [string for string in strings if _VERSION.search(string.text.value)]
        # Each step leaves out the strings that an earlier one took.
        found = [self._module(string) for string in headed if string.span not in self._used]
        found += [self._module(use) for string in headed for use in self._joined_uses(string)]
        found += [self._module(string) for string in strings if string.span not in self._used]
        return [
            (module.span[0], module)
            for module in sorted(found, key=lambda module: module.span)
            if module.has_entry and (module.is_complete or module.span not in self._borrowed)
        ]

    def _items(self, string: String) -> list[String]:
        """A list of strings is read as the lines of one text, unless an item is a module by itself."""
        document, (start, end) = self._document, string.span
        if "," not in document.code[start:end]:
            return [string]
        if document.rust and document.rust.macro_around(start) == "concat":
            return [string]
        literals = document.strings[bisect_left(document.strings, (start,)) : bisect_left(document.strings, (end,))]
        gaps = [(left[1], right[0]) for left, right in pairwise(literals) if "," in document.code[left[1] : right[0]]]
        spans = zip([start, *(gap[1] for gap in gaps)], [*(gap[0] for gap in gaps), end], strict=True)
        whole = [span for span in spans if _holds_a_module(document.text.value[slice(*span)])]
        return [_part_of(string, span) for span in whole] or [string]

    def _joined_uses(self, string: String) -> Iterator[Operand]:
        """Where a constant that is the start of a module is joined to the rest."""
        if _holds_a_module(string.text.value) or not (name := self._expressions.name_of(string)):
            return
        for at in self._expressions.uses(name) if self._expressions.constant(name) else ():
            operand = self._expressions.operand_at(at)
            is_a_use = operand and operand.name == name and not self._defines(at, string.span)
            if operand and is_a_use and any(self._expressions.after(operand)):
                yield operand

    def _module(self, first: String | Operand) -> Module:
        filler = Filler(self._document, self._templates, self._expressions, self._values)
        terms = [first, *self._expressions.after(first)]
        goes_on = False
        while len(terms) > 1 and isinstance(terms[-1], Operand) and not filler.is_known(terms[-1]):
            terms.pop()
            goes_on = True
        for term in terms:
            filler.add(term)
        module = Module(filler.text, filler.holes, span=(first.span[0], terms[-1].span[1]))
        strings = [term for term in terms if isinstance(term, String)]
        lacks_a_target = module.has_header and ".target" not in module.document.code and not module.holes
        if any(map(self._is_doubtful, strings)):
            module.is_piece = True
        elif lacks_a_target or not module.seems_whole:
            module.is_piece = goes_on or len(terms) > 1 or bool(module.holes) or not self._stands_alone(first, module)
        self._used.update(string.span for string in strings)
        if module.is_complete:
            self._borrowed.update(filler.borrowed)
        return module

    def _is_doubtful(self, string: String) -> bool:
        """Whether statements that seem to build one text may build several, or part it in ways that cannot be seen."""
        code = " ".join(self._document.code[slice(*string.span)].split('"')[::2])  # what stands between the literals
        receivers = {left or right for left, right in _RECEIVER.findall(code)}
        line_ends = {bool(re.search(r"(?i)ln|line", call)) for call in _CALL.findall(code)}
        is_glued = bool(receivers or line_ends) and _GLUED_HEADER.search(string.text.value)
        return len(receivers) > 1 or len(line_ends) > 1 or bool(is_glued)

    def _stands_alone(self, string: String | Operand, module: Module) -> bool:
        """Whether nothing in the file suggests that the program adds to a text that is no whole module."""
        if not isinstance(string, String) or not module.has_header or not module.has_entry:
            return False
        if "{" not in module.document.code:  # such as what a test expects a module to start with
            return False
        name = self._expressions.name_of(string)
        if not name or _NAME_OF_A_PIECE.search(name) or self._is_joined(name, string.span):
            return False
        return all(string.span[0] <= at < string.span[1] for at in self._closing_strings)

    def _is_joined(self, name: str, own: Span) -> bool:
        value = self._document.text.value
        for use in re.finditer(rf"\b{name}\b", value):
            start, end = use.span()
            if own[0] <= start < own[1] or self._defines(start, own) or self._document.in_comment(start):
                continue
            before = value[max(0, start - _NEARBY) : start].rpartition("\n")[2]
            after = value[end : end + _NEARBY].partition("\n")[0]
            is_in_a_hole = self._document.island_at(start) and before.endswith(("{", "$", "("))
            is_an_item = not before.strip() and after.strip() in ("", ",")
            if is_in_a_hole or is_an_item or _JOINING.search(f"{before} {after}"):
                return True
        return False

    def _defines(self, at: int, string: Span) -> bool:
        """Whether the name at `at` is the one that is set to the string."""
        return 0 < string[0] - at < _NEARBY and self._document.code.count("\n", at, string[0]) <= 1

    @cached_property
    def _closing_strings(self) -> list[int]:
        """Those with a `}` to spare, which could end another."""
        document, value = self._document, self._document.text.value
        return [
            start
            for start, end in document.strings
            if value.count("}", start, end) > value.count("{", start, end) and not document.in_test(start)
        ]


def _holds_a_module(text: str) -> bool:
    return bool(_VERSION.search(text)) and ".entry" in text and 0 < text.count("{") <= text.count("}")


def _part_of(string: String, span: Span) -> String:
    """What the literals in a span of the document give to the string."""
    text = string.text
    start, end = (
        bisect_left(range(len(text.value)), at, key=lambda each: text.in_parent(each, each)[0]) for at in span
    )
    return String(Text(text, [(text.value[start:end], start, end)]), span, string.formats)
