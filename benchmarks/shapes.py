"""Inputs whose shape could make a run slower than linear. Each writes a folder at some size."""

import random
import re
import shutil
from collections.abc import Callable
from pathlib import Path


def adjacent_strings(size: int, rng: random.Random) -> dict[str, str]:
    lines = (f'"{rng.randrange(256)}, {rng.randrange(256)}, {rng.randrange(256)},\\n"' for _ in range(size))
    return {"shader.h": "static const char *source =\n" + "\n".join(lines) + ";\n"}


def bare_rows(size: int, rng: random.Random) -> dict[str, str]:
    rows = (f"{{{rng.randrange(32)},{rng.randrange(32)},{rng.randrange(4096)}}}," for _ in range(size))
    return {"rows.inc": "\n".join(rows) + "\n"}


def near_blobs(size: int, rng: random.Random) -> dict[str, str]:
    """Two versions of one embedded file."""
    first = list(rng.randbytes(size))
    second = [byte if rng.random() > 0.05 else rng.randrange(256) for byte in first if rng.random() > 0.002]
    texts = (", ".join(f"0x{byte:02x}" for byte in blob) for blob in (first, second))
    return {f"{name}.go": f"package font\nvar TTF = []byte{{{text}}}\n" for name, text in zip("ab", texts, strict=True)}


def hex_like_strings(size: int, rng: random.Random) -> dict[str, str]:
    lines = (f'"{rng.randbytes(16).hex()},Pad {at},a:b0,b:b1,x:b2",' for at in range(size))
    return {"pads.h": "const char *pads[] = {\n" + "\n".join(lines) + "\n};\n"}


Shape = Callable[[int, random.Random], dict[str, str]]
# Each with the larger of its two sizes.
SHAPES: dict[Shape, int] = {adjacent_strings: 66_000, bare_rows: 100_000, near_blobs: 200_000, hex_like_strings: 20_000}


def written(shape: Shape, size: int, scratch: Path) -> Path:
    folder = scratch / f"{shape.__name__}-{size}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in shape(size, random.Random(0)).items():
        (folder / name).write_text(text)
    return folder


def ten_times(tree: Path, target: Path) -> Path:
    """Ten copies. In nine of them each long table has its numbers changed, so that it is a new one."""
    run = re.compile(rb"(?:\b\d\w*+\s*+,\s*+-?){16,}")
    number = re.compile(rb"\b(0x[0-9a-fA-F]+|\d+)")

    def scrambled(literal: re.Match[bytes], copy: int) -> bytes:
        base = 16 if b"x" in literal[0] else 10
        value = int(literal[0], base)
        value = (value * (2 * copy + 1) ^ value >> 3 ^ copy) % (1 << max(7, value.bit_length()))
        return (hex(value) if base == 16 else str(value)).encode()

    for copy in range(10) if not target.exists() else ():
        shutil.copytree(tree, target / str(copy), symlinks=True, ignore=shutil.ignore_patterns(".git"))
        for path in (target / str(copy)).rglob("*") if copy else ():
            if path.is_file() and not path.is_symlink() and b"\0" not in (data := path.read_bytes()):
                path.write_bytes(run.sub(lambda m, c=copy: number.sub(lambda n: scrambled(n, c), m[0]), data))
    return target
