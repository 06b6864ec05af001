"""Tables in many spellings read as the real compiler stores them.

In a spelling, each capital after `$` becomes a random number, `$E` an entry of the table's type, and `$L` a few of them.
"""

import os
import random
import re
from typing import NamedTuple

import pytest
from samples import document
from toolchains import TOOLCHAINS, Declared, as_stored

from consistency_lint.references import Selector
from consistency_lint.tables.read.lookup import find_table

ROUNDS = int(os.environ.get("SPELLING_ROUNDS", 3))
NUMBERS = {
    "A": lambda rng: str(rng.randint(1, 11)),
    "B": lambda rng: f"{rng.getrandbits(8):02x}",
    "D": lambda rng: str(rng.getrandbits(31)),
    "F": lambda rng: f"{rng.uniform(0.5, 100):.{rng.randint(1, 9)}f}",
    "O": lambda rng: f"{rng.getrandbits(6):o}",
    "S": lambda rng: str(rng.choice([31, rng.randint(0, 31)])),
    "W": lambda rng: f"{rng.getrandbits(32):08x}",
    "X": lambda rng: f"{rng.getrandbits(64):016X}",
    "Y": lambda rng: f"{rng.getrandbits(4):04b}",
}


class Spellings(NamedTuple):
    types: dict[str, str]  # the language's name for each, and numpy's
    declarations: list[str]
    integers: list[str]
    floats: tuple[str, ...] = ()  # where there are none, a float table takes the integers
    prelude: str = ""
    others: tuple[tuple[str, str], ...] = ()  # a type, and a whole declaration


def split(text):
    return text.split("; ")


