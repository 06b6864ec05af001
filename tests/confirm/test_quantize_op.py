"""The op `quantize` under rules: what passes beside the reference, and formats of several tensors."""

import os
import shutil
import sys

import numpy as np
import pytest
from gguf import GGMLQuantizationType, quants
from samples import FIXTURES

from consistency_lint.confirm.formats.blocks import Format
from consistency_lint.confirm.ops.quantize.levels import Levels
from consistency_lint.confirm.ops.quantize.reference import reference
from consistency_lint.quants import QUANTS

needs_cc = pytest.mark.skipif(os.name != "posix" or not shutil.which("cc"), reason="there is no C compiler")

SERVE = """import numpy as np
from gguf import GGMLQuantizationType, quants
from protocol import serve

def call(entry, x, out):
    out[:] = quants.quantize(np.frombuffer(x, np.float32)[None], GGMLQuantizationType[entry]).tobytes()

serve(call)
"""
C = """#include <math.h>
#include <stdint.h>
#include <string.h>
static float top(const float* x, int count) { float m = 0; for (int j = 0; j < count; j++) m = fmaxf(m, fabsf(x[j])); return m; }
static int code(float v, float step, int low, int high) { return step ? fmaxf(low, fminf(high, rintf(v / step))) : 0; }
static void nibble(uint8_t* out, long at, int q) { out[at / 2] = at % 2 ? out[at / 2] & 15 | q << 4 : out[at / 2] & 240 | q; }

/* HOW: 0 is plain. 1 fits its scale to its codes afterwards, 2 searches, and 3 and 4 are wrong. */
static void own(const float* x, uint8_t* out, int n, int how) {
    for (int b = 0; b < n / 32; b++, x += 32, out += 20) {
        float d = top(x, 32) / 7, least = INFINITY, along = 0, square = 0;
        for (int t = -4; how == 2 && t < 6; t++) {
            float step = top(x, 32) / (7 + t / 4.0f), error = 0;
            for (int j = 0; j < 32; j++) error += powf(x[j] - step * code(x[j], step, -8, 7), 2);
            if (error < least) least = error, d = step;
        }
        for (int j = 0; j < 32; j++) {
            int q = code(how == 3 ? x[j] - d / 8 : x[j], d, -8, 7);
            if (how == 4 && j == 9 && d) q = x[j] / d;
            nibble(out + 4, j, q + 8), along += x[j] * q, square += q * q;
        }
        if (how == 1 && square) d = along / square;
        memcpy(out, &d, 4);
    }
}
void plain(const float* x, uint8_t* out, int n) { own(x, out, n, 0); }
void refitted(const float* x, uint8_t* out, int n) { own(x, out, n, 1); }
void searched(const float* x, uint8_t* out, int n) { own(x, out, n, 2); }
void biased(const float* x, uint8_t* out, int n) { own(x, out, n, 3); }
void one_lane(const float* x, uint8_t* out, int n) { own(x, out, n, 4); }
void decode(const uint8_t* w, float* out, int n) {
    for (int i = 0; i < n; i++) out[i] = *(const float*)(w + i / 32 * 20) * ((w[i / 32 * 20 + 4 + i % 32 / 2] >> i % 2 * 4 & 15) - 8);
}

static void rows(const float* x, int8_t* q, float* scales, int k, int n, int seen) {
    for (int r = 0; r < n; r++) {
        scales[r] = top(x + r * k, k < seen ? k : seen) / 127;
        for (int j = 0; j < k; j++) q[r * k + j] = code(x[r * k + j], scales[r], -127, 127);
    }
}
void by_row(const float* x, int8_t* q, float* scales, int k, int n) { rows(x, q, scales, k, n, k); }
void by_short_row(const float* x, int8_t* q, float* scales, int k, int n) { rows(x, q, scales, k, n, 4096); }
void guarded(const float* x, int8_t* q, float* scales, int k, int n) {
    rows(x, q, scales, k, n, k);
    for (long i = 0; i < (long)k * n; i++) q[i] = rintf(x[i] / (scales[i / k] + 1e-6f));
}

void by_square(const float* x, int8_t* q, float* scales, int k, int n) {
    for (int r = 0; r < n; r += 128) for (int c = 0; c < k; c += 128) {
        float d = 0;
        for (int i = r; i < r + 128; i++) d = fmaxf(d, top(x + i * k + c, 128) / 127);
        for (int i = r; i < r + 128; i++) for (int j = c; j < c + 128; j++) q[i * k + j] = code(x[i * k + j], d, -127, 127);
        *scales++ = d;
    }
}

static void affine(const float* x, uint8_t* q, float* scales, float* biases, uint8_t* zeros, int k, int n, int is_clamped) {
    for (int r = 0; r < n; r++) for (int g = 0; g < k / 64; g++, x += 64) {
        float low = is_clamped ? 0 : x[0], high = low;
        for (int j = 0; j < 64; j++) low = fminf(low, x[j]), high = fmaxf(high, x[j]);
        float d = scales[zeros ? g * n + r : r * (k / 64) + g] = (high - low) / 15;
        int zero = code(-low, d, 0, 15), column = r / 8 * 8 + r % 8 / 2 + r % 2 * 4;
        if (zeros) nibble(zeros, g * n + column, zero); else *biases++ = low;
        for (int j = 0; j < 64; j++)
            if (zeros) nibble(q, (g * 64L + j) * n + column, code(x[j], d, -zero, 15 - zero) + zero);
            else nibble(q, (long)r * k + g * 64 + j, code(x[j] - low, d, 0, 15));
    }
}
void mlx(const float* x, uint8_t* q, float* scales, float* biases, int k, int n) { affine(x, q, scales, biases, 0, k, n, 0); }
void awq(const float* x, uint8_t* q, float* scales, uint8_t* zeros, int k, int n) { affine(x, q, scales, 0, zeros, k, n, 1); }
void awq_without_zero(const float* x, uint8_t* q, float* scales, uint8_t* zeros, int k, int n) { affine(x, q, scales, 0, zeros, k, n, 0); }

void nf4(const float* x, uint8_t* q, float* scales, const float* levels, int n) {
    for (int i = 0; i < n; i++) {
        float d = scales[i / 64] = top(x + i / 64 * 64, 64);
        int best = 0;
        for (int c = 0; c < 16; c++) if (fabsf(d * levels[c] - x[i]) < fabsf(d * levels[best] - x[i])) best = c;
        nibble(q, i ^ 1, best);
    }
}
"""
OWN = """[[format]]
name = "OWN"
weights = 32
fields = [{ name = "d", type = "f32" }, { name = "qs", type = "u4", count = 32 }]
value = "d * (qs[i] - 8)"
[[format]]
name = "OPAQUE"
weights = 32
bytes = 20
scales = [{ name = "d", offset = 0, type = "f32" }]
reference = { source = "q.c", entry = "decode", args = ["weights", "out", "n"] }
"""
FLAT, MATRIX = 'args = ["x", "out", "n"]', 'args = ["x", "out", "scales", "k", "n"]'
GROUPED = 'group_size = 64, scale_type = "f32", args = ["x", "out", "scales", "{}", "k", "n"]'


