"""What differs between languages: comments, strings, and how numbers behave."""

from dataclasses import dataclass, field
from enum import Enum, auto

from consistency_lint.source.numbers import I8, I32, I64, U8, U16, U32, U64, NumberType

# Every pattern starts with a literal character, which lets `re` skip to it quickly.
# A string or comment that is never closed ends with its line or file, so that nothing is scanned twice.
_LINE = r"//[^\n]*+"
_CONTINUED_LINE = r"//(?>[^\n\\]++|\\[ \t\r]*+\n?)*+"  # a backslash carries it over the next line
_BLOCK = r"/\*(?s:.*?)(?:\*/|\Z)"
_NESTED_BLOCK = rf"/\*(?>[^*/]++|{_BLOCK}|\*(?!/)|/)*+(?:\*/|\Z)"
_HASH = r"#[^\n]*+"
_HASH_AND_SPACE = r"# [^\n]*+"

_DOUBLE = r'"(?>[^"\\\n]++|\\\r?(?s:.))*+"?'
_SINGLE = _DOUBLE.replace('"', "'")
_NOT_IN_A_NUMBER = r"(?<![0-9a-fA-F]{2}')(?<!\d')(?<!0[xX][a-fA-F]')"  # as in 1'000'000
_CHARACTER = rf"'(?:{_NOT_IN_A_NUMBER}|(?<=u8'))(?:[^'\\\n]|\\[^\n][^'\n]{{0,8}})'"
_TRIPLE = r'"""(?>[^"\\]++|\\(?s:.)|"(?!""))*+(?:"""|\\?\Z)'
_RAW_TRIPLE = r'"""(?s:.*?)(?:"""+|\Z)'
_CPP_RAW = r'"(?<=R")(?P<tag>[^\s()\\"]{0,16})\((?s:.*?)(?:\)(?P=tag)"|\Z)'
_VERBATIM = r'"(?<=@")(?>[^"]++|"")*+"'
_TEMPLATE = r"`(?>[^`\\]++|\\(?s:.))*+`?"
_JS_REGEX = r"/(?:(?<=[(=,:]/)|(?<=[(=,:] /))(?>[^/\\\n\[]|\\.|\[[^\]\n]{0,80}\]){1,200}+/"


class Typing(Enum):
    """Where an integer literal gets its type."""

    OWN = auto()  # from its size and suffix; narrow operands widen to `int`, as in C
    CONTEXT = auto()  # from what it initialises, as in Rust
    EXACT = auto()  # it has none, and is exact, until it meets a typed value, as in Go
    DOUBLE = auto()  # it is a double, as in JavaScript


@dataclass(frozen=True, kw_only=True, eq=False)
class Arithmetic:
    typing: Typing = Typing.OWN
    operators: tuple[str, ...] = ("|", "^", "&", "<< >>", "+ -", "* / %")  # loosest first
    complement: str = "~"
    # A literal of its own type takes the first of these that holds it.
    decimal_types: tuple[NumberType, ...] = (I32, I64, U64)
    hex_types: tuple[NumberType, ...] = (I32, U32, I64, U64)
    hex_wraps: bool = False  # 0x80000000 is a negative int
    masks_shifts: bool = False  # 1 << 32 is 1
    widens_mixed_signs: bool = False  # int + uint is a long
    true_division: bool = False  # 1 / 2 is 0.5
    octal: bool = True  # 010 is eight
    type_names: dict[str, NumberType | None] = field(default_factory=dict)  # those that differ from C's


@dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    name: str
    suffixes: str
    dialects: str = ""  # other names for it, in a config
    comments: tuple[str, ...] = (_LINE, _BLOCK)
    strings: tuple[str, ...] = (_DOUBLE, _CHARACTER)
    raw_quotes: tuple[str, ...] = ()  # strings opened by these have no escapes
    arithmetic: Arithmetic = field(default_factory=Arithmetic)
    preprocessor: bool = False
    byte_strings: bool = False  # a string holds its UTF-8 bytes
    greedy_hex_escapes: bool = False  # `\x` takes every hex digit that follows
    zero_fills: bool = False  # a short initialiser compiles
    types_first: bool = False  # so `word: int x =` is a label and not an annotation

    def __reduce__(self) -> tuple[object, tuple[str]]:
        """Unpickle as the same object, since languages are compared by identity."""
        return _named, (self.name,)


