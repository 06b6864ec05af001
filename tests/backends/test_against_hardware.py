"""The interpreter against what an H200 computed for each form of each instruction. `scripts/hardware` made the recording."""

import importlib
import json
import lzma
import math
import re
from base64 import b64decode
from pathlib import Path

import numpy as np
import pytest
from samples import ROOT

from consistency_lint.backends.cpu.backend import CpuBackend
from consistency_lint.backends.interface import Buffer, Launch
from consistency_lint.confirm.buffers import unpack
from consistency_lint.kernels.model import Kernel
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.syntax.text import File

with lzma.open(Path(__file__).parent / "hardware/h200.jsonl.xz", "rt") as recording:
    HEADER, *FORMS = map(json.loads, recording)
FAMILIES = sorted({re.match(r"[a-z]+", form["name"])[0] for form in FORMS})
FLOATS = {"f16": "f16", "f16x2": "f16", "bf16": "bf16", "bf16x2": "bf16", "f32": "f32", "tf32": "f32", "f64": "f64"}
SMALLEST_NORMAL = {"f16": 2.0**-14, "bf16": 2.0**-126, "f32": 2.0**-126, "f64": 2.0**-1022}

# The relative and the absolute error that the ISA allows, for f32. The interpreter's own half an ulp is added below.
ULP = 2.0**-23
BOUNDS = {
    "div": (2 * ULP, 0),
    "rcp": (ULP, 0),
    "sqrt": (ULP, 0),
    "rsqrt": (2**-22.9, 0),
    "ex2": (2 * ULP, 0),
    "lg2": (2**-22, 2**-22),
    "sin": (0, 2**-14.7),
    "cos": (0, 2**-14.7),
    "tanh": (2**-11, 0),
}
OTHER_BOUNDS = {"f16": (2**-9.9, 2**-10.987), "bf16": (2**-7, 2**-8), "f64": (2**-19, 0)}  # f64 has only its upper word
LARGEST_ANGLE = 100 * math.pi
# The ISA leaves a tensor core's order and rounding open. This much of the largest result covers a sum of 32 terms.
PRODUCT_BOUNDS = {"f32": 2**-18, "f16": 2**-9}


def as_bytes(text):
    return np.frombuffer(b64decode(text), np.uint8)[None]


def interpreted(form):
    out = Buffer("out", np.zeros((1, form["threads"] * form["out_bytes"]), np.uint8), True)
    launch = Launch(
        (1, 1, 1), (form["threads"], 1, 1), 0, (out, Buffer("in", as_bytes(HEADER["inputs"][form["input"]])))
    )
    (outputs,) = CpuBackend().run(Kernel(Module(File(form["name"], form["ptx"])), "k"), [launch], 60)
    return outputs["out"]


def allowed_error(form, kind, expected):
    name = form["name"].partition(".")[0]
    if name == "mma":
        return PRODUCT_BOUNDS[kind] * np.abs(expected).max()
    relative, absolute = BOUNDS[name] if kind == "f32" else OTHER_BOUNDS[kind]
    if name == "ex2":
        absolute = 0
    error = (relative + ULP / 2) * np.maximum(np.abs(expected), SMALLEST_NORMAL[kind]) + absolute
    if name in ("sin", "cos"):  # the ISA states no bound for a larger angle
        angles = unpack(as_bytes(HEADER["inputs"][form["input"]]), "f32")[:, ::16]
        error = np.where(np.abs(angles) > LARGEST_ANGLE, np.inf, error)
    return error


def differences(form):
    ours, theirs = interpreted(form), as_bytes(form["output"])
    kind = FLOATS.get(form["result"])
    if not kind:
        return np.flatnonzero((ours != theirs).reshape(form["threads"], -1).any(axis=1)).tolist()
    found, expected = unpack(ours, kind), unpack(theirs, kind)
    agrees = (ours == theirs).reshape(*found.shape, -1).all(axis=2) | np.isnan(found) & np.isnan(expected)
    if form["match"] == "approximate":
        with np.errstate(all="ignore"):
            agrees |= np.abs(found - expected) <= allowed_error(form, kind, expected)
    return [(at, found[0, at], expected[0, at]) for at in np.flatnonzero(~agrees).tolist()]


@pytest.mark.parametrize("family", FAMILIES)
def test_every_form_gives_what_the_gpu_gave(family):
    forms = [form for form in FORMS if re.match(r"[a-z]+", form["name"])[0] == family]
    assert {form["name"]: wrong[:3] for form in forms if (wrong := differences(form))} == {}


def test_a_wrong_result_would_be_seen():
    for name, wrong in (("add.s32", "sub.s32"), ("sin.approx.f32", "cos.approx.f32"), ("add.rz.f32", "add.rn.f32")):
        (form,) = (each for each in FORMS if each["name"] == name)
        assert differences({**form, "ptx": form["ptx"].replace(name, wrong)})


def test_the_recorder_makes_the_kernels_and_inputs_of_the_recording(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts/hardware")
    recorder = importlib.import_module("record")
    made = set(recorder.all_forms())
    assert [each["name"] for each in FORMS if tuple(map(each.get, recorder.Form._fields)) not in made] == []
    assert [name for name, data in HEADER["inputs"].items() if recorder.inputs(name, 1) != b64decode(data)] == []
