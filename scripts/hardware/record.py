"""Records what a real GPU computes for each form of each PTX instruction. Needs CuPy and a device.

python scripts/hardware/record.py SEED OUT.jsonl.xz

The first line of the output is {"inputs": {name: base64}}. Each other line is a `Form`, with its `output` in base64.
`tests/backends/hardware/h200.jsonl.xz` was made with the seed 1, on an H200 with driver 580.178.04 (CUDA 13.0)
and CuPy 14.2.
"""

import json
import lzma
import multiprocessing
import re
import sys
import tempfile
from base64 import b64encode
from functools import partial

import numpy as np
from forms import Form
from scalar_forms import bit_forms, conversion_forms, float_forms, integer_forms, video_forms
from values import inputs
from warp_forms import memory_forms, mma_forms, warp_forms, wmma_forms

FAMILIES = (
    *(integer_forms, bit_forms, video_forms, float_forms, conversion_forms),
    *(warp_forms, memory_forms, mma_forms, wmma_forms),
)
# The driver accepts these, but the ISA does not define them.
UNDEFINED = re.compile(r"fma\.r[zmp].*bf16|rcp\.r.\.ftz\.f64")
REPEATS = 3
WORKERS = 8


def all_forms() -> list[Form]:
    return [form for family in FAMILIES for form in family() if not UNDEFINED.match(form.name)]


def output_of(form: Form, seed: int) -> bytes | None:
    """None: the driver refuses the form."""
    import cupy

    with tempfile.NamedTemporaryFile("w", suffix=".ptx") as file:
        file.write(form.ptx)
        file.flush()
        try:
            kernel = cupy.RawModule(path=file.name).get_function("k")
        except cupy.cuda.driver.CUDADriverError:
            return None
    data = cupy.asarray(np.frombuffer(inputs(form.input, seed), np.uint8))
    outputs = set()
    for _ in range(REPEATS):
        out = cupy.zeros(form.threads * form.out_bytes, np.uint8)
        kernel((1,), (form.threads,), (out, data))
        outputs.add(out.get().tobytes())
    if len(outputs) > 1:
        raise RuntimeError(f"{form.name} gives another result each time")
    return outputs.pop()


def record(seed: int, path: str) -> None:
    forms = all_forms()
    with multiprocessing.get_context("spawn").Pool(WORKERS) as workers:
        outputs = workers.map(partial(output_of, seed=seed), forms)
    kept = {form: output for form, output in zip(forms, outputs, strict=True) if output}
    used = {form.input: b64encode(inputs(form.input, seed)).decode() for form in kept}
    with lzma.open(path, "wt", preset=9) as file:
        print(json.dumps({"inputs": used}), file=file)
        for form, output in kept.items():
            print(json.dumps({**form._asdict(), "output": b64encode(output).decode()}), file=file)
    print(f"recorded {len(kept)} of {len(forms)} forms")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    record(int(sys.argv[1]), sys.argv[2])
