import json
import struct

import pytest
from samples import GRID, LEVELS, NF4, SBOX, c_table, changed, known, listed, noise

CRC32 = known("crc32")
BASE64 = [value if value or at == 65 else -1 for at, value in enumerate(known("base64.decode"))]
IQ2 = known("ggml.iq2xxs_grid")


def repack(values, source, target, order="<"):
    data = struct.pack(f"{order}{len(values)}{source}", *values)
    return struct.unpack(f"{order}{len(data) // struct.calcsize(target)}{target}", data)


def floats(spell=repr):
    return lambda values: c_table([float(value) for value in values], kind="float", spell=spell)


FORMS = {
    "equal": ("ggml.iq3s_grid", GRID, c_table),
    "split into 8-bit entries": (
        "ggml.iq3s_grid",
        GRID,
        lambda v: c_table(repack(v, "I", "B"), kind="uint8_t"),
    ),
    "split into 32-bit entries": ("ggml.iq2xxs_grid", IQ2, lambda v: c_table(repack(v, "Q", "I"))),
    "split into 32-bit entries, high part first": (
        "sha512.k",
        known("sha512.k"),
        lambda v: c_table(repack(v, "Q", "I", ">")),
    ),
    "packed into 32-bit entries": ("aes.sbox", SBOX, lambda v: c_table(repack(v, "B", "I"))),
    "of the other signedness": ("crc32", CRC32, lambda v: c_table(repack(v, "I", "i"), kind="int")),
    "x4": ("ggml.iq3s_grid", GRID, lambda v: c_table([each * 4 for each in v])),
    "+128": ("ggml.kvalues_iq4nl", LEVELS, lambda v: c_table([each + 128 for each in v])),
    "reversed": ("sha256.k", known("sha256.k"), lambda v: c_table(v[::-1])),
    "as floats": ("ggml.kvalues_iq4nl", LEVELS, floats()),
    "x0.5, as floats": (
        "ggml.kvalues_mxfp4",
        known("ggml.kvalues_mxfp4"),
        lambda v: floats()([x / 2 for x in v]),
    ),
    "rounded": ("bnb.nf4", NF4, floats("{:.4f}".format)),
    "as f32 bit patterns": ("bnb.nf4", NF4, lambda v: c_table(repack(v, "f", "I"))),
    "as f32 bit patterns, split into 8-bit entries": (
        "bnb.nf4",
        NF4,
        lambda v: c_table(repack(v, "f", "B"), kind="uint8_t"),
    ),
    "as f16 bit patterns, packed into 32-bit entries": (
        "ggml.kvalues_iq4nl",
        LEVELS,
        lambda v: c_table(repack(v, "e", "I")),
    ),
    "reversed, repeated 4 times": (
        "ggml.kvalues_iq4nl",
        LEVELS,
        lambda v: c_table(LEVELS[::-1] * 2 + v[::-1] + LEVELS[::-1], kind="int"),
    ),
    "entries 0-255": ("ggml.iq3s_grid", GRID, lambda v: c_table(v[:256])),
}


@pytest.mark.parametrize("relation", FORMS)
def test_a_copy_is_recognised_and_its_drift_found_and_fixed(project, relation):
    name, values, spell = FORMS[relation]
    if len(values) == len(LEVELS):  # so few numbers are surely a known table only under its name
        unnamed = spell

        def spell(values):
            return unnamed(values).replace(" t[", f" {name.rpartition('_')[2].replace('bnb.', '')}_copy[")

    project.write("a.c", spell(values))
    assert [(each["canonical"], each["relation"], each["status"]) for each in project.tables()] == [
        (name, relation, "equal")
    ]
    project.write("a.c", spell(changed(values, 11, values[11] + (0.01 if values is NF4 else 2))))
    run = project.check()
    assert (run.status, run.indices) == (1, [11])
    assert project.check("--fix", "--unsafe-fixes").status == 0
    assert project.read("a.c") == spell(values)


ALL_KNOWN = "aes.inv_sbox md5.k md5.shifts keccak.rc keccak.rho sha256.h jpeg.zigzag jpeg.quant_luminance ima.step"
ALL_KNOWN += " jpeg.quant_chrominance deflate.length_base deflate.distance_base deflate.distance_extra ggml.ksigns64"
ALL_KNOWN += " deflate.code_length_order ggml.ksigns_iq2xs ggml.iq1s_grid crc32c crc8.poly31 crc16.poly1021"
ALL_KNOWN += " crc16.poly8005_reflected crc24.poly864cfb crc64.poly42f0e1eba9ea3693_reflected crc5.poly05_reflected"
ALL_KNOWN += " crc32.poly04c11db7_reflected_nibble"


