"""Each known table against something that does not share the script that wrote it."""

import base64
import binascii
import hashlib
import io
import struct
import subprocess
import sys
import zlib
from statistics import NormalDist

import numpy as np
import pytest
from gguf import GGML_QUANT_SIZES, GGMLQuantizationType, quants
from PIL import Image
from samples import LIBRARY, ROOT, known


def test_the_packs_and_their_index_are_what_the_script_writes(tmp_path):
    def texts(folder):
        return {path.relative_to(folder): path.read_text() for path in folder.rglob("*.json")}

    subprocess.run([sys.executable, ROOT / "scripts/make_packs.py", tmp_path], check=True)
    written, shipped = texts(tmp_path), texts(ROOT / "rules")
    assert [name for name in written.keys() | shipped.keys() if written.get(name) != shipped.get(name)] == []


def test_the_notice_covers_every_pack():
    notice = (ROOT / "rules/NOTICE.md").read_text()
    assert [path.name for path in (ROOT / "rules").glob("*.json") if f"`{path.name}`" not in notice] == []


@pytest.mark.parametrize("name", ["IQ2_XXS", "IQ2_XS", "IQ2_S", "IQ3_XXS", "IQ3_S", "IQ1_S"])
def test_ggml_grids(name):
    quant = getattr(quants, name)
    quant.init_grid()
    words = np.array(known(f"ggml.{name.lower().replace('_', '')}_grid"), f"<u{quant.grid_shape[1]}")
    assert np.array_equal(words.view(np.int8), quant.grid.ravel())


def test_other_ggml_tables():
    assert bytes(known("ggml.ksigns_iq2xs")) == quants.IQ2_XXS.ksigns
    masks = np.array(known("ggml.ksigns64"), "<u8").view(np.uint8).reshape(128, 8)
    assert bytes((masks & known("ggml.kmask_iq2xs")).sum(axis=1).tolist()) == quants.IQ2_XXS.ksigns
    gpu = np.array(known("ggml.iq1s_grid_gpu"), "<u4").view(np.int8).reshape(-1, 4)
    assert np.array_equal(
        np.hstack([gpu & 15, gpu >> 4]) - 1,
        np.array(known("ggml.iq1s_grid"), "<u8").view(np.int8).reshape(-1, 8),
    )
    assert known("ggml.kvalues_iq4nl") == list(quants.IQ4_NL.kvalues)
    assert known("ggml.kvalues_mxfp4") == list(quants.MXFP4.kvalues) == [2 * value for value in known("fp4")]
    assert (*known("ggml.q6_k_block_size"), *known("ggml.q6_k_block_bytes")) == GGML_QUANT_SIZES[
        GGMLQuantizationType.Q6_K
    ]


def test_nf4_is_normal_quantiles_and_fp4_is_e2m1_but_for_its_subnormal():
    quantiles = [[NormalDist().inv_cdf(p) for p in np.linspace(0.9677083, 0.5, n)[:-1]] for n in (8, 9)]
    values = np.sort([*(-q for q in quantiles[0]), 0, *quantiles[1]])
    assert np.allclose(known("nf4"), values / values.max(), rtol=0, atol=3e-7)
    assert {round(6 * value, 6) for value in known("bnb.fp4")} ^ set(known("fp4")) == {
        0.5,
        -0.5,
        0.03125,
        -0.03125,
    }


def rotate(value, by, bits):
    return (value << by % bits | value >> -by % bits) % 2**bits


def padded(size, order):
    return b"abc\x80".ljust(size - 8, b"\0") + (24).to_bytes(8, order)


