"""Where a name is given its value, in any language."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from consistency_lint.source.rust import span
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import GO, LUA, PHP, PYTHON, RUBY, D
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.text import Span

_DIMENSIONS = r"(?>\s*+\[[^\[\];\n]{0,80}+\])"
_ATTRIBUTE_NAME = r"__\w++|PROGMEM|alignas|(?=[A-Z_])[A-Z_]*?(?:ALIGN|ATTR|SECTION|UNUSED)\w*+"
_BRACKETED_ATTRIBUTE = r"\[\[[A-Za-z_][^\];]*\]\]"
_ATTRIBUTE = rf"\s*+(?:(?:{_ATTRIBUTE_NAME})(?:\s*\([^=;\n]*\))?|{_BRACKETED_ATTRIBUTE}|<const>)"
_ANNOTATION = r":(?>[^=;(){}\[\]\n,<]|<[^=;\n]*>|\[(?:[^\[\]=\n]|\[[^=\n]*?\])*\]|\([^=;()\n]*\)){1,200}+"
_NUMBER_NEXT = r"(?=\s*+[-+]?\.?\d)"
_FIRST_ENTRY = r'(?:[-+]?\.?\d|[\w:]++\(-?\d\w*+\)\s*+,|[LuU]?" *+"\s*+[,}])'
_TAILS = (
    rf"(?>{_DIMENSIONS}|{_ATTRIBUTE})*+\s*+(?P<type>{_ANNOTATION})?(?::=|=>(?=\s*(?:\[|new\b|array\(|const\b|<))|=(?![=>]))",
    rf"[ \t]++{_DIMENSIONS}++[\w.]++\s*+=",  # Go: var name [4]int =
    rf"(?P<braces>){_DIMENSIONS}*+\s*+(?=\{{(?:[\s{{]*+{_FIRST_ENTRY}|\}};))",  # C++: name{1, 2}
    r"\s*+:(?=\s*+(?:&?\[|vec!|new\b|const\b))(?![^=\n]{0,200}\]\s*=)",  # a key or field
    rf"\s*+,\s*+(?P<size>\w++)\s*+\){_NUMBER_NEXT}",  # BEGIN(type, name, size) 1, 2
    rf"\s*+\){_DIMENSIONS}++\s*+=",  # ALIGNED(16, type, name)[4] =
)
_TAIL = lazy(rf"(?!\s*+[-+*/;.(\]}}&|>])(?:{'|'.join(_TAILS)})")  # most names are seen at once to have none
_NAME = lazy(r"(?<![\w$])[A-Za-z_$][\w$]*+")
_KEY = lazy(r'" *+"\s*+(?::|=>|\]\s*+=(?=\s*+\{))|(?<=define\()" *+"\s*+,')
_QUALIFIERS = r"(?>\w++(?:<[\w, ]*+>)?::)*+"  # `Class::` before a member's name
_AFTER_TYPE = lazy(rf"[\w*&>)](?<!new)(?<!return)(?<!stackalloc)[\s*&]++{_QUALIFIERS}$")
_OTHER_TARGETS = lazy(r"(?:\n|^)[ \t]*+(?:local )?(?>[\w.@]++, *+)++$")
_KEYWORDS = frozenset(("return", "else", "new", "do", "case", "default", "const"))
_CONSTANT = lazy(r"\b(?:const\w*|__constant\w*|final|immutable|readonly|define|val)\b")
_VARIABLE = lazy(r"\b(?:mut|var)\b")
# Attributes, whose brackets are no dimensions and whose words are no types.
_ATTRIBUTES = lazy(rf"{_BRACKETED_ATTRIBUTE}|#\[[^\]]*\]|\b(?:alignas|_Alignas|__attribute__)\s*\(.*?\)+")
_BRACKETS = r"\((?:[^()]|\([^()]*\))*\)"
_LINE_GOES_ON = r"(?<=[-+*/|&<\\])\r?\n|\n(?=\s*[-+*/|&^<>?.])"
_STATEMENT = lazy(rf"(?>[^;,(){{}}\[\]\n]|{_BRACKETS}|{_LINE_GOES_ON}){{0,2000}}+")
_CHANGING_METHOD = (
    r"append|extend|insert|pop|remove|reverse|sort|update|push|shift|unshift|splice|fill|set|concat|\w++!"
)
_CHANGE = rf"(?:\.(?:{_CHANGING_METHOD})(?:\(|(?<=!))|(?:\[[^\n=]*\])? *(?:[-+*/|&^.]|<<|>>)=| <<|\[[^\n=]*\] *=(?!=))"
_GO_CONSTANTS = lazy(r"const \(\s*+(\w++)[\w \t]*+= iota[ \t\r]*+((?>\n\s*+\w++[ \t\r]*+(?=\n))*+)")
_ENUM = lazy(r"enum\b(?:\s+class)?\s*(\w*)[\w\s:]*\{([^{}]*)\}")


class Declaration(NamedTuple):
    name: str
    at: int  # the name
    value: int  # where its value starts
    before: str  # the rest of the head, which holds the type and the length
    after: str
    size: str | None = None  # the length that an opening macro gives
    is_manifest: bool = False  # D's `enum`, or Lua's `<const>`

    @property
    def head(self) -> str:
        return f"{self.before} {self.after}"

    @property
    def is_constant(self) -> bool:
        """By a keyword, or by a name in capitals."""
        is_marked = self.is_manifest or _CONSTANT.search(self.before) or self.name.isupper()
        return bool(is_marked) and not _VARIABLE.search(self.before)


class Enumerator(NamedTuple):
    base: Span | None  # the last value written at or before it
    steps: int


def scalar_span(document: Document, start: int) -> Span:
    """The expression that starts at or after `start` and runs to the end of its statement."""
    ahead = document.code[start : start + 200]
    start += len(ahead) - len(ahead.lstrip())
    statement = _STATEMENT.match(document.code, start)
    return start, start + len(statement[0].rstrip() if statement else "")


def later_change(document: Document, declaration: Declaration) -> Span | None:
    """A statement at the top level of a script that changes what a name holds."""
    if not document.language.is_script:
        return None
    statement = re.compile(rf"\n\$?{re.escape(declaration.name)}{_CHANGE}").search(document.code, declaration.value)
    return (statement.start() + 1, statement.end()) if statement else None


def _before(document: Document, name: int) -> str:
    """What stands before a name in its declaration. In C, the type may have the line above to itself."""
    lines = document.code[max(0, name - 200) : name].split("\n")
    on_line_above = document.language.is_c and len(lines) > 1 and not lines[-1].strip() and "#" not in lines[-2]
    text = " ".join(lines[-2:]) if on_line_above else lines[-1]
    before = re.split(r"[;{}=]", text)[-1]
    return _ATTRIBUTES.sub(lambda attribute: " " * len(attribute[0]), before)


def _at(document: Document, start: int, end: int) -> Declaration | None:
    code = document.code
    name = code[start:end]
    if code[max(0, start - 40) : start].rstrip(" \t").endswith("define"):
        return None if code[end : end + 1] == "(" else Declaration(name, start, end, "define", "")
    tail = _TAIL.match(code, end)
    if not tail or name in _KEYWORDS or (tail["type"] and document.language.types_first):
        return None
    lead = code[max(0, start - 100) : start]
    needs_type = tail["braces"] is not None or tail[0].startswith("[")
    typed = needs_type and document.language is not PYTHON and _AFTER_TYPE.search(lead)
    if tail["braces"] is not None and not typed:
        return None  # `new int[] {1` and `[]byte{1` name a type
    if tail[0].startswith("[") and not typed and not code[tail.end() : tail.end() + 40].lstrip().startswith("{"):
        return None  # name[i] = value assigns to an element
    after = _ATTRIBUTES.sub(lambda attribute: " " * len(attribute[0]), tail[0])
    if document.language is PHP and name.startswith("$"):
        name, start = name[1:], start + 1
    before = _before(document, start)
    if document.language in (LUA, RUBY) and _OTHER_TARGETS.search(lead):
        return None  # in `a, b = {1}, {2}`, the first list is not b's
    is_manifest = "<const>" in after or (document.language is D and "enum" in before.split())
    return Declaration(name, start, tail.end(), before, after, tail["size"], is_manifest)


def _key(document: Document, key: re.Match[str]) -> Declaration:
    name = document.text.value[key.start() + 1 : key.start() + key[0].rindex('"')]
    return Declaration(name, key.start() + 1, key.end(), "", "")


def declarations_between(document: Document, start: int, end: int) -> Iterator[Declaration]:
    """The declarations whose names stand in a span, last first."""
    found = [*_NAME.finditer(document.code, start, end), *_KEY.finditer(document.code, start, end)]
    for match in sorted(found, key=re.Match.start, reverse=True):
        if match[0][0] == '"':
            yield _key(document, match)
        elif declaration := _at(document, *match.span()):
            yield declaration


def declarations_of(document: Document, name: str, *, many: bool = False) -> Iterable[Declaration]:
    """With `many` names to look up, one pass over the file costs less than a search for each."""
    if items := list(_rust_items(document, name)):
        return items
    if many:
        return _by_name(document).get(name, [])
    return (each for each in _where_mentioned(document, name) if each and each.name == name)


def _where_mentioned(document: Document, name: str) -> Iterator[Declaration | None]:
    text, at = document.text.value, -1
    while (at := text.find(name, at + 1)) >= 0:
        if at and text[at - 1] in "\"'" and (key := _KEY.match(document.code, at - 1)):
            yield _key(document, key)
        elif word := _NAME.match(document.code, at - 1 if text.startswith("$", at - 1) else at):
            yield _at(document, *word.span())


def _rust_items(document: Document, name: str) -> Iterator[Declaration]:
    rust = document.rust
    if rust:
        for item in rust.nodes("constant"):
            label, value = item.child_by_field_name("name"), item.child_by_field_name("value")
            if label and value and document.code[slice(*span(label))] == name:
                before = document.code[item.start_byte : label.start_byte]
                after = document.code[label.end_byte : value.start_byte]
                yield Declaration(name, label.start_byte, value.start_byte, before, after)


@lru_cache(maxsize=4)
def _by_name(document: Document) -> dict[str, list[Declaration]]:
    found: dict[str, list[Declaration]] = {}
    for declaration in declarations_between(document, 0, len(document.code)):
        found.setdefault(declaration.name, []).insert(0, declaration)
    return found


def declared_names(document: Document) -> set[str]:
    return set(_by_name(document))


@lru_cache(maxsize=4)
def enumerators_in(document: Document) -> dict[str, Enumerator]:
    """The members of C's enums, by their plain and their qualified names, and what Go's `iota` counts."""
    found: dict[str, Enumerator] = {}
    if document.language is GO:
        for block in _GO_CONSTANTS.finditer(document.code):
            found |= {name: Enumerator(None, steps) for steps, name in enumerate([block[1], *block[2].split()])}
    if document.language.is_c or document.language is D:
        for enum in document.matches("enum", _ENUM):
            if "#" in enum[2]:
                continue  # the preprocessor decides what the members count from
            enumerator = Enumerator(None, -1)
            for start, end in document.items(*enum.span(2)):
                name, equals, _ = document.code[start:end].partition("=")
                if not name.strip().isidentifier():
                    break
                if equals:
                    enumerator = Enumerator((start + len(name) + 1, end), 0)
                else:
                    enumerator = Enumerator(enumerator.base, enumerator.steps + 1)
                found[name.strip()] = found[f"{enum[1]}::{name.strip()}"] = enumerator
                found[f"{enum[1]}.{name.strip()}"] = enumerator
    return found