@pytest.mark.parametrize("name", ALL_KNOWN.split())
def test_one_wrong_entry_anywhere_in_a_known_table(project, name):
    values = known(name)
    for index in (1, len(values) // 2, len(values) - 2):
        project.write("a.py", f"t = [{listed(changed(values, index))}]")
        run = project.check()
        assert ([each["canonical"] for each in run.findings], run.indices) == ([name], [index])


@pytest.mark.parametrize("gap", [range(1), range(1, 2), range(16, 32), range(128, 129), range(255, 256)])
@pytest.mark.parametrize("name", ["crc32", "crc16.poly1021", "crc8.poly07_reflected", "aes.sbox"])
def test_dropped_entries_are_one_edit(project, name, gap):
    values = known(name)
    project.write("a.c", c_table(values[: gap.start] + values[gap.stop :], size=256))
    run = project.check()
    assert (len(run.findings), run.indices) == (1, list(gap))


def test_base64_tables_may_use_any_sentinel_but_not_lose_a_letter(project):
    for sentinel, length in ((-1, 256), (255, 128), (64, 123)):
        values = [sentinel if value < 0 else value for value in BASE64[:length]]
        project.write("a.c", c_table(changed(values, 61, 0), kind="int"))
        assert project.tables()[0]["status"] == "equal"
        project.write("a.c", c_table(changed(values, 65, sentinel), kind="int"))
        assert project.check().indices == [65]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.c", c_table(noise(512, 28), "IQ3S_GRID")),
        ("a.c", c_table(GRID[:256], "iq3s_grid")),
        ("a.c", c_table(known("ggml.iq2xs_grid"), "kIq2sGrid", "uint64_t")),
        ("a.c", "static const uint32_t iq3s_grid[512] = {0};"),
        ("a.rs", "pub const IQ3S_GRID: [u32; 512] = [0; 512];"),
        ("a.py", f"NF4_CODEBOOK = {[(i - 7.5) / 7.5 for i in range(16)]}"),
    ],
    ids=["invented", "truncated", "another table", "zeros", "repeated zeros", "uniform"],
)
def test_a_famous_name_with_other_content(project, name, text):
    project.write(name, text)
    assert project.check().status == 1


def times(a, b):
    return (a if b & 1 else 0) ^ times(a << 1 ^ (0x11B if a & 0x80 else 0), b >> 1) if b else 0


LOOK_ALIKES = {
    "another sentinel": c_table([*known("deflate.distance_base"), 32768])
    + c_table([*known("deflate.distance_base"), 0, 0], "u"),
    "an encoder's last length": c_table([*(v - 3 for v in known("deflate.length_base")[:-1]), 0]),
    "sign and magnitude": c_table([*range(8), *range(0, -8, -1)], kind="int"),
    "counting": c_table(range(256)),
    "powers of two": c_table([1 << bit for bit in range(8)]),
    "AES multiplication": "".join(c_table([times(a, b) for a in range(256)], f"mul{b}") for b in (2, 3, 9, 14)),
    "another base64 alphabet": c_table(changed(changed(BASE64, 43, -1), 47, -1), kind="int"),
    "BLAKE2's first state": c_table(changed(known("sha256.h"), 0, 0x6B08E647)),
    "shuffle masks": c_table([*range(16)], "mask") + "void f() {" + c_table([*range(14), 15, 14], "mask") + "}",
    "code pages": c_table([*range(128), *noise(8, 8), *range(136, 256)], "a") + c_table(range(256), "b"),
    "a related name": c_table(noise(512), "iq3s_grid_lookup"),
    "a buffer filled later": "static uint32_t iq3s_grid[512] = {0};",
    "commented out": f"/* {c_table(changed(GRID, 3))} */",
    "the = {0} idiom and padding": "const int a[64] = {0};"
    + c_table(noise(32), "b", size=64)
    + c_table(noise(256), "c", size=257),
    "subtraction": c_table(["256 -1", *range(20)], "a") + c_table(["-4 - 1", "3-1", *range(20)], "b", "int"),
    "CRC slices": c_table(known("crc32.poly04c11db7_reflected_x4"))
    + c_table(known("crc32.poly04c11db7_reflected_x4")[256:512], "u"),
    "repeated bytes": c_table([0x0A0A + 0x1010 * at for at in range(15)], kind="uint16_t"),
    "a branch for one entry": c_table(
        changed(SBOX, 250, f"\n#if A\n1,\n#else\n{SBOX[250]},\n#endif\n{SBOX[251]}")[:251] + SBOX[252:]
    ),
    "a macro with several entries": c_table([*GRID[:100], "SOME_MORE", *GRID[104:]]),
    "a broadcast mask": c_table([0x01010101 * min(at, 14) for at in range(16)]),
    "half an IMA index table": c_table([-1, -1, -1, -1, 2, 4, 6, 8], "ima_index_table", "int"),
    "bit-interleaved Keccak": c_table(
        [int(f"{rc:064b}"[odd::2], 2) for rc in known("keccak.rc") for odd in (1, 0)], "keccak_rc"
    ),
    "another JPEG quality": c_table([(q + 1) // 2 for q in known("jpeg.quant_luminance")], "std_luminance_quant_tbl"),
    "mostly zeros": c_table([3, 1, 1, 2, 7, *[0] * 40, 1, 2, 3, *[0] * 80], kind="uint8_t"),
}


@pytest.mark.parametrize("case", LOOK_ALIKES)
def test_look_alikes_are_silent(project, case):
    project.write("a.c", LOOK_ALIKES[case])
    assert project.check().findings == []


def test_each_row_of_a_table_of_tables_is_checked(project):
    rows = known("jpeg.quant_luminance"), changed(known("jpeg.quant_chrominance"), 9)
    project.write("a.c", f"const int q[2][64] = {{{{{listed(rows[0])}}}, {{{listed(rows[1])}}}}};")
    run = project.check()
    assert (run.findings[0]["symbol"], run.indices) == ("q[1]", [9])
    assert project.check("--fix", "--unsafe-fixes").status == 0


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("a.py", lambda v: f"S = {bytes(v)!r}"),
        ("a.py", lambda v: f'S = bytes.fromhex("{bytes(v).hex()}")'),
        ("a.go", lambda v: 'const s = "' + "".join(f"\\x{each:02X}" for each in v) + '"'),
        ("a.s", lambda v: "s:\n" + "".join(f"\t.byte 0x{each:02x}\n" for each in v)),
        ("a.java", lambda v: f"byte[] s = {{{listed(v, '(byte) 0x{:02x}'.format)}}};"),
        ("a.c", lambda v: 'char *s = "uchar t[] = {"\n' + "".join(f'"{each},\\n"\n' for each in v) + '"};";'),
        (
            "a.py",
            lambda v: 'lines = [\n"uchar t[] = {",\n' + "".join(f'"{each},",\n' for each in v) + '"};",\n]',
        ),
        ("a.inc", listed),
        ("a.cs", lambda v: "f();\n" + "".join(f'b.AppendLine("{line}");\n' for line in c_table(v).splitlines())),
        ("a.c", lambda v: c_table(v, spell="SWAP({})".format)),
        ("a.c", lambda v: f"int t[256] = {{\n#if LITTLE\n{listed(v)}\n#else\n{listed(noise(256))}\n#endif\n}};"),
        ("a.json", lambda v: json.dumps({"t": [v[at : at + 4] for at in range(0, 256, 4)]}, indent=2)),
        ("a.c", lambda v: f"void f() {{ use((const uint8_t[]){{{listed(v)}}}); }}"),
    ],
)
def test_other_notations_are_found_and_fixed(project, name, spell):
    project.write(name, spell(changed(SBOX, 4)))
    assert project.check().indices == [4]
    assert project.check("--fix", "--unsafe-fixes").status == 0
    assert project.read(name) == spell(SBOX)


