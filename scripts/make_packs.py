"""Writes rules/: the packs, and their index.

    python scripts/make_packs.py [FOLDER]

Tables with a definition are derived from it; the rest are a format's published constants.
"""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

from packs import (
    alphabets,
    audio,
    calendars,
    ciphers,
    codebooks,
    codecs,
    codepages,
    colour,
    crypto,
    des,
    facts,
    ggml,
    huffman,
    processors,
    qr,
    runge_kutta,
)

from consistency_lint.tables.known.library import KEYS_FILE, NAMES_FILE
from consistency_lint.tables.known.packs import read_table
from consistency_lint.tables.known.search import keys_of

PACKS = (
    *(alphabets, audio, calendars, ciphers, codebooks, codecs, codepages, colour),
    *(crypto, des, ggml, huffman, processors, qr, runge_kutta),
)


def one_a_line(rows: Iterable[object]) -> str:
    return "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]"


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent / "rules"
    texts, tables = {}, []
    for pack in PACKS:
        name, entries = f"{pack.__name__.removeprefix('packs.')}.json", list(pack.tables())
        texts[name] = f'{{"version": 1, "tables": {one_a_line(entries)}}}'  # one can be read without the others
        for line, (canon, summary) in enumerate(map(read_table, entries), 1):
            tables.append((canon, summary._replace(pack=name, line=line)))
    keys = keys_of({number: canon for number, (canon, summary) in enumerate(tables) if summary.sought_as})
    texts[NAMES_FILE] = one_a_line(summary for _, summary in tables)
    texts[KEYS_FILE] = json.dumps(keys._asdict(), separators=(",", ":"))
    texts["facts/ggml.json"] = json.dumps(facts.pack())
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n", newline="\n")


if __name__ == "__main__":
    main()
