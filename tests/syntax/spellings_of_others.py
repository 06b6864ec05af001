"""The spellings of the languages that have modules, and no preprocessor."""

from spellings import Spelling as S
from spellings import Spellings

FIVE, OLD = "pub const N$: usize = 5;", "pub const N$: usize = 77;"
TWO_MODULES = f"mod a {{ {OLD} }}\nmod b {{ {FIVE} }}"
TWO_FILES = {"old.rs": OLD, "sizes.rs": FIVE}

RUST = Spellings(
    {
        "decimal": S("5"),
        "a leading zero is not octal": S("012"),
        "bases, separators and suffixes": S("0o1_2 + 0b1_01usize + 0x_f"),
        "byte": S("b'A' as usize"),
        "a brace and a comma as characters": S("'}' as usize - ',' as usize"),
        "precedence": S("1 + 2 * 3 << 1 | 1"),
        "not, in its type": S("(!0u8 >> 4) as usize"),
        "narrowing cast": S("261u32 as u8 as usize"),
        "cast of a float": S("5.9f32 as usize"),
        "cast to an alias": S("261u32 as Small as usize", "type Small = u8;"),
        "a type's limit": S("(u8::MAX / 51) as usize"),
        "if": S("if 2 > 1 { 5 } else { 6 }"),
        "size_of a type": S("std::mem::size_of::<u32>()"),
        "size_of a padded struct": S("size_of::<Pair>()", "use core::mem::size_of;\n#[repr(C)]\nstruct Pair { a: u8, b: u32 }"),
        "const": S("N$ * 2", "const N$: usize = 2 + 3;"),
        "a const that comes later": S("N$", after="const N$: usize = M + 3;\nconst M: usize = 2;"),
        "enum member": S("B::N as usize", "enum A { N = 77 }\nenum B { M = 4, N }"),
        "associated const": S("B::N", "struct A;\nstruct B;\nimpl A { const N: usize = 77; }\nimpl B { const N: usize = 5; }"),
        "the same name in a function": S("N$", f"fn f() -> usize {{ const N$: usize = 77; N$ }}\n{FIVE}"),
        "the same name in a module": S("N$", f"{FIVE}\nmod a {{ {OLD} }}"),
        "the same name in the tests": S("N$", f"{FIVE}\n#[cfg(test)]\nmod tests {{ {OLD} }}"),
        "path": S("b::N$", TWO_MODULES),
        "the inner name": S("N$", f"{OLD}\npub mod inner {{\n{FIVE}", after="}", scope="inner::"),
        "super": S("super::N$", f"{FIVE}\npub mod inner {{\n{OLD}", after="}", scope="inner::"),
        "a const is read in its own module": S("a::M", f"{OLD}\nmod a {{ {FIVE} pub const M: usize = N$ + 1; }}"),
        "use": S("N$", f"{TWO_MODULES}\nuse self::b::N$;"),
        "use as": S("N$", f"mod a {{ {OLD} pub const M: usize = 5; }}\nuse a::{{M as N$}};"),
        "use of everything": S("N$", f"{TWO_MODULES}\nuse b::*;"),
        "an own name hides a glob's": S("N$", f"{TWO_MODULES}\nuse a::*;\nconst N$: usize = 6;"),
        "module in a file": S("sizes::N$", "mod old;\nmod sizes;", TWO_FILES),
        "use from the crate's root": S("N$", "mod old;\nmod sizes;\nuse crate::s$::sizes::N$;", TWO_FILES),
        "re-export": S("N$", "mod all;\nuse all::N$;", {"all/mod.rs": "mod sizes;\npub use sizes::N$;", "all/sizes.rs": FIVE, "old.rs": OLD}),
        "a file that is no module": S("N$", "mod sizes;\nuse sizes::*;", TWO_FILES),
        "nested comments": S("2 /* /* 77 */ , ] */ + N$", f"/* /* */ {OLD} */\n{FIVE}"),
        "a definition in a raw string": S("N$", f'const TEXT: &\'static str = r#""{OLD}"#;\n{FIVE}'),
        "CRLF": S("N$", f"// {OLD}\nconst N$: usize =\n    5;", newline="\r\n"),
    },
    {
        "a feature": S("N$", f'#[cfg(feature = "fast")]\n{OLD}\n#[cfg(not(feature = "fast"))]\n{FIVE}'),
        "a feature chooses the module": S("N$", f'{TWO_MODULES}\n#[cfg(feature = "fast")]\nuse a::N$;\n#[cfg(not(feature = "fast"))]\nuse b::N$;'),
        "a feature adds an enum member": S("A::N as usize", 'enum A { L = 4, #[cfg(feature = "fast")] M, N }'),
        "cfg!": S("if cfg!(windows) { 77 } else { 5 }"),
        "const fn": S("sum(3)", "const fn sum(n: usize) -> usize { if n == 0 { 0 } else { n + sum(n - 1) } }"),
        "a macro defines it": S("N$", f"macro_rules! define {{ () => {{ {FIVE} }}; }}\ndefine!();\nmod a {{ {OLD} }}"),
        "a generated file": S("N$", 'include!("generated.rs");', {"generated.rs": FIVE, "old.rs": OLD}),
        "a generated module": S("N$", "mod generated;\nuse generated::N$;", {"generated.rs": FIVE, "old.rs": OLD}),
        "size_of a struct without repr": S("std::mem::size_of::<Loose>()", "struct Loose { a: u8, b: u32, c: u8 }"),
    },
)  # fmt: skip