def confirm(project, *rules):
    project.write("q.c", C)
    each = '[[kernel]]\nid = "r{}"\nsource = "q.c"\nentry = "{}"\nconfirm = {{ op = "quantize", quant = "{}", {} }}\n'
    project.config(OWN + "".join(each.format(at, *rule[:3]) for at, rule in enumerate(rules)))
    rows = {row["rule"]: row for row in project.json("confirm", "--allow-commands").data["kernels"]}
    said = [f"{rows[f'r{at}']['status']}: {rows[f'r{at}']['reason']}" for at in range(len(rules))]
    return [text for text, rule in zip(said, rules, strict=True) if rule[3] not in text]


@pytest.mark.parametrize("name", ["Q4_1", "Q5_1", "Q8_0", "TQ2_0"])
def test_the_derived_reference_is_as_near_as_gguf(name):
    format = Format(QUANTS[name], None)
    x = np.random.default_rng(1).normal(size=(256, format.weights)).astype(np.float32)
    theirs = format.decode(quants.quantize(x, GGMLQuantizationType[name])) - x
    ours = reference(Levels(format), x.astype(np.float64)).error
    assert (ours**2).sum() == pytest.approx((theirs**2).sum(), rel=0.02)


def test_the_quantisers_of_gguf_pass(project):
    project.write("protocol.py", (FIXTURES / "host" / "protocol.py").read_text())
    project.write("serve.py", SERVE)
    rule = f"id = 'gguf'\nprogram = ['{sys.executable}', 'serve.py']\nentry = '{{quant}}'\nsweep.quant = ['Q4_0', 'Q5_1', 'MXFP4']"
    project.config(f"[[kernel]]\n{rule}\nconfirm = {{ op = 'quantize', args = ['x', 'out'] }}")
    assert [row["status"] for row in project.json("confirm", "--allow-commands").data["kernels"]] == ["pass"] * 3


@needs_cc
def test_any_good_scale_passes_and_slight_faults_of_rounding_do_not(project):
    assert not confirm(
        project,
        ("plain", "OWN", FLAT, "pass: "),
        ("refitted", "OWN", FLAT, "pass: "),
        ("searched", "OWN", FLAT, "pass: "),
        ("biased", "OWN", FLAT, "fail: biased truncates downward"),
        ("one_lane", "OWN", FLAT, "does not round at places 9:"),
        ("plain", "OPAQUE", FLAT, "pass: "),
        ("one_lane", "OPAQUE", FLAT, "fail: one_lane truncates"),
    )


@needs_cc
def test_formats_of_several_tensors(project):
    assert not confirm(
        project,
        ("by_row", "INT8", MATRIX, "pass: "),
        ("guarded", "INT8", MATRIX, "pass: "),
        ("by_short_row", "INT8", MATRIX, "fail: by_short_row takes its maximum over only a part"),
        ("by_square", "INT8", f"group_size = 128, group_rows = 128, {MATRIX}", "pass: "),
        ("mlx", "MLX_AFFINE", GROUPED.format("biases"), "pass: "),
        ("awq", "AWQ", GROUPED.format("qzeros"), "pass: "),
        ("awq_without_zero", "AWQ", GROUPED.format("qzeros"), "in a block of only positive values"),
        ("nf4", "NF4", 'args = ["x", "out", "scales", "codebook", "n"]', "pass: "),
    )


@needs_cc
def test_a_format_with_no_reference_is_refused(project):
    refusal = "not-run: no reference quantiser follows from"
    assert not confirm(project, *(("plain", name, FLAT, refusal) for name in ("IQ3_S", "IQ2_XXS", "TQ1_0", "F16")))


def test_a_rule_must_pass_every_tensor(project):
    project.config('[[kernel]]\nid = "r"\nsource = "q.c"\nentry = "f"\nconfirm = { op = "quantize", quant = "INT8", args = ["weights", "out"], layout = "block-major" }')  # fmt: skip
    run = project.cli("check")
    assert run.status == 2
    assert all(each in run.out + run.err for each in ("must pass `x`", "must pass `scales`", "cannot be set for INT8"))
