"""What stands before and after a list: constructors, conversions and methods. Only those named here are understood."""

import re
from typing import NamedTuple

from consistency_lint.source.type_names import type_in, type_named, vector_named
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import LUA, PHP, PYTHON, RUST, SWIFT, D
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.numbers import F32, F64, I8, I16, I32, I64, U8, U16, U32, U64, NumberType
from consistency_lint.tables.model import Problem

_GENERICS = r"<(?>[^<>;=]|<[^<>;=]*+>){1,80}+>"
_DIMENSION = r"\[[^\[\],;]{0,40}+\](?=[\w\[(]|\s*\{)|(?<=\w)\[[\d ,]++\](?=\s*\{)"
_CAST = r"(?<=cast)\s*+\((?>[\w\s\[\]]|\(\w++\)){1,60}+\)|\([\w\s.*\[\]]{1,60}+\)(?=\s*\{|[(&])"
# What may stand between `=` and the data: `&`, `vec!`, `new int[]`, `[_]u8`, `array<u32, 4>`, `(int[])`.
HEAD = lazy(rf"(?>{_CAST}|[\s&*!.\\]|::|[A-Za-z_@][\w#]*+|{_GENERICS}|{_DIMENSION}){{0,40}}+(?=[\[{{(\"])")
_BRACKETED = lazy(rf"(?:::)?{_GENERICS}|\[[^\]]*\]|\((?>[^()]|\(\w++\))*+\)")
_KEYWORD = r"new|return|cast|mut|const|comptime|stackalloc"
_ONE_NAME = lazy(rf"[\s&*.\\]*+(?>(?:{_KEYWORD})\b\s*+)*+(?P<name>[\w:.@#]*+)(?P<macro>!?)[\s\\]*+")

_CONSTRUCTOR = lazy(
    r"""(?:as|to_|make_|nd|contiguous|immutable)?array | (?:as_|float|half|int|long|byte|char)?tensor | constant
      | (?:small|d)?vec(?:tor)? | (?:array|as)?list | (?:mutable|array)?(?:list|map)of | arrayof | tuple | dict
      | (?:phf_|hash|btree)?map
      | bytes | bytearray | memoryview | uint8clampedarray | data | (?:readonly)?(?:span|memory)
      | from | fromlist | of | new | create | wrap | freeze | unmodifiable(?:list)?
      | pair | triple | make_(?:pair|tuple)
      | mat\d(?:x\d)?f? | u?int""",
    re.VERBOSE | re.IGNORECASE,
)
_COLLECTION = lazy(r"Array|Buffer|Hex")
_LISTS_ARGUMENTS = lazy(r"(?i)|\w*of|aslist|pair|triple|make_\w+|dict|mat\d\w*")
_INTRINSIC = lazy(r"_mm\d*_set(?P<in_order>r?)_(?:epi(?P<bits>\d+)x?|p(?P<float>[sd]))")
_NUMERIC_ARRAY = lazy(r"\b(?:np|numpy|jnp|cp|mx|tf|torch)\.|(?i:tensor)|vec[234]")
_HEX_FORMAT = lazy(r"""\(\s*["']H\*["']""")  # of PHP's `pack`
_MAP = lazy(r"(?i)map(?:of)?\b|dict")
_TYPE_CODES = {"b": I8, "B": U8, "h": I16, "H": U16, "i": I32, "I": U32, "q": I64, "Q": U64, "f": F32, "d": F64}
_NUMPY_CODE = lazy(r"[<=|]?([uif])([1248])")
_OPTION = lazy(r"(?:dtype|device|requires_grad|copy|non_blocking)\s*=.*|[\w.]+", re.DOTALL)

_KEEPS_VALUES = lazy(
    r"to_vec|into(?:_boxed_slice)?|as_(?:bytes|slice|ref|ptr)|to_owned|clone|copy|contiguous|cuda|cpu|numpy"
    r"|[tT]o(?:list|List|Array|TypedArray|CharArray)|getBytes|chars|utf8|codeUnits|freeze|i?dup|bytes|b|to_a"
)
_FLATTENS = lazy(r"reshape|flatten|ravel")
_CONVERTS = lazy(r"astype|to|type")
_METHOD = lazy(r"\s*+\.(?P<name>[A-Za-z_]\w*+)(?:\((?P<arguments>(?>[^()]|\([^()]*+\))*+)\))?")
_INERT = lazy(r"\s*+\.\*|\s++as\s++[\w&]++(?:\[[^\]]*\])?|u8\b|\[(?::|\.\.)\]")
# Anything but the end of the line, the statement or an enclosing list; or an operator that starts the next line.
_GOES_ON = lazy(r"(?>[ \t]|\\\r?\n)*+[^\s;,)\]}#\\`]|\s++[+?](?![+])")


class Wrapper(NamedTuple):
    """The text before a list's bracket."""

    name: str  # `array` in `np.array(`
    is_known: bool  # it stores its arguments, in order
    type: NumberType | None
    lanes: int = 0  # for a short vector
    is_reversed: bool = False
    is_map: bool = False
    decodes_hex: bool = False
    is_record: bool = False  # a class or a struct, whose arguments are its fields
    is_macro: bool = False
    is_literal: bool = False  # PHP's `array(..)`, which is no call
    takes_sizes: bool = False  # numbers that it is called with are no entries, as in `bytes(4)`


class Methods(NamedTuple):
    """What the text after a list does to it."""

    end: int
    types: tuple[NumberType, ...]
    flattens: bool
    problem: Problem | None


