"""The little that differs between languages: comments, strings and the meaning of a few spellings."""

from typing import NamedTuple

# Every pattern starts with a literal character, which lets `re` skip to it quickly.
# A string or comment that is never closed ends with its line or file, so that nothing is scanned twice.
_SLASHES = (r"//[^\n]*+", r"/\*(?s:.*?)(?:\*/|\Z)")
_NESTED_SLASHES = (r"//[^\n]*+", r"/\*(?>[^*/]++|/\*(?s:.*?)(?:\*/|\Z)|\*(?!/)|/)*+(?:\*/|\Z)")
_HASH = r"#[^\n]*+"
_IF_ZERO = r"#if[ \t]+0\b(?>[^#]++|#(?![ \t]*(?:if|el|endif)))*+#[ \t]*(?:else|endif)"

_DOUBLE = r'"(?>[^"\\\n]++|\\\r?(?s:.))*+"?'
_SINGLE = _DOUBLE.replace('"', "'")
_CHAR = r"'(?<![0-9a-fA-F]{2}')(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"  # not the digit separator in 1'000'000
_TRIPLE = r'"""(?>[^"\\]++|\\(?s:.)|"(?!""))*+(?:"""|\\?\Z)'
_RAW_TRIPLE = r'"""(?s:.*?)(?:"""+|\Z)'
_CPP_RAW = r'"(?<=R")(?P<tag>[^\s()\\"]{0,16})\((?s:.*?)(?:\)(?P=tag)"|\Z)'
_VERBATIM = r'"(?<=@")(?>[^"]++|"")*+"'
_TEMPLATE = r"`(?>[^`\\]++|\\(?s:.))*+`?"
_JS_REGEX = r"/(?:(?<=[(=,:]/)|(?<=[(=,:] /))(?>[^/\\\n\[]|\\.|\[[^\]\n]{0,80}\]){1,200}+/"

# Binary operators, loosest first.
_C_ORDER = ("|", "^", "&", "<< >> >>>", "+ -", "* / // %")
_GO_ORDER = ("+ - | ^", "* / % << >> &")
_SWIFT_ORDER = ("+ - | ^", "* / % &", "<< >>")
_ZIG_ORDER = ("| ^ &", "<< >>", "+ -", "* / %")


class Language(NamedTuple):
    name: str
    suffixes: str
    comments: tuple[str, ...] = _SLASHES
    strings: tuple[str, ...] = (_DOUBLE, _CHAR)
    raw_quotes: tuple[str, ...] = ()  # strings opened by these have no escapes
    precedence: tuple[str, ...] = _C_ORDER
    octal: bool = True  # 010 is eight
    zero_fills: bool = False  # a short initialiser compiles
    true_division: bool = False
    types_first: bool = False  # so `word: int x =` is a label and not an annotation
    int_bits: int = 32
    char_bits: int = 8

    def __reduce__(self) -> tuple[object, tuple[str]]:
        """Unpickle as the same object, since languages are compared by identity."""
        return language_of, (self.suffixes.split()[0],)


_C_LIKE = ".c .h .cc .cpp .cxx .c++ .hh .hpp .hxx .inc .inl .ipp .tcc .ino .m .mm .def"
C = Language(
    "C/C++",
    _C_LIKE + " .cu .cuh .hip .metal .cl",
    (*_SLASHES, _IF_ZERO),
    (_CPP_RAW, _DOUBLE, _CHAR),
    zero_fills=True,
    types_first=True,
)
PTX = Language("PTX", ".ptx", strings=(_DOUBLE,), zero_fills=True)
RUST = Language("Rust", ".rs", octal=False, char_bits=32)  # its comments and strings come from tree-sitter
PYTHON = Language(
    "Python",
    ".py .pyi .pyx",
    (_HASH,),
    (_TRIPLE, _TRIPLE.replace('"', "'"), _DOUBLE, _SINGLE),
    octal=False,
    true_division=True,
    int_bits=0,
)
ASSEMBLY = Language(
    "assembly",
    ".s .asm .nasm",
    (*_SLASHES, r";(?![ \t]*\.\w+[ \t]+\d)[^\n]*+", r"#(?!define)[^\n]*+", r"@[ \t][^\n]*+"),
)
MARKDOWN = Language("Markdown", ".md", (r"//[^\n]*+", r"/\*[^\n]*?\*/", r"# [^\n]*+"), (), octal=False)
# For code inside a string, and for a pinned file of unknown kind.
GENERIC = Language("generic", ".tmpl", (*_SLASHES, r"# [^\n]*+"), int_bits=0, char_bits=0)

LANGUAGES = (
    C,
    PTX,
    RUST,
    PYTHON,
    ASSEMBLY,
    MARKDOWN,
    GENERIC,
    Language("GLSL", ".glsl .comp .vert .frag .geom .hlsl .slang", C.comments),
    Language("WGSL", ".wgsl", _NESTED_SLASHES, octal=False),
    Language("Go", ".go", _SLASHES, (r"`[^`]*+`", _DOUBLE, _CHAR), ("`",), _GO_ORDER, True, True, int_bits=64),
    Language("Zig", ".zig", _SLASHES[:1], (r"\\\\[^\n]*+", _DOUBLE, _CHAR), ("\\\\",), _ZIG_ORDER, False),
    Language("Java", ".java", strings=(_TRIPLE, _DOUBLE, _CHAR), types_first=True, char_bits=16),
    Language("Kotlin", ".kt .kts", _NESTED_SLASHES, (_RAW_TRIPLE, _DOUBLE, _CHAR), ('"""',), char_bits=16),
    Language(
        "C#",
        ".cs",
        (*_SLASHES, r"#(?:end)?region[^\n]*+"),
        (_VERBATIM, _RAW_TRIPLE, _DOUBLE, _CHAR),
        ('"""',),
        octal=False,
        char_bits=16,
    ),
    Language("Swift", ".swift", _NESTED_SLASHES, (_TRIPLE, _DOUBLE), (), _SWIFT_ORDER, False, int_bits=64),
    Language(
        "JavaScript/TypeScript",
        ".js .mjs .cjs .jsx .ts .mts .cts .tsx",
        (*_SLASHES, _JS_REGEX),
        (_TEMPLATE, _DOUBLE, _SINGLE),
        true_division=True,
        int_bits=0,
    ),
    Language("JSON", ".json .jsonc .json5", strings=(_DOUBLE,), octal=False),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}


def language_of(name: str) -> Language | None:
    name = name.lower().removesuffix(".in")
    return _BY_SUFFIX.get(name[name.rfind(".") :])
