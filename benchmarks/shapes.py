"""Inputs whose shape could make a run slower than linear. Each writes a folder at some size."""

import random
from collections.abc import Callable
from pathlib import Path


def pinned_constants(size: int, rng: random.Random) -> dict[str, str]:
    """A rule pins an enum whose members each take their value from another header."""
    values = dict(enumerate(rng.sample(range(1 << 20), size)))
    return {
        "base.h": "".join(f"#define BASE_N{at} {value}\n" for at, value in values.items()),
        "ops.h": '#include "base.h"\nenum op {\n' + "".join(f"OP_N{at} = BASE_N{at},\n" for at in values) + "};\n",
        "ops.py": "".join(f"OP_N{at} = {value}\n" for at, value in values.items()),
        "consistency-lint.toml": '[[fact]]\nid = "ops"\ncanonical = "ops.h::op"\ncopies = ["ops.py::OP_*"]\n',
    }


def nested_configs(size: int, rng: random.Random) -> dict[str, str]:
    """Each folder has a config of its own, which pins a table, an enum and a struct."""
    rules = "".join(
        f'[[{kind}]]\nid = "{kind}"\ncanonical = "host.h::{name}"\ncopies = ["device.cu::{name}"]\n'
        for kind, name in (("table", "levels"), ("fact", "op"), ("struct", "Frame"))
    )
    files = {"consistency-lint.toml": ""}
    for at in range(size):
        source = (
            f"static const int levels[] = {{{', '.join(map(str, rng.sample(range(1 << 20), 32)))}}};\n"
            "enum op { OP_READ = 1, OP_WRITE = 2, OP_CLOSE = 4 };\n"
            "struct Frame { int width; int height; float scale; };\n"
        )
        own = {"consistency-lint.toml": 'exclude = ["build"]\n' + rules, "host.h": source, "device.cu": source}
        files |= {f"part{at}/{name}": text for name, text in own.items()}
    return files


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
SHAPES: dict[Shape, int] = {
    pinned_constants: 2_000,
    nested_configs: 300,
    adjacent_strings: 66_000,
    bare_rows: 100_000,
    near_blobs: 200_000,
    hex_like_strings: 20_000,
}


def written(shape: Shape, size: int, scratch: Path) -> Path:
    folder = scratch / f"{shape.__name__}-{size}"
    for name, text in shape(size, random.Random(0)).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
