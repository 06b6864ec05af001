"""Writes rules/: the packs, and their index.

    python scripts/make_packs.py [FOLDER]

Tables with a definition are derived from it; the rest are a format's published constants.
"""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

from packs import alphabets, audio, ciphers, codebooks, codecs, codepages, crypto, des, ggml, huffman, qr
from packs.entries import Entry

from consistency_lint.tables.known.catalogue import index_files

PACKS = (alphabets, audio, ciphers, codebooks, codecs, codepages, crypto, des, ggml, huffman, qr)


def render(entries: Iterable[Entry]) -> str:
    """JSON with one table on each line, so that one can be read without the others."""
    return '{"version": 1, "tables": [\n' + ",\n".join(map(json.dumps, entries)) + "\n]}\n"


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent / "rules"
    packs = {f"{pack.__name__.removeprefix('packs.')}.json": render(pack.tables()) for pack in PACKS}
    for name, text in (packs | index_files(packs)).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, newline="\n")


if __name__ == "__main__":
    main()