SCRIPTS = {"old$.py": "N$ = 77", "sizes$.py": "N$ = 5"}
PACKAGE = {"__init__.py": "", **SCRIPTS}

PYTHON = Spellings(
    {
        "decimal": S("5"),
        "bases and separators": S("0o1_2 + 0b1_01 + 0xF"),
        "character": S("ord('A')"),
        "division towards minus infinity": S("10 + -7 // 2 + -7 % 2"),
        "power": S("-2 ** 2 + 2 ** 3"),
        "no overflow": S("1 << 70 >> 68"),
        "conditional": S("5 if 2 > 1 else 6"),
        "int of a float": S("int(5.9)"),
        "constant": S("N$ * 2", "N$ = 2 + 3"),
        "annotated": S("N$", "from typing import Final\nN$: Final[int] = 5"),
        "two on a line": S("N$", "M = 2; N$ = M + 3"),
        "class attribute": S("B.N", "class A:\n    N = 77\nclass B:\n    N = 5"),
        "enum member": S("B.N.value", "import enum\nclass B(enum.Enum):\n    M = 4\n    N = enum.auto()"),
        "the same name in a function": S("N$", "N$ = 5\ndef f():\n    N$ = 77\n    return N$"),
        "the same name in a class": S("N$", "N$ = 5\nclass A:\n    N$ = 77"),
        "the same name as a keyword": S("N$", "N$ = 5\nOPTIONS = dict(\nN$=77\n)"),
        "from": S("N$", "from sizes$ import N$", SCRIPTS),
        "from as": S("N$", "from sizes$ import (\n    M as N$,\n)", {"sizes$.py": "N$ = 77\nM = 5"}),
        "from, everything": S("N$", "from sizes$ import *", SCRIPTS),
        "import": S("sizes$.N$", "import old$, sizes$", SCRIPTS),
        "import as": S("old$.N$", "import sizes$ as old$", SCRIPTS),
        "relative import": S("N$", "from .sizes$ import N$", PACKAGE),
        "import from the package's name": S("N$", "from s$.sizes$ import N$", PACKAGE),
        "re-export": S("N$", "from . import N$", SCRIPTS | {"__init__.py": "from .sizes$ import N$"}),
        "a definition in a docstring": S("N$", 'N$ = 5\n"""\nN$ = 77\n"""\n# N$ = 77'),
        "continued lines": S("(N$ +  # 77]\n 1)", "N$ = 2 + \\\n    3"),
        "CRLF": S("N$", "N$ = 2 + \\\n    3", newline="\r\n"),
    },
    {
        "bound again before": S("N$", "N$ = 77\nN$ = 5"),
        "bound again after": S("N$", "N$ = 5", after="N$ = 77"),
        "what it came from is bound again": S("N$", "M = 5\nN$ = M\nM = 77"),
        "an import binds it again": S("N$", "N$ = 77\nfrom sizes$ import N$", SCRIPTS),
        "the platform": S("N$", "import sys\nN$ = 77\nif sys.platform != 'sunos5':\n    N$ = 5"),
        "the environment": S("N$", "import os\nN$ = int(os.environ.get('SIZE_$', 5))"),
        "a loop": S("N$", "N$ = 77\nfor N$ in range(6):\n    pass"),
        "a function sets it": S("N$", "N$ = 77\ndef setup():\n    global N$\n    N$ = 5\nsetup()"),
        "a fallback": S("N$", "try:\n    from generated$ import N$\nexcept ImportError:\n    N$ = 77", {"generated$.py": "N$ = 5"}),
        "a generated module": S("N$", "from generated$ import N$", {"generated$.py": "N$ = 5", "old$.py": "N$ = 77"}),
        "a generated module may bind it again": S("N$", "N$ = 77\nfrom generated$ import *", {"generated$.py": "N$ = 5"}),
        "the standard library": S("O_RDWR", "from os import O_RDWR", {"compat$.py": "O_RDWR = 77"}),
        "an own function with a built-in's name": S("abs(2)", "def abs(x):\n    return sum(range(x + 2))"),
    },
)  # fmt: skip