@pytest.mark.parametrize("name", ["sha224", "sha256", "sha384", "sha512"])
def test_sha2_constants_hash(name):
    bits, constants = (32, known("sha256.k")) if name < "sha3" else (64, known("sha512.k"))
    turns = {
        32: ((7, 18, 3), (17, 19, 10), (2, 13, 22), (6, 11, 25)),
        64: ((1, 8, 7), (19, 61, 6), (28, 34, 39), (14, 18, 41)),
    }[bits]

    def mix(x, which):
        a, b, c = turns[which]
        return rotate(x, -a, bits) ^ rotate(x, -b, bits) ^ (x >> c if which < 2 else rotate(x, -c, bits))

    w = list(struct.unpack(">16" + "IQ"[bits // 64], padded(2 * bits, "big")))
    state = known(f"{name}.h")
    for at, constant in enumerate(constants):
        w.append((w[at] + mix(w[at + 1], 0) + w[at + 9] + mix(w[at + 14], 1)) % 2**bits)
        a, b, c, d, e, f, g, h = state
        t = h + mix(e, 3) + (e & f ^ ~e & g) + constant + w[at]
        state = [(t + mix(a, 2) + (a & b ^ a & c ^ b & c)) % 2**bits, a, b, c, (d + t) % 2**bits, e, f, g]
    digest = b"".join(((x + y) % 2**bits).to_bytes(bits // 8) for x, y in zip(state, known(f"{name}.h"), strict=True))
    assert digest.startswith(hashlib.new(name, b"abc").digest())


def test_md5_constants_hash():
    words, start = (
        struct.unpack("<16I", padded(64, "little")),
        (0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476),
    )
    a, b, c, d = start
    for i, (constant, shift) in enumerate(zip(known("md5.k"), known("md5.shifts"), strict=True)):
        f, g = (
            (b & c | ~b & d, i),
            (d & b | ~d & c, 5 * i + 1),
            (b ^ c ^ d, 3 * i + 5),
            (c ^ (b | ~d), 7 * i),
        )[i // 16]
        a, b, c, d = d, (b + rotate((a + f + constant + words[g % 16]) % 2**32, shift, 32)) % 2**32, b, c
    assert (
        struct.pack("<4I", *((x + y) % 2**32 for x, y in zip((a, b, c, d), start, strict=True)))
        == hashlib.md5(b"abc").digest()
    )


def test_keccak_constants_hash():
    lanes = list(struct.unpack("<25Q", (b"abc\x06".ljust(135, b"\0") + b"\x80").ljust(200, b"\0")))
    for constant in known("keccak.rc"):
        parity = [lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20] for x in range(5)]
        lanes = [lane ^ parity[(at - 1) % 5] ^ rotate(parity[(at + 1) % 5], 1, 64) for at, lane in enumerate(lanes)]
        carried = lanes[1]
        for to, by in zip(known("keccak.pi"), known("keccak.rho"), strict=True):
            carried, lanes[to] = lanes[to], rotate(carried, by, 64)
        lanes = [
            lanes[y + x] ^ ~lanes[y + (x + 1) % 5] & lanes[y + (x + 2) % 5] for y in range(0, 25, 5) for x in range(5)
        ]
        lanes[0] ^= constant
    assert struct.pack("<4Q", *lanes[:4]) == hashlib.sha3_256(b"abc").digest()


def test_aes_boxes_encrypt_as_a_library_does():
    aes = pytest.importorskip("Crypto.Cipher.AES")
    box, used = known("aes.sbox"), set()
    double = [(x << 1 ^ 0x11B * (x >> 7)) for x in range(256)]
    for seed in range(32):
        key, state, constant = [seed] * 16, [seed ^ at for at in range(16)], 1
        for turn in range(10):
            used.update(state)
            state = [box[state[(at + 4 * (at % 4)) % 16]] for at in range(16)]
            if turn < 9:
                columns = [[state[at // 4 * 4 + (at + k) % 4] for k in range(4)] for at in range(16)]
                state = [double[a ^ b] ^ b ^ c ^ d for a, b, c, d in columns]
            for at in range(16):
                key[at] ^= key[at - 4] if at > 3 else box[key[12 + (at + 1) % 4]] ^ constant * (at == 0)
            state, constant = [x ^ k for x, k in zip(state, key, strict=True)], double[constant]
        assert bytes(state) == aes.new(bytes([seed] * 16), aes.MODE_ECB).encrypt(bytes(range(16)))
    assert len(used) == 256
    assert [known("aes.inv_sbox")[value] for value in box] == list(range(256))


def test_crc_tables():
    assert known("crc32") == [zlib.crc32(bytes([at]), 0xFFFFFFFF) ^ 0xFFFFFFFF for at in range(256)]
    assert known("crc16.poly1021") == [binascii.crc_hqx(bytes([at]), 0) for at in range(256)]
    assert known("crc16.poly1021_x2")[256:] == [binascii.crc_hqx(bytes([at, 0]), 0) for at in range(256)]


@pytest.mark.parametrize(
    ("name", "encode"), [("base64.decode", base64.b64encode), ("base64.decode_url", base64.urlsafe_b64encode)]
)
def test_base64(name, encode):
    assert [known(name)[encode(bytes([value << 2]))[0]] for value in range(64)] == list(range(64))
    assert len(LIBRARY.get(name).free) == 192


def test_jpeg_tables_are_libjpegs():
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "JPEG", quality=50)
    assert [*map(list, Image.open(file).quantization.values())] == [
        known("jpeg.quant_luminance"),
        known("jpeg.quant_chrominance"),
    ]
    Image.new("L", (8, 8)).save(file := io.BytesIO(), "JPEG", qtables=[list(range(1, 65))])
    assert bytes(cell + 1 for cell in known("jpeg.zigzag")) in file.getvalue()
    assert [known("jpeg.zigzag")[at] for at in known("jpeg.zigzag_inverse")] == list(range(64))


def test_deflate_tables_write_streams_that_zlib_reads():
    def number(value, bits):
        return f"{value:0{bits}b}"[::-1][:bits]

    history = np.random.default_rng(0).bytes(32768)
    for code in range(30):
        which = min(code, 28)
        length, distance = known("deflate.length_base")[which], known("deflate.distance_base")[code]
        extras = known("deflate.length_extra")[which], known("deflate.distance_extra")[code]
        symbol = f"{which + 1:07b}" if which < 23 else f"{0xC0 + which - 23:08b}"
        bits = f"110{symbol}{'1' * extras[0]}{code:05b}{'1' * extras[1]}0000000"
        length, distance = length + 2 ** extras[0] - 1, distance + 2 ** extras[1] - 1
        stream = int(bits[::-1], 2).to_bytes(8, "little")
        assert zlib.decompressobj(-15, history).decompress(stream) == (history[-distance:] * 258)[:length]
    # A dynamic block in which code length `symbol`, and 18, are the only ones with a code.
    for symbol in range(1, 16):
        lengths = "".join(number(each in (symbol, 18), 3) for each in known("deflate.code_length_order"))
        bits = f"101{number(0, 10)}1111{lengths}1{number(127, 7)}1{number(107, 7)}00{'0' * 16}"
        try:
            outcome = zlib.decompress(int(bits[::-1], 2).to_bytes(16, "little"), -15)
        except zlib.error as error:
            outcome = str(error).rpartition(": ")[2]
        assert outcome == (b"" if symbol == 1 else "invalid literal/lengths set")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_ima_tables_are_audioops():
    audioop = pytest.importorskip("audioop")
    for at, step in enumerate(known("ima.step")):
        assert struct.unpack("h", audioop.adpcm2lin(b"\x40", 2, (-32768, at))[0][:2])[0] == step + step // 8 - 32768
    assert [audioop.adpcm2lin(bytes([code]), 2, (0, 40))[1][1] - 39 for code in range(16)] == known("ima.index")
