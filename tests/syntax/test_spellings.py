"""One number is spelled in many ways, and consumed by a table's entry, an enum's member and an array's length.

The compiler says what the number is. Every consumer must then understand the spelling, or every one must refuse it.
"""

from typing import NamedTuple

import pytest
from building import LANGUAGES
from items import lines
from matrix import SPELLINGS
from pinning import AGREES, DRIFTS, REFUSED, Pin, check_in, verdicts
from spellings import DECOY


class Consumer(NamedTuple):
    symbol: str
    source: str
    probe: str  # gives VALUE back


ORIGINALS = {
    "table": "original = [101, VALUE, 103]\n",
    "fact": "original = {'open': 101, 'read': VALUE, 'close': 103}\n",
    "struct": "struct original { unsigned char data[VALUE]; unsigned char last; };\n",
}

IN_C = {
    "table": Consumer("table$", "const int table$[] = {101, VALUE, 103};", "SCOPEtable$[1]"),
    "fact": Consumer("op$", "enum op$ { OP$_OPEN = 101, OP$_READ = VALUE, OP$_CLOSE = 103 };", "SCOPEOP$_READ"),
    "struct": Consumer("record$", "struct record$ { unsigned char data[VALUE]; unsigned char last; };", "offsetof(struct SCOPErecord$, last)"),
}  # fmt: skip

CONSUMERS = {
    "c": IN_C,
    "c++": IN_C,
    "rust": {
        "table": Consumer("TABLE", "pub const TABLE: [usize; 3] = [101, VALUE, 103];", "s$::SCOPETABLE[1]"),
        "fact": Consumer("Op", "#[repr(usize)]\npub enum Op { Open = 101, Read = VALUE, Close = 103 }", "s$::SCOPEOp::Read as usize"),
        "struct": Consumer("Record", "#[repr(C)]\npub struct Record { pub data: [u8; VALUE], pub last: u8 }", "std::mem::offset_of!(s$::SCOPERecord, last)"),
    },
    "python": {
        "table": Consumer("TABLE", "TABLE = [101, VALUE, 103]", "s$.item.TABLE[1]"),
        "fact": Consumer("Op", "import enum\nclass Op(enum.IntEnum):\n    OPEN = 101\n    READ = VALUE\n    CLOSE = 103", "s$.item.Op.READ.value"),
    },
    "go": {
        "table": Consumer("Table", "var Table = [...]int{101, VALUE, 103}", "s$.Table[1]"),
        "fact": Consumer("Op*", "const (\nOpOpen = 101\nOpRead = VALUE\nOpClose = 103\n)", "s$.OpRead"),
    },
    "java": {
        "table": Consumer("TABLE", "public static final int[] TABLE = {101, VALUE, 103};", "s$.Item.TABLE[1]"),
        "fact": Consumer("Op", "public enum Op {\nOPEN(101), READ(VALUE), CLOSE(103);\npublic final int code;\nOp(int code) { this.code = code; }\n}", "s$.Item.Op.READ.code"),
    },
    "zig": {
        "table": Consumer("table", "pub const table = [_]usize{ 101, VALUE, 103 };", '@import("s$/item.zig").table[1]'),
        "fact": Consumer("Op", "pub const Op = enum(usize) { open = 101, read = VALUE, close = 103 };", '@intFromEnum(@import("s$/item.zig").Op.read)'),
        "struct": Consumer("Record", "pub const Record = extern struct { data: [VALUE]u8, last: u8 };", '@offsetOf(@import("s$/item.zig").Record, "last")'),
    },
}  # fmt: skip


def consumed(language, label, spelling):
    consumers = CONSUMERS[language]
    sources = [each.source.replace("VALUE", spelling.value) for each in consumers.values()]
    probes = {kind: each.probe.replace("SCOPE", spelling.scope) for kind, each in consumers.items()}
    item = LANGUAGES[language].item(label, lines(spelling.before, *sources, spelling.after), spelling.files, probes)
    return item._replace(files={name: text.replace("\n", spelling.newline) for name, text in item.files.items()})


def the_value(item, probed):
    values = {value for (value,) in probed.values()}
    assert len(values) == 1 and DECOY not in values, f"the compiler gives {probed}:\n{item.listing()}"
    return values.pop()


@pytest.mark.parametrize("language", SPELLINGS)
def test_every_consumer_reads_a_spelling_as_the_compiler_does_or_refuses_it(project, tmp_path, language):
    spellings, consumers = SPELLINGS[language], CONSUMERS[language]
    items = [consumed(language, *each).as_written(at) for at, each in enumerate(spellings.all.items())]
    right = [*map(the_value, items, LANGUAGES[language].values(tmp_path / "build", items))]
    wrong = [DECOY if each.has_decoy else value + 1 for each, value in zip(spellings.all.values(), right, strict=True)]
    check_in(project, LANGUAGES[language], items)

    faults = {}
    for values, if_understood in ((right, AGREES), (wrong, DRIFTS)):
        pins = [
            Pin(kind, item, consumer.symbol, ORIGINALS[kind].replace("VALUE", str(value)))
            for item, value in zip(items, values, strict=True)
            for kind, consumer in consumers.items()
        ]
        for pin, verdict in zip(pins, verdicts(project, pins), strict=True):
            if verdict.outcome != (if_understood if pin.item.label in spellings.understood else REFUSED):
                at = pin.item.number
                faults.setdefault(at, {}).setdefault(pin.kind, f"against {values[at]}, the {pin.kind} {verdict}")

    report = [f"{len(faults)} of {len(items)} spellings are misjudged."]
    for at, said in sorted(faults.items()):
        wanted = "understood" if items[at].label in spellings.understood else "refused"
        report.append(lines(f"=== {items[at].label}: it is {right[at]}, and must be {wanted}", *said.values()) + items[at].listing())  # fmt: skip
    if faults:
        pytest.fail("\n".join(report), pytrace=False)
