"""A mended table compiles, and the real compiler stores the right values. The reader has no say here."""

import random
import re

import numpy as np
import pytest
from samples import LEVELS, NF4, SBOX, known
from toolchains import TOOLCHAINS, Declared, as_stored

ORIGINALS = {
    "aes.sbox": SBOX,
    "ggml.kvalues_iq4nl": LEVELS,
    "sha256.k": known("sha256.k"),
    "keccak.rc": known("keccak.rc"),
    "nf4": NF4,
}


def signed(value, bits):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def marked(plain, limit, mark):
    """As people write: a cast or a suffix only on the entries that need one."""
    return lambda value: (mark if value >= limit else "{}").format(plain.format(value))


def decimal(bits, mark="{}"):
    return lambda value: mark.format(signed(value, bits))


def short_float(suffix):
    return lambda value: str(int(value)) if value == int(value) and suffix else f"{value!r}{suffix}"


# For each toolchain: the original, the type stored, the declaration, and how an entry is written.
COPIES = {
    "gcc": [
        ("aes.sbox", "int8", "const signed char NAME[256] = {LIST};", "0x{:02X}".format),
        ("aes.sbox", "uint8", "const unsigned char NAME[] = {LIST};", "0{:o}".format),
        ("keccak.rc", "uint64", "#define NAME_C(x) x##ULL\nconst uint64_t NAME[] = {LIST};", "NAME_C(0x{:x})".format),
        ("nf4", "float32", "const float NAME[] = {LIST};", short_float("f")),
    ],
    "g++": [
        ("aes.sbox", "int8", "const int8_t NAME[256] = {LIST};", decimal(8)),
        ("aes.sbox", "int8", "const char NAME[] = {LIST};", marked("0x{:02x}", 128, "(char){}")),
        ("ggml.kvalues_iq4nl", "uint8", "const uint8_t NAME[] = {LIST};", lambda v: f"uint8_t({v})" if v < 0 else str(v)),
        ("sha256.k", "int32", "const std::array<int32_t, 64> NAME = {LIST};", marked("0x{:08x}", 2**31, "int32_t({})")),
        ("keccak.rc", "uint64", "const uint64_t NAME[] = {LIST};", marked("{}", 2**32, "{}ULL")),
    ],
    "rustc": [
        ("aes.sbox", "int8", "const NAME: [i8; 256] = [LIST];", marked("0x{:02x}", 128, "{}u8 as i8")),
        ("ggml.kvalues_iq4nl", "int8", "const NAME: &[i8] = &[LIST];", "{}i8".format),
        ("ggml.kvalues_iq4nl", "float32", "const NAME: &[f32] = &[LIST];", "{}.0".format),
        ("sha256.k", "uint32", "const NAME: &[u32] = &[LIST];", "0x{:09_x}".format),
        ("nf4", "float32", "const NAME: [f32; 16] = [LIST];", short_float("")),
    ],
    "python": [
        ("aes.sbox", "uint8", "NAME = bytes([LIST])", "0b{:08b}".format),
        ("sha256.k", "int32", "NAME = np.array([LIST], dtype=np.int32)", decimal(32)),
        ("nf4", "float64", "NAME = (LIST)", repr),
    ],
    "go": [
        ("aes.sbox", "int8", "var NAME = [256]int8{LIST,\n}", lambda value: f"{signed(value, 8):#x}"),
        ("keccak.rc", "uint64", "var NAME = []uint64{LIST,\n}", "0x{:016X}".format),
    ],
    "java": [
        ("aes.sbox", "int8", "static byte[] NAME = {LIST};", marked("0x{:02x}", 128, "(byte) {}")),
        ("aes.sbox", "int8", "static byte[] NAME = {LIST};", decimal(8)),
        ("sha256.k", "int32", "static int[] NAME = {LIST};", "0x{:08x}".format),
        ("sha256.k", "int64", "static long[] NAME = {LIST};", marked("{}", 2**31, "{}L")),
        ("keccak.rc", "int64", "static long[] NAME = {LIST};", marked("0x{:x}", 2**31, "{}L")),
        ("nf4", "float32", "static float[] NAME = {LIST};", short_float("f")),
    ],
    "node": [
        ("sha256.k", "int32", "const NAME = new Int32Array([LIST]);", "0x{:08x}".format),
        ("keccak.rc", "uint64", "const NAME = [LIST];", "0x{:x}n".format),
    ],
    "gobjc": [("aes.sbox", "uint8", "@class Other;\nstatic const uint8_t NAME[] = {LIST};", "0x{:02x}".format)],
    "gdc": [
        ("aes.sbox", "int8", "enum byte[] NAME = [LIST];", decimal(8)),
        ("sha256.k", "uint32", "immutable uint[64] NAME = [LIST];", "0x{:09_x}".format),
        ("keccak.rc", "uint64", "immutable ulong[] NAME = [LIST];", marked("{}", 2**32, "{}UL")),
        ("nf4", "float32", "immutable float[] NAME = [LIST];", short_float("f")),
    ],
    "dart": [
        ("aes.sbox", "uint8", "final NAME = Uint8List.fromList([LIST]);", "0x{:02x}".format),
        ("keccak.rc", "int64", "const List<int> NAME = [LIST];", "0x{:016x}".format),
        ("nf4", "float64", "const NAME = <double>[LIST];", short_float("")),
    ],
    "php": [
        ("aes.sbox", "uint8", "$NAME = array(LIST);", "0x{:02X}".format),
        ("sha256.k", "int32", "const NAME = [LIST];", decimal(32)),
        ("keccak.rc", "int64", "$NAME = [LIST];", decimal(64)),
    ],
    "lua": [
        ("aes.sbox", "uint8", "local NAME = {[0] = LIST}", "0x{:02x}".format),
        ("keccak.rc", "int64", "local NAME = {LIST}", "0x{:016x}".format),
        ("nf4", "float64", "local NAME = {LIST}", repr),
    ],
    "ruby": [
        ("aes.sbox", "uint8", "NAME = [LIST].freeze", "0{:o}".format),
        ("keccak.rc", "uint64", "NAME = [LIST]", "0x{:019_x}".format),
        ("nf4", "float64", "NAME = [LIST]", repr),
    ],
    "gfortran": [
        ("ggml.kvalues_iq4nl", "int8", "integer(int8), parameter :: NAME(*) = [LIST]", "{}_int8".format),
        ("sha256.k", "int32", "integer :: NAME(64) = (/ LIST /)", decimal(32)),
        ("nf4", "float64", "double precision :: NAME(16) = [LIST]", "{!r}d0".format),
        ("nf4", "float64", "real(real64) :: NAME(16) = [LIST]", "{!r}_real64".format),
        ("nf4", "float32", "real :: NAME(16) = [LIST]", repr),
    ],
    "gfortran-fixed": [
        ("ggml.kvalues_iq4nl", "int32", "      integer NAME(16)\n      data NAME /LIST/", str),
        ("nf4", "float32", "      real*4 NAME(16)\n      data NAME /LIST/", lambda v: f"{v:.8e}".replace("e", "d")),
    ],
    "ptxas": [
        ("ggml.kvalues_iq4nl", "uint8", ".visible .global .b8 NAME[16] = {LIST};", str),
        ("nf4", "float32", ".visible .global .f32 NAME[16] = {LIST};", lambda v: f"0f{bits_of(v):08X}"),
        ("nf4", "float32", ".visible .global .b32 NAME[16] = {LIST};", lambda v: f"0f{bits_of(v):08X}"),
    ],
    "as": [("sha256.k", "uint32", "NAME: .long LIST", "0x{:08x}".format)],
    "nasm": [("aes.sbox", "uint8", "NAME: db LIST", "{:03}".format), ("aes.sbox", "uint8", "NAME db LIST", "0{:02X}h".format)],
}  # fmt: skip
PLANTS = 8  # in each copy