def test_two_unknown_tables_that_nearly_agree_are_a_warning(project):
    project.write("a.c", c_table(noise(128), "first"))
    project.write("b.rs", f"const SECOND: [u8; 512] = [{listed(repack(changed(noise(128), 77), 'I', 'B'))}];")
    run = project.check()
    (finding,) = run.findings
    assert (run.status, finding["severity"], run.indices) == (0, "warning", [77])
    assert (finding["path"], finding["related"]["path"]) == ("b.rs", "a.c")
    assert project.check("--strict").status == 1
    assert "neither side is known to be right" in project.cli("check", "--fix").out


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("a.zig", "const t: [256]u8 = .{"),
        ("a.go", "var t = [...]uint8{"),
        ("a.java", "int[] t = new int[] {"),
        ("a.h", "public: int t[] = {"),
    ],
)
def test_a_type_is_not_taken_for_the_name(project, name, head):
    project.write(name, f"{head}{listed(SBOX)}}};")
    assert project.tables()[0]["symbol"] == "t"


def test_a_cut_off_initialiser(project):
    project.write("a.c", c_table(noise(200), size=256))
    run = project.check()
    assert (run.status, run.codes) == (0, ["table-length"])


def test_a_missing_comma_is_found_and_fixed(project):
    clean = "const int8_t t[16] = {PAIR(6, -1), PAIR(9, -1), 7, -1, 10, -1, 8, -1, 11, -1, -1, -1, -1, -1};"
    project.write("a.c", clean.replace("-1, -1, -1}", "-1 -1, -1}"))
    run = project.check()
    assert (run.codes, run.indices) == (["table-missing-comma"], [13])
    project.write("a.c", c_table(LEVELS, kind="int8_t").replace("-127,", "-127"))
    assert "table-missing-comma" in project.check().codes
    assert project.check("--fix").status == 1
    assert project.check("--fix", "--unsafe-fixes").status == 0
    assert project.read("a.c") == c_table(LEVELS, kind="int8_t")


def test_entries_that_cannot_be_evaluated_are_not_counted_as_agreement(project):
    project.write("a.c", c_table(changed(GRID, 5, "ELSEWHERE")))
    summary = project.check().data["summary"]
    assert summary["tables"] == 0
    assert any("cannot be evaluated" in line for line in summary["skipped"])