PACKAGES = {"old/old.go": "package old\nconst N$ = 77\n", "sizes/sizes.go": "package sizes\nconst N$ = 5\n"}

GO = Spellings(
    {
        "decimal": S("5"),
        "bases and separators": S("012 + 0o1_2 + 0b1_01"),
        "character": S("'}' - ','"),
        "a shift binds as a product does": S("1 + 2<<2 | 2"),
        "and not": S("7 &^ 2"),
        "no overflow": S("1 << 70 >> 68"),
        "conversion": S("int(N$)", "const N$ uint8 = 5"),
        "constant": S("N$ * 2", "const N$ = 2 + 3"),
        "a constant that comes later": S("N$", after="const (\nN$ = M + 3\nM = 2\n)"),
        "two in one declaration": S("N$", "const M, N$ = 77, 5"),
        "iota": S("N$", "const (\n_ = 1 << iota\nM\n\n// a comment\nN$\n)"),
        "the same name in a function": S("N$", "func f() int {\nconst N$ = 77\nreturn N$\n}\nconst N$ = 5"),
        "another file of the package": S("N$", files={"sizes.go": "package s$\nconst N$ = 5\n", "old/old.go": PACKAGES["old/old.go"]}),
        "a program beside the package": S("N$", files={"sizes.go": "package s$\nconst N$ = 5\n", "gen.go": "//go:build ignore\n\npackage main\nconst N$ = 77\n"}),
        "import": S("sizes.N$", 'import "items/s$/sizes"', PACKAGES),
        "import as": S("old.N$", 'import old "items/s$/sizes"', PACKAGES),
        "a definition in a raw string": S("N$", "const text = `\\\nconst N$ = 77\n`\nconst N$ = 5 /* 77 */"),
        "CRLF": S("N$", "const N$ = 2 +\n3", newline="\r\n"),
    },
    {
        "the platform": S("N$", files={"n_plan9.go": "package s$\nconst N$ = 77\n", "n.go": "//go:build !plan9\n\npackage s$\nconst N$ = 5\n"}),
        "a generated file": S("N$", files={"generated.go": "package s$\nconst N$ = 5\n", "old/old.go": PACKAGES["old/old.go"]}),
        "the standard library": S("os.O_RDWR", 'import "os"\nconst O_RDWR = 77'),
    },
)  # fmt: skip


def java_class(package, name, value):
    return f"package {package};\npublic class {name} {{ public static final int N$ = {value}; }}"


CLASSES = {"Old.java": java_class("s$", "Old", 77), "Sizes.java": java_class("s$", "Sizes", 5)}
NAMESAKES = {"old/Sizes.java": java_class("s$.old", "Sizes", 77), "now/Sizes.java": java_class("s$.now", "Sizes", 5)}

