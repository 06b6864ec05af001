"""Probes and diagnoses for every format, with `gguf` itself, plus one fault, in the kernel's place."""

import gguf
import numpy as np
import pytest
from consistency_lint.confirm.blocks import Format
from samples import LIBRARY, module

from consistency_lint.backends.interface import Buffer, Kernel
from consistency_lint.config.load import load
from consistency_lint.confirm.buffers import pack, unpack
from consistency_lint.confirm.job import Job
from consistency_lint.confirm.run import judge
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.quants import QUANTS
from consistency_lint.source.text import File

BLOCKED = [name for name, quant in QUANTS.items() if quant.weights > 1]
CODEBOOKS = [name for name, quant in QUANTS.items() if quant.codebook]


class Oracle:
    name = "cpu"

    def __init__(self, format, kind, decode):
        self.format, self.kind, self.decode = format, kind, decode

    def run(self, kernel, launches, seconds):
        for launch in launches:
            buffers = {each.name: each.data for each in launch.args if isinstance(each, Buffer)}
            out = self.decode(buffers["weights"].reshape(-1, self.format.quant.size))
            if "x" in buffers:
                x = unpack(buffers["x"], self.kind)
                out = x @ out.reshape(-1, x.shape[1]).T
            yield {"out": pack(out.reshape(launch.runs, -1), self.kind)}


@pytest.fixture
def findings(tmp_path):
    def run(format, decode, op="dequantize", kind="f32"):
        roles = ["out", "x"] if op == "gemv" else ["out"]
        types = ", ".join(f"{role} = '{kind}'" for role in roles)
        confirm = f"op = '{op}', quant = '{format.name}', args = {[*roles, 'weights']}, grid = [1], block = [1], types = {{{types}}}"
        (tmp_path / "c.toml").write_text(f"[[kernel]]\nid = 'k'\nentry = 'k'\nsource = 'k'\nconfirm = {{{confirm}}}")
        (rule,) = load(str(tmp_path / "c.toml"))[0].kernels
        kernel = Kernel(Module(File("k", module())), "k")
        return judge(Job(rule, rule.confirm, {}, kernel, None, Oracle(format, kind, decode), LIBRARY)).findings

    return run


def test_every_format_that_gguf_decodes_is_described():
    decodable = {kind.name for kind in gguf.quants._type_traits} | {"F16", "F32"}
    assert decodable == set(QUANTS)
    for name, quant in QUANTS.items():
        assert (quant.weights, quant.size) == gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[name]]


@pytest.mark.parametrize("kind", ["f32", "f16", "bf16"])
@pytest.mark.parametrize("op", ["gemv", "dequantize"])
@pytest.mark.parametrize("name", QUANTS)
def test_a_right_decoder_passes_and_a_three_percent_error_never_does(findings, name, op, kind):
    format = Format(name, LIBRARY)
    assert not findings(format, format.decode, op, kind)
    assert findings(format, lambda blocks: format.decode(blocks) * 1.03, op, kind)


@pytest.mark.parametrize("name", BLOCKED)
def test_each_misread_field_is_named(findings, name):
    format = Format(name, LIBRARY)
    for field, places in format.fields.items():
        # A flipped exponent bit in a scale, and a flipped low bit elsewhere.
        flipped = np.zeros(format.quant.size * 8, np.uint8)
        flipped[places[:, {"f16": 10, "ue4m3": 1}.get(format.scales.get(field), 0)]] = 1
        mask = np.packbits(flipped, bitorder="little")
        found = findings(format, lambda blocks, mask=mask: format.decode(blocks ^ mask))
        assert [each.block_field for each in found] == [field]


@pytest.mark.parametrize("name", CODEBOOKS)
def test_a_wrong_codebook_entry_is_named(findings, name):
    format = Format(name, LIBRARY)
    entry = len(format.grid) - 3

    def decode(blocks):
        return format.decode(blocks) + step(blocks)

    def step(blocks):
        """What one more in the entry's values adds to the weights that use it."""
        weights = format.decode(blocks)
        slope = format.codebook_values(blocks, weights + 1) - format.codebook_values(blocks, weights)
        return np.where(format.entries(blocks) == entry, np.nan_to_num(1 / slope), 0)

    (finding,) = findings(format, decode, "gemv")
    assert (finding.block_field, [each.index_ for each in finding.mismatches]) == ("grid", [entry])


@pytest.mark.parametrize("name", CODEBOOKS)
def test_probes_reach_every_entry_and_the_index_bits_are_ggufs(name):
    format = Format(name, LIBRARY)
    blocks = format.craft(np.random.default_rng(0), format.least_blocks)
    entries, values = format.entries(blocks), format.codebook_values(blocks, format.decode(blocks))
    lanes = np.arange(format.weights) % format.grid.shape[1]
    assert set(entries.ravel()) == set(range(len(format.grid)))
    assert np.allclose(values[~np.isnan(values)], format.grid[entries, lanes][~np.isnan(values)])


def test_iq3s_probes_put_every_sign_and_scale_in_every_place():
    blocks = Format("IQ3_S", LIBRARY).craft(np.random.default_rng(0), 32)
    nibbles = np.hstack([blocks[:, 106:] & 15, blocks[:, 106:] >> 4])
    assert all(set(column) == set(range(16)) for column in nibbles.T)
    assert all(set(column) == {0, 1} for column in np.unpackbits(blocks[:, 74:106], axis=1).T)