C_TYPES = {
    "signed char": "int8", "uint8_t": "uint8", "short": "int16", "unsigned short int": "uint16", "int": "int32", "unsigned": "uint32",
    "long long": "int64", "uint64_t": "uint64", "own_byte": "uint8", "float": "float32", "double": "float64",
}  # fmt: skip
C_PRELUDE = """typedef unsigned char own_byte;
#define SUM 2+64
#define QUARTER 256/64
#define TWICE(x) x*2
#define WIDE(x) x##ULL
#define TWO_ENTRIES 3, -4
enum { FIRST = 2, SECOND, THIRD = SECOND << 1, FOURTH };
"""
C_INTEGERS = split(
    "$D; -$D; 0x$W; -0x$W; 0x$XULL; 0$O; -$Au; $Du * 3; 1 << $S; 1u << $S; 1LL << $S + 9; ~0ULL >> $S; ~0u >> $S; ~0 >> $S; -$D / $A; "
    "-$D % $A; -$D / $Au; (uint8_t)0x$W; (int8_t)$D * 2; ~(unsigned short)$D; (int)0x$W >> $A; 0x$W + 0x$W; 0x$W ^ -$A & $D | $A; "
    "'a' - $A; '\\n'; SUM * $A; 1024 / QUARTER; TWICE($A + 1); WIDE(0x$W) << 8; FOURTH; UINT64_C($D) << 20; INT32_MAX; (own_byte)-$A"
)
C_FLOATS = (
    *split("$F; -$Ff; $Ff / 3; $F / 3; 1 / $A; $Ff * $Ff; $F + $Ff; (float)$F; 0x1.8p$A; $De-9; $D; -$A; (int)$F"),
)
SPELLINGS = {
    "gcc": Spellings(
        C_TYPES,
        [
            "static const TYPE NAME[] = {$L};",
            "const TYPE NAME[9] = {$L, TWO_ENTRIES, /* 1, */ $E,};",
            "const TYPE\nNAME[3][5] __attribute__((aligned(16))) = {{$L}, {$E}};",
            "TYPE NAME[2][2][2] = {{{$E}, {$E, $E}}, {{$E}}};",
            "TYPE NAME[] = {[4] = $E, $E, [1] = $E, [FOURTH] = $E};",
            "TYPE NAME[8] = {[0 ... 5] = $E, [2] = $E};",
            "TYPE NAME[4][2] = {[2] = {$E, $E}, [0] = {[1] = $E}};",
            "struct { TYPE x, y; TYPE z; } NAME[] = {{.z = $E, .x = $E}, {$E, $E}, {.y = $E, $E}};",
            "TYPE NAME[] = {$E, // one \\\n $E,\n#if 0\n$E,\n#if 1\n$E,\n#endif\n#elif 1\n$E,\n#else\n$E,\n#endif\n$E};",
        ],
        C_INTEGERS,
        C_FLOATS,
        C_PRELUDE,
        (
            ("uint8", 'const unsigned char NAME[7] = "a\\x$B" "b\\101\\n\u00e9";'),
            ("uint8", 'const unsigned char NAME[3] = "\\x$B0z\\0";'),
            ("uint8", 'const unsigned char NAME[2][4] = {"ab", "\\x$B"};'),
        ),
    ),
    "g++": Spellings(
        C_TYPES,
        [
            "constexpr TYPE NAME[] = {(TYPE)($E), static_cast<TYPE>($E)};",
            "[[maybe_unused]] alignas(8) static const TYPE NAME[2][3]{{1, (TYPE)($E)}, {(TYPE)($E)}};",
            "const std::array<TYPE, 4> NAME = {{(TYPE)($E), (TYPE)($E), 7}};",
            "std::array<std::array<TYPE, 2>, 2> NAME{{{1, (TYPE)($E)}, {(TYPE)($E)}}};",
            "std::array<TYPE, 2> NAME[] = {{1, (TYPE)($E)}, {(TYPE)($E)}, {5, 6}};",
            "std::array<TYPE, 2> NAME[3] = {{1, (TYPE)($E)}, {(TYPE)($E)}};",
        ],
        [*C_INTEGERS, *split("0b$Y'$Y; 1'000'$A; 0xA'$B; int8_t($D); uint16_t{$A}; u8'a'")],
        C_FLOATS,
        C_PRELUDE,
    ),
    "rustc": Spellings(
        {"i32": "int32", "u32": "uint32", "i64": "int64", "u64": "uint64", "Word": "uint32", "f32": "float32", "f64": "float64"},
        [
            "const NAME: [TYPE; 4] = [$L];",
            "static NAME: &[TYPE] = &[$L, /* 1, /* 2, */ */ $E];",
            "const NAME: [[TYPE; 2]; 3] = [[$E, $E], [$E; 2], [$E, $E]];",
            "#[derive(Debug)] struct RowNAME { x: TYPE, y: TYPE }\nconst NAME: [RowNAME; 2] = [RowNAME { y: $E, x: $E }, RowNAME { x: $E, y: $E }];",
        ],
        split(
            "$D; 0o$O; 0b$Y_$Y; 0$A; 1 << $S; !0 >> $S; !$A; $D / $A % 7; (1 << $S) as TYPE; 0x$Wu32 as TYPE; -$Ai8 as TYPE; b'a' as TYPE; "
            "0x$Bu8 as i8 as TYPE; (!0u8 >> 1) as TYPE; (SMALL << 4) as TYPE; -$F as TYPE; u32::from_be_bytes([1, 0x$B, 3, $A]) as TYPE; "
            "i16::from_le_bytes([$A, 0x$B]) as TYPE; TYPE::MAX; $A + $A * $A << 2 & 0xff"
        ),
        (*split("$F; -$F; $F / 3.0; $Ff32 as TYPE; 1. / $F * $F; $D as TYPE; (1 / $A) as TYPE; f32::from_bits(0x3f$B0000) as TYPE"),),
        "type Word = u32;\nconst SMALL: u8 = 0x9b;",
    ),
    "python": Spellings(
        {"int64": "int64"},
        [
            "NAME = [$L]",
            "NAME: tuple[int, ...] = ($L,)  # 1, 2",
            "NAME = [$E] * 3 + [$L]",
            "NAME = [[$L], ($E, $E)]",
            "NAME = np.array([[$E, $E], [$E, $E]]).reshape(-1)",
            "NAME = array('q', [$L])",
        ],
        split("$D; -0x$W; 0o$O; 1_000; -$D // $A; -$D % $A; -$A ** 2; ~$D >> $A; 1 << $S + 9; ord('a'); LIMIT - $A; int($F)"),
        prelude="LIMIT = 1 << 20",
        others=(
            ("uint16", "NAME = np.array([$L]).astype(np.uint16)"),
            ("int8", "NAME = np.array([$L], dtype='int64').astype('<u2').astype(np.int8)"),
            ("float64", "NAME = [$F, 1 / $A, -$Fe-3, $A ** -1]"),
            ("float64", "NAME = np.array([$F, $F], np.float16).astype(np.float64)"),
            ("int32", "NAME = np.array([$F, -$F]).astype(np.int32)"),
            ("uint8", "NAME = bytes.fromhex('$B $B' '$W')"),
            ("uint8", "NAME = b'\\x$B0a\\101' + b'0123456789abcdef'"),
        ),
    ),
    "go": Spellings(
        {"int64": "int64", "int": "int64", "Wide": "int64", "float32": "float32", "float64": "float64"},
        [
            "var NAME = []TYPE{$L}",
            "var NAME = [7]TYPE{$L}",
            "var NAME = [...]TYPE{Third: $E, $E, 0: $E}",
            "var NAME = [3][2]TYPE{{$E}, 2: {1: $E}}",
            "type RowNAME struct {\n x, y TYPE\n z TYPE\n}\nvar NAME = []RowNAME{{z: $E, x: $E}, {$E, $E, $E}}",
        ],
        split("$D; -0x$W; 0$O; 0o$O; 1 + 1<<$S; ^$A; $D &^ 0x$W; -$D / $A; 1<<70 >> 40; 'a'; TYPE(^uint8($A)); $A | $A + 1; Third * $A"),
        (*split("$F; 1 / $A; 1 / 4.0; -$F; $De-9; TYPE(float32($F))"),),
        "const Third = 3\ntype Wide = int64",
    ),
    "java": Spellings(
        {"long": "int64", "double": "float64"},
        [
            "static final TYPE[] NAME = {$L};",
            "static TYPE NAME[][] = new TYPE[][] {{$L}, new TYPE[] {$E}};",
        ],
        split(
            "$D; 0x$W; -0x$W; 0x$WL; 0x$XL; 0$O; 0b$Y_$Y; 1 << $S + 9; 1L << $S + 9; -1 >>> $S; -1L >>> $S; (byte) 0x$B; (char) -$A; "
            "(short) $D >> 2; $D * $A; -$D / $A; -$D % $A; 0x$W & 0xffffffffL; 'a' + 1; Integer.MIN_VALUE - $A; MASK >>> 4"
        ),
        (*split("$F; $Ff; -$Fd; 1 / $A; 1f / $A; (float) $F; 0x$W; $Ff * $F"),),
        "static final int MASK = 0xff00ff00;",
        (("int8", "static byte[] NAME = {(byte) 0x$B, -$A, (byte) $D};"), ("float32", "static float[] NAME = {$Ff, $D, 1f / $A};")),
    ),
    "node": Spellings(
        {"Int8": "int8", "Uint16": "uint16", "Int32": "int32", "Uint32": "uint32", "Float32": "float32", "Float64": "float64"},
        ["const NAME = new TYPEArray([$L]);", "let NAME = TYPEArray.from([$L]);"],
        split("$D; -$D; 0x$W; 0x$X; 0o$O; 1 << $S + 9; -1 >>> $S; 0x$W | 0; ~0x$W; 0x$W >> $A; -$D % $A; $D / $A; $D * $D; 2 ** $S; $F"),
        others=(
            ("uint64", "const NAME = [0x$X, 0x$Xn, 1n << 60n, -7n / 2n, BigInt(0x$X), 0x$W ^ 0x$W];"),
            ("int64", "const NAME = new BigInt64Array([0x$Xn, -$An]);"),
            ("uint8", "const NAME = Buffer.from('$W$B', 'hex');"),
            ("uint8", "const NAME = Buffer.from([$D, -$A]);"),
        ),
    ),
    "gobjc": Spellings(
        {"UInt8": "uint8", "NSInteger": "int64", "unichar": "uint16"},
        ["static const TYPE NAME[] = {$L};"],
        C_INTEGERS,
        prelude=f"{C_PRELUDE}typedef unsigned char UInt8; typedef long NSInteger; typedef unsigned short unichar;\n@class Other;",
    ),
    "gdc": Spellings(
        {"byte": "int8", "ubyte": "uint8", "ushort": "uint16", "int": "int32", "Word": "uint32", "long": "int64", "ulong": "uint64", "float": "float32", "double": "float64"},
        [
            "immutable TYPE[] NAME = [cast(TYPE) ($E), /+ 1, /+ 2, +/ 3, +/ cast(TYPE) ($E)];",
            "static immutable TYPE[2][3] NAME = [[1, cast(TYPE) ($E)], [2, 3], [cast(TYPE) ($E), 4]];",
            "enum TYPE[] NAME = [TYPE(1), TYPE(2)] ~ [cast(TYPE) ($E)];",
            "struct RowNAME { TYPE x, y; }\nimmutable(RowNAME)[] NAME = [RowNAME(1, cast(TYPE) ($E)), RowNAME(2, 3)];",
        ],
        split(
            "$D; -$D; 0x$W; -0x$W; 0x$X; 0x$WUL << 7; 0b$Y_$Y; $Du * 3; 1 << $S; 1L << $S + 9; -1 >>> $S; -1L >>> $S; ~0u >> $S; -$D / $A; -$D % $A; "
            "cast(byte) 0x$B; cast(ubyte) $D + 1; $A ^^ 3; -$A ^^ 2; 0x$W ^ -$A; 'a' + 1; uint.max; short.min; MASK >> 4; Kind.second; 1_000"
        ),
        (*split("$F; -$Ff; 1 / $A; 1.0 / $A; $Ff * 2; 0x1.8p$A; $De-9; $D"),),
        "alias Word = uint;\nenum MASK = 0xff00ff00;\nenum Kind { first = 3, second }",
        (
            ("int32", "immutable int[6] NAME = [3: $A, $D, 0: -$D];"),
            ("int32", "immutable int[4] NAME = [$D, $A];"),
            ("int64", "immutable long[] NAME = [$D, -0x$W, 1 << 31, 0x$W];"),
            ("uint8", 'immutable NAME = "a\\x01\u00e9" ~ r"\\n" ~ `\\t"`;'),
            ("uint8", 'immutable NAME = cast(immutable(ubyte)[]) hexString!"$B $W";'),
        ),
    ),
    "dart": Spellings(
        {"Int8": "int8", "Uint16": "uint16", "Int32": "int32", "Uint32": "uint32", "Int64": "int64"},
        ["final NAME = TYPEList.fromList([$L]);", "final List<int> NAME = new TYPEList.fromList(const <int>[$L]);"],
        split(
            "$D; -$D; 0x$W; 0x$X; 0$A; 1 << $S + 32; -1 >>> $S; 0x$X >> $S; -$D ~/ $A; -$D % $A; $D % -$A; 0x$X * $A; ~$D; "
            "$A | $A & 3 ^ 1; limit - $A; $F ~/ 1"
        ),
        prelude="const int limit = 1 << 40; var other = '${{1: 'a'}[1]} // \\'';",
        others=(
            ("int64", "const NAME = [$D, 0x$X, /* 1, /* 2, */ */ -$A];"),
            ("int64", "final NAME = <List<int>>[[$L], <int>[$E, $E]];"),
            ("int64", "final Map<int, int> NAME = {0: $E, 1: $E};"),
            ("float64", "const List<double> NAME = [$F, 1 / $A, $A, -$Fe-3];"),
            ("float32", "final NAME = Float32List.fromList([$F, 1 / $A]);"),
            ("int64", "final NAME = ('a\\x$B\\u0424' r'\\n' \"'\").codeUnits;"),
        ),
    ),
    "php": Spellings(
        {"int": "int64"},
        [
            "$$NAME = array($L);",
            "const NAME = [$L, # 1,\n $E, // 2,\n];",
            "define('NAME', ARRAY($L));",
            "$$NAME = array(array($E), array($L), [$E, $E]);",
            "$$NAME = [1 => $E, $E, 0 => $E, $E];",
            "?>$$NAME = []; it's <?php $$NAME = array(0x0 => $E, 0x1 => $E);",
        ],
        split(
            "$D; -0x$W; 0x$X; 0$O; 0o$O; 0b$Y; 1_000; 1 << $S + 32; -$D >> $A; ~$D; -$D % $A; $D * 6 / 3; -$A ** 2; 2 ** 64; $D * $D * $D; "
            "9223372036854775807 + $A; $A | $A ^ 3 & 1; LIMIT - $A"
        ),
        prelude="const LIMIT = 1 << 40;\n$text = <<<END\n it's \"\n END;\n#[Attribute] class A {}",
        others=(
            ("float64", "$$NAME = [$F, 1 / $A, -$Fe-3, $A ** -1, (float) $A, (int) $F, intval($F), ord('a'), (int) 0x$W];"),
            ("uint8", '$$NAME = "a\\x$B\\101\u00e9" . \'\\n\\\'\';'),
            ("uint8", "$$NAME = hex2bin('$W$B');"),
            ("uint8", "$$NAME = pack('H*', '$W' . '$B');"),
        ),
    ),
    "lua": Spellings(
        {"integer": "int64"},
        [
            "NAME = {$L}",
            "NAME = {$E; $E, -- 1,\n --[==[ 2, ]] ]==] $E,}",
            "NAME = {[0] = $E, $L}",
            "NAME = {$E, $E, [0] = $E}",
            "NAME = {[2] = $E, [1] = $E}",
            "NAME = {{$L}, {$E, $E}}",
        ],
        split(
            "$D; -0x$W; 0x$X; 0$A; 1 << $S + 32; -1 >> $S; ~$D; $D ~ 0x$W; -$D // $A; -$D % $A; $D % -$A; 2^$S; -2^2; 2^32 - 1; 0x$X * $A; "
            "$A | $A ~ 3 & 1; 18446744073709551616; LIMIT - $A"
        ),
        prelude="local LIMIT <const> = 1 << 40\nlocal text = [[ it's \" ]]",
        others=(
            ("float64", "NAME = {$F, 1 / $A, $F // 2, -$F % 3, 2^-$A, 0x1.8p$A}"),
            ("uint8", "local NAME = 'a\\x$B\\101\\9\\z  b' .. \"\u00e9\" .. [[\\n]]"),
            ("uint8", "local NAME = string.char(0x$B, $A)"),
        ),
    ),
    "ruby": Spellings(
        {"Integer": "int64"},
        [
            "NAME = [$L].freeze",
            "NAME = [$E, # 1,\n=begin\n2,\n=end\n $E] * 2 + [$E]",
            "NAME = [[$L], [$E, $E].freeze]",
            "NAME = {1 => $E, 0 => $E}",
            "NAME = 1, 2, $A",
        ],
        split("$D; -0x$W; 0x$X; 0$O; 0o$O; 0b$Y; 1_000; 1 << $S + 60; ~$D; -$D / $A; -$D % $A; -$A ** 2; $A | $A ^ 3 & 1; $A ^ $A | 2; 'a'.ord; LIMIT - $A"),
        prelude="LIMIT = 1 << 40\ntext = <<~END\n it's\nEND\nwords = %w[it's]\nquote = /'/\nboth = \"#{'\"'}\"",
        others=(
            ("float64", "NAME = [$F, 1 / $A, 1.0 / $A, -$Fe-3]"),
            ("uint8", "NAME = \"a\\x$B\\101\" '\\n'"),
            ("uint8", "NAME = [$D, -$A].pack('C*').freeze"),
        ),
    ),
    "gfortran": Spellings(
        {"integer": "int32", "integer(int64)": "int64", "INTEGER(kind = ik)": "int64", "real": "float32", "real(wp)": "float64", "double precision": "float64"},
        [
            "TYPE, parameter :: NAME(*) = [TYPE :: $L]",
            "TYPE, dimension(0:3) :: NAME = [TYPE :: $E, & ! 1,\n! 2,\n\n & $E, &\n $E, $E]",
            "TYPE :: otherNAME = 1, NAME(2, 2) = reshape([TYPE :: $L], [2, 2])",
        ],
        split("$D; -$D; 0$A; -$D / $A; 2**$A; -$A**2; 2**(-1); int(z'$W'); INT(Z\"$B\", kind=int16); int(b'$Y'); int(o'$O'); $A_8 * 3; $A_ik; int($F); N + $A; ichar('a')"),
        (*split("$F; -$Fd0; $FD-03; $Fe1; $F_wp; $F_sp; $A._8; $A.d0 / 3; $F / 3; 1 / $A; $F_wp * $F; real($F); dble($F); real($D, wp); $Fd0**2"),),
        "integer, parameter :: wp = kind(1.0d0), sp = selected_real_kind(6), ik = selected_int_kind(15), n = 7",
        (
            ("int32", "integer :: NAME(4) = (/ $D, (/ $A, -$A /), $D /)"),
            ("int8", "integer(1), parameter :: NAME(2) = int([$A, -$A], int8)"),
            ("float64", "real(8) :: NAME(3) = (/ $F, -$F, $F /)"),
            ("float64", "real(wp) :: NAME(2) = [$F_wp, $Fd0]"),
        ),
    ),
    "gfortran-fixed": Spellings(
        {"integer": "int32", "INTEGER*8": "int64", "real": "float32", "real*8": "float64", "double precision": "float64"},
        [
            "      TYPE NAME(4)\n      data NAME / $E, $E,\nc     1, 2,\n     &  $E, ! 3,\n\n     1  $E /",
            "      TYPE NAME\n      dimension NAME(0:N)\n      DATA NAME/$E, 2*$E/",
            "      TYPE NAME(3)\n      data NAME(3) / $E /\n*\n      data NAME (  1) /$E/, NAME(2) /$E/",
            "      TYPE NAME(2), xNAME\n      data NAME(2), xNAME, NAME(1) /\n     * $E, $E, $E /",
            "      TYPE NAME(2, 2)\n      data (NAME(i, 2), i = 1, 2) /\n     + $E, $E /\n      data NAME(1:2, 1) / $E, $E /",
            "      TYPE NAME(2, 2)\n      data ((NAME(i, j), j = 1, 2), i = 1, N) /\n\t1 $E, $E,\n     ! $E, $E /",
            "      TYPE yNAME(2), NAME(2)\n      data yNAME, NAME / 3*$E, $E /",
            "      TYPE NAME(2) / $E, $E /",
        ],
        split("$D; -$D; +$A; 1 234 $A; 0$A; N"),
        (*split("$F; -$Fd0; $FD+01; $Fe-1; 0.1234 5678 9$A d0; .5d0; $A"),),
        "      integer n, i, j\n      parameter (n = 2)",
        (("int32", "      integer NAME(2)\n      data NAME / z'7$B', b'$Y' /"),),
    ),
    "ptxas": Spellings(
        {".s8": "int8", ".b8": "uint8", ".u16": "uint16", ".s32": "int32", ".b32": "uint32", ".s64": "int64", ".u64": "uint64"},
        [
            ".visible .global TYPE NAME[7] = {1, $L};",
            ".visible .global .align 8 TYPE NAME[] = {1, $L};",
            ".visible .global TYPE NAME[2][3] = {{1}, {$E, $E}};",
        ],
        split("$D; -$D; 0x$W; 0x$X; 0$O; 0b$Y; $DU; ~0 >> $S; -$D >> $A; -$D / $A; -$D % $A; 1 << $S + 30; (.u64)-1 >> $S"),
        others=(
            ("float32", ".visible .global .f32 NAME[4] = {0f3F$B0000, $F, -$F};"),
            ("float64", ".visible .global .f64 NAME[2] = {0d3FF0$W0000, $F / 3.0};"),
            ("uint32", ".visible .global .b32 NAME[3] = {0fBF$B0000, $F, $A};"),
        ),
    ),
    "as": Spellings(
        {".byte": "uint8", ".short": "uint16", ".long": "uint32", ".quad": "uint64"},
        ["NAME: TYPE $L", "NAME:\n\tTYPE $E # 1\n\t.zero 16\n\tTYPE $E; TYPE $A", "NAME: .skip 8\nTYPE $L"],
        split("$A; -$A; 0x$B; 0$O; 0b$Y; 1+2<<3; $A|$A+1; $A&$A*2; ~$A; 100/$A; 'a'"),
        others=(
            ("uint32", "NAME: .long $D\n.int 0x$W\n.fill 2, 4, $A\n.4byte -$D"),
            ("uint8", 'NAME: .byte $A\n.ascii "a\\x$B", "b"\n.asciz "c"\n.skip 2, $A'),
            ("float32", "NAME: .float $F, -$F"),
        ),
    ),
    "nasm": Spellings(
        {"db": "uint8", "dw": "uint16", "dd": "uint32", "dq": "uint64"},
        ["NAME TYPE $L", "NAME: TYPE $E ; 1\n  times 3 TYPE $E, $E\n  TYPE $L"],
        split("$A; -$A; 0$A; 0x$B; 0$Bh; $$0$B; $Yb; $Oq; 1+2<<3; $A|$A+1; ~$A; 'a'"),
        others=(("uint32", "NAME: dd $F, $D"), ("uint8", 'NAME: db "abc", $A')),
    ),
}  # fmt: skip


