"""Random structs: ordinary members, with a trap among them or around them.

A trap's own member is called `m`. A trap stands between a `char` and an `int`, so that a misreading moves something.
"""

from collections.abc import Callable
from typing import NamedTuple

from building import LANGUAGES
from items import Sample, lines
from matrix import misleading_names

NAMED = 8  # samples that take a length from a misleading name
PAIRED = 8  # samples with two traps, one among the members and one around them
FLOAT, POINTER = 8, 5  # as __builtin_classify_type gives them


class Trap(NamedTuple):
    """What is left empty is as in the dialect."""

    member: str = ""
    before: str = ""
    after: str = ""
    head: str = ""
    tail: str = ""
    files: dict[str, str] = {}  # noqa: RUF012
    paths: tuple[str, ...] = ()  # to the numbers that it brings: `m`, `m[0]`, or `m.x` in an inner struct


class Dialect(NamedTuple):
    symbol: str
    head: str
    tail: str
    types: list[str]  # the first has one byte, and the second four
    member: Callable[[str, str, object], str]  # from a name, a type and a length or None
    probes: dict[str, str]  # the `offset`, `size` and `class` of PATH
    size: str
    among: dict[str, Trap]
    around: dict[str, Trap]


def samples(rng, language, dialect):
    """Each trap once, a few misleading names and pairs of traps, and half as many ordinary samples as those."""
    traps = [*dialect.among.items(), *dialect.around.items()]
    for label, spelling in rng.sample(list(misleading_names(language).items()), NAMED):
        member = dialect.member("m", dialect.types[1], spelling.value)
        traps.append((label, Trap(member, spelling.before, files=spelling.files, paths=("m[0]",))))
    for _ in range(PAIRED):
        (inner, among), (outer, around) = rng.choice([*dialect.among.items()]), rng.choice([*dialect.around.items()])
        traps.append((f"{inner}, and {outer}", paired(among, around)))
    for label, trap in [*traps, *[("ordinary", Trap())] * (len(traps) // 2 + 1)]:
        yield sample(rng, language, dialect, label, trap)


def paired(among, around):
    return around._replace(
        member=lines(among.member, around.member),
        before=lines(among.before, around.before),
        files=among.files | around.files,
        paths=among.paths + around.paths,
    )


def sample(rng, language, dialect, label, trap):
    byte, word = dialect.types[:2]
    ordinary = [
        (name, rng.choice(dialect.types), rng.choice([None, None, 2, 3])) for name in "uvw"[: rng.randint(0, 3)]
    ]
    first, rest = [("a", byte, None)], [("b", byte, None), ("c", word, None), *ordinary]
    members = [dialect.member(*each) for each in first + rest]
    members.insert(len(first), trap.member)
    text = lines(trap.before, trap.head or dialect.head, *members, trap.tail or dialect.tail, trap.after)
    paths = [f"{name}[0]" if length else name for name, _, length in first + rest] + [*trap.paths]
    item = LANGUAGES[language].item(label, text, trap.files, probes_of(dialect, paths))
    return Sample("struct", dialect.symbol, item, trap == Trap(), places, source_of)


def probes_of(dialect, paths):
    """A path in «» is one that only the written struct has, or only the misread one."""
    probes = {"size": dialect.size}
    for marked in paths:
        lane = marked.strip("«¦»")
        whole = lane.removesuffix("[0]")
        asked = {"offset": ("offset", whole), "size": ("size", whole), "lane": ("size", lane), "class": ("class", lane)}
        for fact, (probe, path) in asked.items():
            probes[f"{whole} {fact}"] = marked.replace(lane, dialect.probes[probe].replace("PATH", path))
    return probes


class Field(NamedTuple):
    offset: int
    size: int
    declaration: str  # of NAME, in C


def fields_of(values):
    """By path, in the order of their offsets."""
    fields = {}
    for path in {name.split()[0] for name in values} - {"size"}:
        offset, size, lane, kind = (values[f"{path} {fact}"][0] for fact in ("offset", "size", "lane", "class"))
        lane = min(lane, 8)
        plain = {FLOAT: "float" if lane == 4 else "double", POINTER: "void *"}.get(kind, f"uint{8 * lane}_t")
        fields[path] = Field(offset, size, f"{plain} NAME" + f"[{size // lane}]" * (size > lane))
    return dict(sorted(fields.items(), key=lambda each: each[1]))


def places(values):
    """Another width alone is left out: where padding makes up for it, no data moves."""
    return values["size"], {path: (each.offset, values[f"{path} class"] == [FLOAT]) for path, each in fields_of(values).items()}  # fmt: skip


def source_of(values):
    """A packed struct with its padding written out. An inner struct's members get other names."""
    fields = fields_of(values)
    inner = [field for path, field in fields.items() if "." in path]
    outer = {path: field for path, field in fields.items() if "." not in path}
    if inner:
        start, end = inner[0].offset, inner[-1].offset + inner[-1].size
        renamed = dict(zip(["first", "second", "third"], inner, strict=False))
        outer["m"] = Field(start, end - start, "struct inner NAME")
    definitions = [packed("inner", renamed, start, end)] if inner else []
    return lines("#include <stdint.h>", *definitions, packed("original", outer, 0, *values["size"]))


def packed(name, fields, start, end):
    members, at = [], start
    for path, field in [*sorted(fields.items(), key=lambda each: each[1]), ("", Field(end, 0, ""))]:
        if field.offset > at:
            members.append(f"uint8_t pad{at}[{field.offset - at}];")
        if path:
            members.append(f"{field.declaration.replace('NAME', path)};")
        at = field.offset + field.size
    return f"struct __attribute__((packed)) {name} {{ {' '.join(members)} }};"
