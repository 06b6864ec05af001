"""What one file says a name stands for. Only the places that spell the name are read."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from consistency_lint.structs.excerpts import blanked, line_before
from consistency_lint.structs.heads import rust_item_start
from consistency_lint.structs.model import NAME_FIRST, Dialect
from consistency_lint.syntax.preprocessor import REST_OF_DIRECTIVE


class Meaning(NamedTuple):
    # A `definition` is a type or a constant expression. A `record` is a struct, which is looked up by its name.
    kind: Literal["definition", "macro", "record"]
    text: str = ""
    parameters: tuple[str, ...] | None = None


_DEFINE = re.compile(r"\s*#\s*define\s+")
_MACRO = re.compile(rf"(?:\(([^()]*)\))?({REST_OF_DIRECTIVE})")
_VALUE = re.compile(r"\s*+(?::(?>[^=;\[]|\[[^\]]*\])*+)?=\s*+((?>[^;\[{]++|\[[^\]]*+\]+)*+)[;{]")
_C_VALUE = re.compile(r"\s*+(?:=\s*+([^;,{}]++)[;,}]|\{([^;,{}]++)\}\s*;)")
_TYPEDEF = re.compile(r"\btypedef\s+([^;{}]*)$")
_LENGTHS = re.compile(r"\s*+((?>\[[^\]]*+\]\s*+)*+);")
_C_CONSTANT = re.compile(r"\b(?:const|constexpr|_*constant)\b[\w\s:]*$")
_C_ENUM = re.compile(r"\benum(?:\s+class|\s+struct)?\s*(?P<name>\w*)\s*(?::(?P<type>[\w\s:]*))?$")
_NS_ENUM = re.compile(r"\bNS_(?:ENUM|OPTIONS)\((\w+),\s*$")
_NAME_FIRST_KEYWORD = re.compile(r"\b(const|type|alias|enum|struct|union)\s+$")
_PRAGMA_PACK = re.compile(r"#[ \t]*+pragma pack\s*+\(([^()]*+)\)")
_WORD_CHARACTER = re.compile(r"\w")
_NOT_A_DEFINITION = re.compile(r"[\w\]*+>.]|\)(?!\s*\{)")  # after a name
_LONGEST_ENUM = 8000


def meanings_in(text: str, name: str, dialect: Dialect) -> list[Meaning]:
    found = []
    meaning: Meaning | None
    for start in _places(text, name):
        before, end = line_before(text, start), start + len(name)
        if "#" in before and _DEFINE.fullmatch(before) and (macro := _MACRO.match(text, end)):
            parameters = None if macro[1] is None else tuple(re.findall(r"\w+", macro[1]))
            meaning = Meaning("macro", " ".join(blanked(macro[2]).replace("\\", " ").split()), parameters)
        elif dialect in NAME_FIRST:
            meaning = _name_first_meaning(text, before, start, end)
        else:
            meaning = _c_meaning(text, before, start, end)
        if meaning and "//" not in before and text.rfind("/*", 0, start) <= text.rfind("*/", 0, start):
            found.append(meaning)
    return [*dict.fromkeys(found)]


def _places(text: str, name: str) -> Iterator[int]:
    at = -1
    while (at := text.find(name, at + 1)) >= 0:
        if not _NOT_A_DEFINITION.match(text, at + len(name)) and not (at and _WORD_CHARACTER.match(text, at - 1)):
            yield at


def _name_first_meaning(text: str, before: str, start: int, end: int) -> Meaning | None:
    keyword = _NAME_FIRST_KEYWORD.search(before[-24:])
    if not keyword:
        return None
    if keyword[1] == "enum":
        attributes = text[rust_item_start(text, start - len(keyword[0])) : start]
        integer = re.search(r"repr\s*\(\s*([iu]\d+|C)\s*\)", attributes)
        has_data = re.search(
            r"\w\s*[({]", re.sub(r"#\[.*", "", blanked(text[end : text.find("}", end)]).partition("{")[2])
        )
        return (
            Meaning("definition", integer[1].replace("C", "c_int")) if integer and not has_data else Meaning("record")
        )
    if keyword[1] in ("struct", "union"):
        flags = re.match(r"\s*:\s*([iu]\d+)\s*\{", text[end : end + 20])  # in `bitflags!`
        return Meaning("definition", flags[1]) if flags else Meaning("record")
    value = _VALUE.match(text, end)
    if value and re.search(r"\b(?:struct|union)\s*$", value[1]):
        return Meaning("record")
    return Meaning("definition", re.sub(r"//.*", "", value[1]).strip()) if value else None


def _c_meaning(text: str, before: str, start: int, end: int) -> Meaning | None:
    last = before.rstrip()[-1:]
    if last in ("[", "(", "*", "/", "+", "<", "="):
        return None  # as most places are: uses of the name
    if before.lstrip().startswith("using ") and before.endswith("::") and text.startswith(";", end):
        return Meaning("definition", before.split()[-1] + text[start:end])
    if "typedef" in before and (typedef := _TYPEDEF.search(before)) and (lengths := _LENGTHS.match(text, end)):
        kind = re.sub(r"\b(?:struct|enum|union|const)\b", "", typedef[1]).strip()
        return None if kind == text[start:end] else Meaning("definition", kind + lengths[1])
    enum = _C_ENUM.search(before + re.split(r"[{;]", text[start : end + 60])[0]) if "enum" in before else None
    if enum and enum["name"] == text[start:end] and text[end : end + 60].lstrip().startswith((":", "{")):
        return Meaning("definition", (enum["type"] or "int").strip())
    if objective := "NS_" in before and _NS_ENUM.search(before):
        return Meaning("definition", objective[1])
    if last in ("}", ")") or before.rstrip().endswith(("struct", "union", "class")):
        if enum := _enum_around(text, text.rfind("}", 0, start)) if last == "}" else None:
            return Meaning("definition", (enum["type"] or "int").strip())
        is_defined = last == "}" or text[end : end + 200].lstrip().startswith(("{", ":", "//"))
        return Meaning("record") if is_defined else None
    value = _C_VALUE.match(text, end)
    if value and (before.rstrip().endswith("using") or (_C_CONSTANT.search(before) and "constant_id" not in before)):
        return Meaning("definition", blanked(value[1] or value[2]).strip())
    return _enumerator(text, start, end) if last in ("", ",", "{") else None


def _enum_around(text: str, at: int) -> re.Match[str] | None:
    """The head of the enum whose braces are open at `at`."""
    opener = text.rfind("{", max(0, at - _LONGEST_ENUM), at)
    if opener < 0 or "}" in text[opener:at]:
        return None
    return _C_ENUM.search(text[max(0, opener - 100) : opener])


def _enumerator(text: str, start: int, end: int) -> Meaning | None:
    if not text[end : end + 40].lstrip().startswith(("=", ",", "}", "/")) or not _enum_around(text, start):
        return None
    if value := _C_VALUE.match(blanked(text[end : end + 400])):
        return Meaning("definition", (value[1] or value[2]).strip())
    earlier = blanked(text[text.rfind("{", 0, start) + 1 : start])
    if "#" in earlier:
        return None
    base, _, rest = earlier.rpartition("=")[2].partition(",") if "=" in earlier else ("-1", "", earlier)
    return Meaning("definition", f"({base.strip()}) + {rest.count(',') + 1}")


def packs_in(text: str) -> list[tuple[int, int | None]]:
    """Each `#pragma pack`, with the packing from there on: 0 for none, and None if it is not a number."""
    found: list[tuple[int, int | None]] = []
    saved: list[int | None] = []
    pack: int | None = 0
    if "pragma pack" in text:
        for pragma in _PRAGMA_PACK.finditer(blanked(text)):
            words = re.findall(r"\w+", pragma[1])
            if words[:1] == ["push"]:
                saved.append(pack)
            if words[:1] == ["pop"]:
                pack = saved.pop() if saved else 0
            elif not words:
                pack = 0
            elif words != ["push"]:
                pack = int(words[-1]) if re.fullmatch(r"[0-9]{1,2}", words[-1]) else None
            found.append((pragma.start(), pack))
    return found