def filled(text, entries, rng):
    def fill(hole):
        letter = hole[1]
        if letter in "EL":
            return ", ".join(filled(rng.choice(entries), entries, rng) for _ in range(4 if letter == "L" else 1))
        return NUMBERS[letter](rng) if letter != "$" else "$"

    return re.sub(r"\$([A-Z$])", fill, text)


def generate(spellings, rng):
    typed = [
        (dtype, declaration, kind) for kind, dtype in spellings.types.items() for declaration in spellings.declarations
    ]
    for at, (dtype, declaration, kind) in enumerate((typed + [(*each, "") for each in spellings.others]) * ROUNDS):
        entries = spellings.floats if dtype.startswith("float") and spellings.floats else spellings.integers
        source = filled(declaration, entries, rng).replace("NAME", f"T{at}").replace("TYPE", kind)
        yield Declared(f"T{at}", dtype, source)


@pytest.mark.parametrize("name", TOOLCHAINS)
def test_entries_are_what_the_compiler_stores(tmp_path, name):
    toolchain, spellings = TOOLCHAINS[name], SPELLINGS[name]
    tables = list(generate(spellings, random.Random(name)))
    text = toolchain.source([tables[0]._replace(source=f"{spellings.prelude}\n{tables[0].source}"), *tables[1:]])
    (tmp_path / toolchain.file).write_text(text, "utf-8")
    source, wrong = document(toolchain.file, text), []
    for declared, stored in zip(tables, toolchain.stored(tmp_path, tables), strict=True):
        table = find_table(source, Selector(declared.name))
        values = map(table.type.stored, table.stored) if table.type and table.type.is_float else table.stored
        if table.problems or table.arms or as_stored(values, declared.dtype) != stored:
            wrong.append((declared.source, table.problems or table.stored, stored))
    assert not wrong, "\n".join(map(str, wrong[:8]))