C = Language(
    name="C/C++",
    suffixes=".c .h .cc .cp .cpp .cxx .c++ .hh .hp .hpp .hxx .h++ .inc .inl .ipp .tcc .tpp .txx .icc .def .ino"
    " .cppm .ccm .cxxm .c++m .ixx .mpp .m .mm .cu .cuh .cuinl .hip .metal .cl .clh .ocl .ispc .isph",
    dialects="cpp objective-c cuda hip metal opencl",
    comments=(_CONTINUED_LINE, _BLOCK),
    strings=(_CPP_RAW, _DOUBLE, _CHARACTER),
    preprocessor=True,
    byte_strings=True,
    greedy_hex_escapes=True,
    zero_fills=True,
    types_first=True,
)
PTX = Language(
    name="PTX",
    suffixes=".ptx",
    strings=(_DOUBLE,),
    arithmetic=Arithmetic(
        decimal_types=(I64, U64),
        hex_types=(I64, U64),
        type_names={"b8": U8, "b16": U16, "b32": U32, "b64": U64},
    ),
    zero_fills=True,
)
# Its comments and strings come from tree-sitter.
RUST = Language(
    name="Rust",
    suffixes=".rs",
    arithmetic=Arithmetic(typing=Typing.CONTEXT, complement="!", octal=False, type_names={"char": U32}),
)
PYTHON = Language(
    name="Python",
    suffixes=".py .pyi .pyw .pyx .pxd .pxi",
    comments=(_HASH,),
    strings=(_TRIPLE, _TRIPLE.replace('"', "'"), _DOUBLE, _SINGLE),
    arithmetic=Arithmetic(
        typing=Typing.EXACT,
        operators=("|", "^", "&", "<< >>", "+ -", "* / // %"),
        true_division=True,
        octal=False,
        type_names={"int": None, "float": NumberType("f", 64)},
    ),
)
GO = Language(
    name="Go",
    suffixes=".go",
    strings=(r"`[^`]*+`", _DOUBLE, _CHARACTER),
    raw_quotes=("`",),
    arithmetic=Arithmetic(
        typing=Typing.EXACT,
        operators=("+ - | ^", "* / % << >> & &^"),
        complement="^",
        type_names={"int": I64, "uint": U64, "rune": I32},
    ),
    byte_strings=True,
    zero_fills=True,
)
ZIG = Language(
    name="Zig",
    suffixes=".zig",
    comments=(_LINE,),
    strings=(r"\\\\[^\n]*+", _DOUBLE, _CHARACTER),
    raw_quotes=("\\\\",),
    arithmetic=Arithmetic(typing=Typing.EXACT, operators=("| ^ &", "<< >>", "+ -", "* / %"), octal=False),
    byte_strings=True,
)
JAVA = Language(
    name="Java",
    suffixes=".java",
    strings=(_TRIPLE, _DOUBLE, _CHARACTER),
    arithmetic=Arithmetic(
        operators=("|", "^", "&", "<< >> >>>", "+ -", "* / %"),
        hex_wraps=True,
        masks_shifts=True,
        type_names={"byte": I8, "char": U16, "integer": I32},
    ),
    types_first=True,
)
KOTLIN = Language(
    name="Kotlin",
    suffixes=".kt .kts",
    comments=(_LINE, _NESTED_BLOCK),
    strings=(_RAW_TRIPLE, _DOUBLE, _CHARACTER),
    raw_quotes=('"""',),
    arithmetic=Arithmetic(
        operators=("or and xor shl shr ushr", "+ -", "* / %"),
        decimal_types=(I32, I64),
        hex_types=(I32, I64),
        masks_shifts=True,
        type_names={"byte": I8, "char": U16},
    ),
)
CSHARP = Language(
    name="C#",
    suffixes=".cs .csx",
    dialects="csharp",
    comments=(_LINE, _BLOCK, r"#(?:end)?region[^\n]*+"),
    strings=(_VERBATIM, _RAW_TRIPLE, _DOUBLE, _CHARACTER),
    raw_quotes=('"""',),
    arithmetic=Arithmetic(
        operators=JAVA.arithmetic.operators,
        decimal_types=(I32, U32, I64, U64),
        masks_shifts=True,
        widens_mixed_signs=True,
        octal=False,
        type_names={"char": U16},
    ),
)
JAVASCRIPT = Language(
    name="JavaScript/TypeScript",
    suffixes=".js .mjs .cjs .jsx .ts .mts .cts .tsx",
    comments=(_LINE, _BLOCK, _JS_REGEX),
    strings=(_TEMPLATE, _DOUBLE, _SINGLE),
    arithmetic=Arithmetic(
        typing=Typing.DOUBLE,
        operators=JAVA.arithmetic.operators,
        masks_shifts=True,
        true_division=True,
        type_names={"int": None, "float": None, "buffer": U8},
    ),
)
SWIFT = Language(
    name="Swift",
    suffixes=".swift",
    comments=(_LINE, _NESTED_BLOCK),
    strings=(_TRIPLE, _DOUBLE),
    arithmetic=Arithmetic(
        typing=Typing.CONTEXT,
        operators=("+ - | ^", "* / % &", "<< >>"),
        octal=False,
        type_names={"int": I64, "uint": U64},
    ),
)
# A suffix does not tell the two assembler syntaxes apart, so each data directive chooses its own arithmetic.
GAS_ARITHMETIC = Arithmetic(typing=Typing.EXACT, operators=("+ -", "| & ^", "* / % << >>"))
NASM_ARITHMETIC = Arithmetic(typing=Typing.EXACT, octal=False)
ASSEMBLY = Language(
    name="assembly",
    suffixes=".s .sx .asm .nasm .yasm",
    comments=(
        _LINE,
        _BLOCK,
        r";(?![ \t]*\.\w+[ \t]+\d)[^\n]*+",  # unless it parts two directives
        r"#(?!define|if|else|elif|endif|include)[^\n]*+",
        r"@[ \t][^\n]*+",
    ),
    arithmetic=GAS_ARITHMETIC,
    preprocessor=True,
    byte_strings=True,
    greedy_hex_escapes=True,
)
MARKDOWN = Language(
    name="Markdown",
    suffixes=".md .markdown .mdx",
    comments=(_LINE, r"/\*[^\n]*?\*/", _HASH_AND_SPACE),
    strings=(),
    arithmetic=Arithmetic(typing=Typing.EXACT, octal=False),
)
# For code inside a string, and for a pinned file of unknown kind.
GENERIC = Language(
    name="generic",
    suffixes=".tmpl .jinja .jinja2",
    comments=(_LINE, _BLOCK, _HASH_AND_SPACE),
    arithmetic=Arithmetic(typing=Typing.EXACT, type_names={"int": None, "uint": None, "char": None}),
    preprocessor=True,
)