def is_sequence(head: re.Match[str]) -> bool:
    """Whether `+` and `*` join and repeat the list. On a numeric array they work entry by entry."""
    return not _NUMERIC_ARRAY.search(head[0])


def read_wrapper(document: Document, found: re.Match[str]) -> Wrapper:
    head, opener = found[0], document.code[found.end()]
    plain = _ONE_NAME.fullmatch(_BRACKETED.sub("", head))
    if not plain:
        return Wrapper(" ".join(head.split()), is_known=False, type=None)
    name = re.split(r"::|\.", plain["name"])[-1]
    if document.language is PHP and name.lower() == "array":
        return Wrapper(name, is_known=True, type=None, is_literal=True)
    if intrinsic := _INTRINSIC.fullmatch(name):
        float_type = F32 if "_ps" in name else F64
        kind = NumberType("i", int(intrinsic["bits"])) if intrinsic["bits"] else float_type
        return Wrapper(name, is_known=True, type=kind, is_reversed=not intrinsic["in_order"])
    vector = vector_named(name or head.strip(" \t\r\n()")) if "[" not in head else None
    packs_hex = name == "pack" and _HEX_FORMAT.match(document.text.value, found.end())
    decodes_hex = "hex" in head.lower() or bool(packs_hex) or (name == "x" and document.language is D)
    is_call = (opener == "(" and bool(name)) or bool(plain["macro"])
    is_container = _CONSTRUCTOR.fullmatch(name) or type_named(name, document.language) or vector_named(name)
    is_object = opener == "(" and head.lstrip().startswith("new ") and name[:1].isupper() and "[" not in head
    if is_object and not _CONSTRUCTOR.fullmatch(name) and not _COLLECTION.search(name):
        return Wrapper(name, is_known=False, type=None, is_record=True)
    is_known = not is_call or bool(is_container) or decodes_hex or "[" in head
    is_record = name[:1].isupper() and not plain["macro"] and not _may_be_macro(name, document)
    spelled_type = type_in(head, document) if opener != '"' else None
    return Wrapper(
        name,
        is_known,
        U8 if name in ("bytes", "bytearray") else spelled_type,
        lanes=vector.lanes if vector else 0,
        is_map=is_map(head),
        decodes_hex=decodes_hex,
        is_record=is_record and not is_known,
        is_macro=name[:1].isupper() and not is_known and not is_record,
        takes_sizes=is_known and opener == "(" and not vector and not _lists_arguments(name, head, document),
    )


def _lists_arguments(name: str, head: str, document: Document) -> bool:
    if document.language is LUA:
        return name == "char"  # string.char
    if document.language is D and name == "tuple":
        return True
    is_array_literal = "[" in head or name.lower() == "array"  # as shaders write one
    return document.language not in (PYTHON, SWIFT) if is_array_literal else bool(_LISTS_ARGUMENTS.fullmatch(name))


def _may_be_macro(name: str, document: Document) -> bool:
    """Or a function that is named like one."""
    return name.isupper() and document.language is not RUST and (len(name) > 1 or document.language.preprocessor)


def is_map(head: str) -> bool:
    return bool(_MAP.search(head))


def is_option(document: Document, argument: str) -> bool:
    """Whether an argument beside a list says how to store it, and is not data or a function."""
    if argument[:1] in ("'", '"'):
        return True
    return bool(_OPTION.fullmatch(argument)) and ("=" in argument or type_in_options(document, argument) is not None)


def type_in_options(document: Document, options: str) -> NumberType | None:
    """`dtype=np.uint8`, `"<u2"`, or the `"B"` of Python's arrays."""
    for quoted in re.findall(r"""["']([^"']*)["']""", options):
        if code := _NUMPY_CODE.fullmatch(quoted):
            return NumberType(code[1], 8 * int(code[2]))
        if quoted in _TYPE_CODES:
            return _TYPE_CODES[quoted]
    return I64 if re.search(r"(?:^|=)\s*int\b", options) else type_in(options, document)


def read_methods(document: Document, at: int) -> Methods:
    types: list[NumberType] = []
    flattens = False
    while following := _INERT.match(document.code, at) or _METHOD.match(document.code, at):
        at = following.end()
        if not following.lastgroup:
            continue
        name, is_called = following["name"], following["arguments"] is not None
        arguments = document.text.value[slice(*following.span("arguments"))] if is_called else ""
        if (_CONVERTS.fullmatch(name) and (kind := type_in_options(document, arguments))) or (
            is_called and not arguments and (kind := _type_of_method(document, name))
        ):
            types.append(kind)
        elif _FLATTENS.fullmatch(name) and not re.search(r"""order|["']""", arguments):
            flattens = True
        elif name in ("pack", "unpack") and arguments[1:-1] == "C*":
            types.append(U8)
        elif name == "split" and arguments in ("''", '""'):
            continue
        elif not _KEEPS_VALUES.fullmatch(name) and not (name == "to" and re.search("device|cuda|cpu", arguments)):
            problem = Problem(following.span("name"), f"`.{name}` may change it")
            return Methods(at, tuple(types), flattens, problem)
    return Methods(at, tuple(types), flattens, None)


def _type_of_method(document: Document, name: str) -> NumberType | None:
    """`.half()`, `.toByteArray()`."""
    if document.language is PYTHON and name in ("float", "int"):
        return F32 if name == "float" else I32
    return type_named(name, document.language)


def goes_on(document: Document, at: int) -> Problem | None:
    more = _GOES_ON.match(document.code, at)
    return Problem((more.end() - 1, more.end()), "the list is only part of an expression") if more else None