JAVA = Spellings(
    {
        "decimal": S("5"),
        "bases and separators": S("012 + 0b1_01 + 1_0"),
        "character": S("'}' - ','"),
        "unsigned shift": S("-1 >>> 28"),
        "a shift wraps": S("1 << 34"),
        "narrowing cast": S("(byte) 261"),
        "cast of a float": S("(int) 5.9"),
        "ternary": S("2 > 1 ? 5 : 6"),
        "constant": S("N$ * 2", "private static final int N$ = 2 + 3;"),
        "two in one declaration": S("N$", "static final int M = 2, N$ = M + 3;"),
        "nested class": S("B.N", "static class A { static final int N = 77; }\ninterface B { int N = 5; }"),
        "the same name in a nested class": S("N$", "static class A { static final int N$ = 77; }\nstatic final int N$ = 5;"),
        "the same name as a local": S("N$", "static int f() { final int N$ = 77; return N$; }\nstatic final int N$ = 5;"),
        "a class of the package": S("Sizes.N$", files=CLASSES),
        "import": S("Sizes.N$", "import s$.now.Sizes;", NAMESAKES),
        "static import": S("N$", "import static s$.now.Sizes.N$;", NAMESAKES),
        "an own name hides an import's": S("N$", "import static s$.Old.*;\nstatic final int N$ = 5;", CLASSES),
        "a definition in a text block": S("N$", 'static final String TEXT = """\n" static final int N$ = 77;\n""";\nstatic final int N$ = 5;'),
        "CRLF": S("N$", "// static final int N$ = 77;\nstatic final int N$ =\n5;", newline="\r\n"),
    },
    {
        "a static block sets it": S("N$", "static int N$ = 77;\nstatic { for (N$ = 0; N$ < 5; N$++) {} }"),
        "a property": S("N$", 'static final int N$ = Integer.getInteger("size", 5);'),
        "a generated class": S("N$", "import static s$.generated.Sizes.N$;", {"generated/Sizes.java": java_class("s$.generated", "Sizes", 5), "Old.java": CLASSES["Old.java"]}),
        "the standard library": S("java.util.Calendar.JUNE", "static final int JUNE = 77;"),
    },
)  # fmt: skip

ZIG_FILES = {"old.zig": "pub const n$ = 77;", "sizes.zig": "pub const n$ = 5;"}

ZIG = Spellings(
    {
        "decimal": S("5"),
        "bases and separators": S("0o1_2 + 0b1_01 + 0xf"),
        "character": S("'}' - ','"),
        "no overflow": S("1 << 70 >> 68"),
        "@as": S("@as(u8, 5)"),
        "if": S("if (2 > 1) 5 else 6"),
        "@sizeOf a type": S("@sizeOf(u32)"),
        "@sizeOf a padded struct": S("@sizeOf(Pair)", "const Pair = extern struct { a: u8, b: u32 };"),
        "constant": S("n$ * 2", "const n$: usize = 2 + 3;"),
        "a constant that comes later": S("n$", after="const n$ = m + 3;\nconst m = 2;"),
        "enum member": S("@intFromEnum(B.n)", "const A = enum(u8) { n = 77 };\nconst B = enum(u8) { m = 4, n };"),
        "in a container": S("b.n", "const a = struct { const n = 77; };\nconst b = struct { const n = 5; };"),
        "the same name in a container": S("n$", "const a = struct { const n$ = 77; };\nconst n$ = 5;"),
        "@import": S("old.n$", 'const old = @import("sizes.zig");', ZIG_FILES),
        "a name from @import": S("n$", 'const n$ = @import("sizes.zig").n$;', ZIG_FILES),
        "a definition in a string": S("n$", "const text =\n    \\\\const n$ = 77;\n;\nconst n$ = 5; // 77"),
        "CRLF": S("n$", "const n$ = 2 +\n    3;", newline="\r\n"),
    },
    {
        "the platform": S("n$", 'const n$ = if (@import("builtin").os.tag == .plan9) 77 else 5;'),
        "a function": S("sum(3)", "fn sum(n: usize) usize { return if (n == 0) 0 else n + sum(n - 1); }"),
        "a generated file": S("sizes.n$", 'const sizes = @import("generated.zig");', {"generated.zig": "pub const n$ = 5;", "sizes.zig": "pub const n$ = 77;"}),
    },
)  # fmt: skip