def bits_of(value):
    return int(np.float32(value).view(np.uint32))


def planted(values, rng):
    """Another entry's value, which may need a sign, a cast or a suffix that the right one does not, or lack them."""
    at = rng.choice([0, len(values) - 1, *rng.sample(range(len(values)), 6)])
    kind = rng.choice(["changed", "changed", "changed", "dropped", "doubled"])
    other = rng.choice([value for value in values if value != values[at]])
    return values[:at] + {"changed": [other], "dropped": [], "doubled": [values[at]] * 2}[kind] + values[at + 1 :]


def right_values(original, dtype):
    values = ORIGINALS[original]
    if dtype.startswith("float"):
        return as_stored(values, dtype)
    bits = int(dtype.lstrip("uint"))
    return [value % 2**bits if dtype[0] == "u" else signed(value, bits) for value in values]


@pytest.mark.parametrize("name", TOOLCHAINS)
def test_a_mended_table_compiles_to_the_right_values(project, name):
    toolchain, rng = TOOLCHAINS[name], random.Random(name)
    tables, rules, expected = [], [], []
    for at, (original, dtype, declaration, spell) in enumerate(COPIES[name] * PLANTS):
        source = declaration.replace("LIST", ", ".join(map(spell, planted(ORIGINALS[original], rng))))
        if toolchain.file.endswith(".f"):
            source = re.sub(r"([^,]*,[^,]*,)(?=.*,)", r"\1\n     &", source)
        tables.append(Declared(f"T{at}", dtype, source.replace("NAME", f"T{at}")))
        rules.append(f"[[table]]\nid = 't{at}'\ncanonical = '{original}'\ncopies = ['{toolchain.file}::T{at}']")
        expected.append(right_values(original, dtype))
    project.write(toolchain.file, toolchain.source(tables))
    project.config("\n".join(rules))
    run = project.check("--fix")
    assert not [(finding["symbol"], finding["message"], finding["notes"]) for finding in run.findings]
    assert run.data["summary"]["fixed"] == len(tables)
    assert toolchain.stored(project.root, tables) == expected
