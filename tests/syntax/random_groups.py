"""Random lists, maps, enums and switches: ordinary members, with a trap in the middle or around them.

These words are replaced in every text of a shape or a trap:

KEY, Key, key   a member's name. A trap's own member is SEEK. It may add FLUSH, or only seem to add LEGACY
VALUE           a number below 200, which is greater each time
OTHER           a number that no member has, and that a byte holds
WIDE            a number that 16 bits cannot hold
AT              the place of the trap's member
"""

import itertools
import re
from typing import NamedTuple

from building import LANGUAGES
from items import Sample, lines
from matrix import misleading_names

KEYS = ["open", "read", "write", "close", "stat", "link", "mount", "poll"]
NAMED_IN_EACH_SHAPE = 3  # samples that take a value from a misleading name


class Trap(NamedTuple):
    """What is left empty is as in the shape."""

    middle: str = ""
    before: str = ""
    after: str = ""
    head: str = ""
    tail: str = ""
    files: dict[str, str] = {}  # noqa: RUF012


class Shape(NamedTuple):
    kind: str  # of the rule
    symbol: str
    head: str
    members: list[str]  # the ways to write one; the first states its value
    tail: str
    probe: str  # for the member with a key, or else for the whole list
    traps: dict[str, Trap]

    @property
    def is_keyed(self):
        return "key" in self.probe.lower()


def later(**statements):
    """Traps that are a statement after the group."""
    return {name.replace("_", " "): Trap(after=f"«{statement}»") for name, statement in statements.items()}


def samples(rng, language, shapes):
    """Each trap once, a few misleading names, and half as many ordinary samples as those."""
    names = list(misleading_names(language).items())
    for name, shape in shapes.items():
        traps = list(shape.traps.items())
        for label, spelling in rng.sample(names, min(len(names), NAMED_IN_EACH_SHAPE)):
            middle = keyed(shape.members[0], "seek").replace("VALUE", spelling.value)
            traps.append((label, Trap(middle, spelling.before, files=spelling.files)))
        for label, trap in [*traps, *[("ordinary", Trap())] * (len(traps) // 2 + 1)]:
            yield sample(rng, language, shape, f"{name}: {label}", trap)


def sample(rng, language, shape, label, trap):
    keys = rng.sample(KEYS, rng.randint(3, 6))
    members = [keyed(rng.choice(shape.members if at else shape.members[:1]), key) for at, key in enumerate(keys)]
    place = rng.randrange(1, len(keys))
    members.insert(place, trap.middle or keyed(shape.members[0], "seek"))
    text = lines(trap.before, trap.head or shape.head, *members, trap.tail or shape.tail, trap.after)
    fill = filler(rng, place)
    probes = probes_of(shape, [*keys, "seek"], trap.middle)
    item = LANGUAGES[language].item(label, fill(text), {name: fill(each) for name, each in trap.files.items()}, probes)
    meaning = by_key if shape.is_keyed else lambda values: values["all"]
    return Sample(shape.kind, shape.symbol, item, trap == Trap(), meaning, lambda values: source_of(meaning(values)))


def keyed(text, key):
    return text.replace("KEY", key.upper()).replace("Key", key.title()).replace("key", key)


def filler(rng, place):
    tens, other = itertools.count(90, 10), rng.randrange(200, 250)
    numbers = {
        "VALUE": lambda: next(tens) + rng.randrange(3),  # leaves room for members that count on from it
        "OTHER": lambda: other,
        "WIDE": lambda: rng.randint(1, 9) << 16 | rng.randint(1, 70),
        "AT": lambda: place,
    }
    return lambda text: re.sub(rf"\b({'|'.join(numbers)})\b", lambda word: str(numbers[word[0]]()), text)


def probes_of(shape, keys, middle):
    if not shape.is_keyed:
        return {"all": shape.probe}
    probes = {key: keyed(shape.probe, key) for key in keys}
    if "FLUSH" in middle.upper():
        probes["flush"] = f"«{keyed(shape.probe, 'flush')}»"
    if "LEGACY" in middle.upper():
        probes["legacy"] = f"«¦{keyed(shape.probe, 'legacy')}»"
    return probes


def by_key(values):
    return {key: value for key, (value,) in values.items()}


def source_of(values):
    return f"original = {values!r}\n".replace("inf", "1e999")
