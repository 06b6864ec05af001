"""What leads to each table of some packs, so that a run opens only those that it needs.

The catalogue of the built-in packs is written with them, into `rules/index/`.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from operator import and_
from typing import NamedTuple

from consistency_lint.tables.compare.index import CROWD, Index, Key, plain_views
from consistency_lint.tables.known.columns import record_keys
from consistency_lint.tables.known.packs import PAGE_BYTES, Packed, read_pack
from consistency_lint.tables.model import Canon, Kind

NAMES_FILE, KEYS_FILE = "index/names.json", "index/keys.json"
_FINGERPRINT_MASK = 2**30 - 1


class Catalogue(NamedTuple):
    """Tables are given by their numbers."""

    ids: dict[str, int]  # aliases too
    forms: dict[str, list[int]]  # every encoding of an id
    names: list[str]  # that only a known table bears
    words: dict[str, list[int]]  # a name that has none of a table's words says nothing about it
    lengths: list[int]  # of every table
    alphabets: list[int]
    pages: list[int]
    page_characters: list[int]  # those that are too large for a byte
    records: list[int]
    record_counts: list[int]  # their numbers of rows


class Group(NamedTuple):
    """The fingerprints of the keys that lead to just these tables."""

    tables: list[int]
    fingerprints: list[int]


def fingerprints(keys: Iterable[Key]) -> Iterator[int]:
    """Python's hash of numbers is the same in every run. Two keys may share one, which only opens a table in vain."""
    return map(and_, map(hash, keys), repeat(_FINGERPRINT_MASK))


def hash_sample() -> list[int]:
    """Another kind of Python may hash in another way, and cannot use fingerprints that this one wrote."""
    return list(fingerprints([(1, -2, 0.3, 2**63), (2**40,)]))


def index_of(canon: Canon) -> Index:
    index = Index()
    if canon.discover == "value" and canon.kind is Kind.NUMBERS:
        index.add(canon, plain_views(canon))
    return index


def catalogue_of(tables: Sequence[Packed]) -> Catalogue:
    ids: dict[str, int] = {}
    forms, words = defaultdict(list), defaultdict(list)
    of_kind: dict[Kind, dict[int, Canon]] = defaultdict(dict)
    for number, (canon, aliases) in enumerate(tables):
        forms[canon.id].append(number)
        if not canon.form:
            ids |= dict.fromkeys([canon.id, *aliases], number)
        if canon.discover == "value":
            of_kind[canon.kind][number] = canon
        if canon.kind is Kind.NUMBERS:
            for word in sorted(canon.names.union(*(phrase[0] for phrase in canon.claims + canon.hints))):
                words[word].append(number)
    pages = of_kind[Kind.CODE_PAGE]
    return Catalogue(
        ids=ids,
        forms=dict(forms),
        names=sorted({name for canon, _ in tables for name in canon.names}),
        words=dict(words),
        lengths=[len(canon.values) for canon, _ in tables],
        alphabets=list(of_kind[Kind.ALPHABET]),
        pages=list(pages),
        page_characters=sorted({int(each) for page in pages.values() for each in page.values if each >= PAGE_BYTES}),
        records=list(of_kind[Kind.RECORDS]),
        record_counts=sorted({len(each.values) // len(each.columns) for each in of_kind[Kind.RECORDS].values()}),
    )


def groups_of(tables: Sequence[Packed]) -> list[Group]:
    holders = defaultdict(list)
    for number, (canon, _) in enumerate(tables):
        is_records = canon.kind is Kind.RECORDS and canon.discover == "value"
        for fingerprint in set(fingerprints(record_keys(canon) if is_records else index_of(canon).keys())):
            holders[fingerprint].append(number)
    groups = defaultdict(list)
    for fingerprint, numbers in sorted(holders.items()):
        if len(numbers) <= CROWD:
            groups[tuple(numbers)].append(fingerprint)
    return [Group(list(numbers), groups[numbers]) for numbers in sorted(groups)]


def index_files(packs: Mapping[str, str]) -> dict[str, str]:
    """The texts of the index, by their names, for packs that have one table on each line after the first."""
    tables, places = [], []
    for name, text in sorted(packs.items()):
        for line, table in enumerate(read_pack(text.encode()), 1):
            if isinstance(table, str):
                raise ValueError(f"{name}: {table}")
            tables.append(table)
            places.append([name, line])
    sizes = {name: len(text.encode()) for name, text in packs.items()}
    names = {"hash": hash_sample(), "sizes": sizes, "places": places, "catalogue": catalogue_of(tables)._asdict()}
    lines = (json.dumps(group, separators=(",", ":")) for group in groups_of(tables))
    return {NAMES_FILE: json.dumps(names) + "\n", KEYS_FILE: "[\n" + ",\n".join(lines) + "\n]\n"}