LANGUAGES = (
    *(C, PTX, RUST, PYTHON, GO, ZIG, JAVA, KOTLIN, CSHARP, JAVASCRIPT, SWIFT, ASSEMBLY, MARKDOWN, GENERIC),
    Language(
        name="GLSL",
        suffixes=".glsl .glslh .glslinc .comp .vert .frag .geom .tesc .tese .mesh .task .vsh .fsh"
        " .rgen .rint .rahit .rchit .rmiss .rcall .hlsl .hlsli .fx .fxh .cginc .compute .usf .ush .slang .slangh",
        dialects="hlsl slang",
        comments=C.comments,
        preprocessor=True,
    ),
    Language(
        name="WGSL",
        suffixes=".wgsl .wesl",
        comments=(_LINE, _NESTED_BLOCK),
        arithmetic=Arithmetic(typing=Typing.EXACT, octal=False),
    ),
    Language(
        name="JSON",
        suffixes=".json .jsonc .json5",
        strings=(_DOUBLE,),
        arithmetic=Arithmetic(typing=Typing.EXACT, octal=False),
    ),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}
_BY_NAME = {
    name: language for language in LANGUAGES for name in (*language.name.lower().split("/"), *language.dialects.split())
}
LANGUAGE_NAMES = tuple(sorted(_BY_NAME))
# A template is in the language of the file that is made from it: `kernel.cu.jinja`, `config.h.in`.
_TEMPLATE_SUFFIXES = frozenset(
    (
        ".in",
        ".jinja",
        ".jinja2",
        ".j2",
        ".tmpl",
        ".tpl",
        ".template",
        ".mako",
        ".erb",
        ".src",
        ".tp",
        ".gyb",
        ".cmakein",
    )
)


def _named(name: str) -> Language:
    return next(language for language in LANGUAGES if language.name == name)


def language_named(name: str) -> Language | None:
    """By one of `LANGUAGE_NAMES`, in any letter case."""
    return _BY_NAME.get(name.lower())


def language_of(name: str) -> Language | None:
    """By a file's suffix."""
    name = name.lower()
    dot = name.rfind(".")
    suffix = name[dot:]
    if suffix in _TEMPLATE_SUFFIXES and (language := _BY_SUFFIX.get(name[name.rfind(".", 0, dot) : dot])):
        return language
    return _BY_SUFFIX.get(suffix)
