"""The ciphers' and hashes' tables, each put to work and compared with a library."""

import hashlib
import random
import struct

import pytest
from samples import known

BLOCKS = [random.Random(seed).randbytes(16) for seed in range(96)]


def rotate_right(word, bits, width=32):
    return (word >> bits | word << width - bits) % 2**width


def aes_key_schedule(key):
    words, constant, box = list(struct.unpack(">4I", key)), 1, known("aes.sbox")
    for at in range(4, 44):
        word = words[-1]
        if at % 4 == 0:
            word = int.from_bytes(bytes(box[byte] for byte in rotate_right(word, 24).to_bytes(4))) ^ constant << 24
            constant = constant << 1 ^ 0x11B * (constant >> 7)
        words.append(words[-4] ^ word)
    return [words[at : at + 4] for at in range(0, 44, 4)]


def aes_rounds(block, keys, tables, direction):
    last = [[word & 0xFF000000 >> 8 * row for word in tables[4]] for row in range(4)]
    state = [word ^ key for word, key in zip(struct.unpack(">4I", block), keys[0], strict=True)]
    for turn, key in enumerate(keys[1:], 1):
        mixed = list(key)
        for column in range(4):
            for row, table in enumerate(last if turn == 10 else tables[:4]):
                mixed[column] ^= table[state[(column + direction * row) % 4].to_bytes(4)[row]]
        state = mixed
    return struct.pack(">4I", *state)


def test_aes_round_tables_encrypt_and_decrypt():
    aes = pytest.importorskip("Crypto.Cipher.AES")
    forward, backward = ([known(f"aes.{name}{at}") for at in range(5)] for name in ("te", "td"))
    box = known("aes.sbox")

    def unmixed(word):
        a, b, c, d = (table[box[byte]] for table, byte in zip(backward, word.to_bytes(4), strict=False))
        return a ^ b ^ c ^ d

    for block in BLOCKS:
        keys, cipher = aes_key_schedule(block[::-1]), aes.new(block[::-1], aes.MODE_ECB)
        assert aes_rounds(block, keys, forward, 1) == cipher.encrypt(block)
        inverse = [keys[10], *([*map(unmixed, key)] for key in keys[9:0:-1]), keys[0]]
        assert aes_rounds(block, inverse, backward, -1) == cipher.decrypt(block)


def test_blowfish_tables_encrypt():
    blowfish = pytest.importorskip("Crypto.Cipher.Blowfish")
    for key in BLOCKS[:12]:
        words = struct.unpack(">4I", key)
        p = [word ^ words[at % 4] for at, word in enumerate(known("blowfish.p"))]
        boxes = [known(f"blowfish.s{at}") for at in range(4)]

        def encrypt(left, right, p=p, boxes=boxes):
            for word in p[:16]:
                left ^= word
                a, b, c, d = (box[byte] for box, byte in zip(boxes, left.to_bytes(4), strict=True))
                left, right = right ^ ((a + b ^ c) + d) % 2**32, left
            return right ^ p[17], left ^ p[16]

        state = 0, 0
        for table in (p, *boxes):
            for at in range(0, len(table), 2):
                table[at : at + 2] = state = encrypt(*state)
        assert struct.pack(">2I", *encrypt(0, 0)) == blowfish.new(key, blowfish.MODE_ECB).encrypt(bytes(8))


def test_blakes_constants_are_the_first_of_blowfishs():
    words = known("blowfish.p") + known("blowfish.s0")
    assert known("blake256.c") == words[:16]
    assert struct.pack(">16Q", *known("blake512.c")) == struct.pack(">32I", *words[:32])


def permuted(bits, name):
    return "".join(bits[at - 1] for at in known(f"des.{name}"))


def xor(one, other):
    return f"{int(one, 2) ^ int(other, 2):0{len(one)}b}"


def by_boxes(groups):
    entries = (known(f"des.s{at + 1}")[int(bits[0] + bits[5] + bits[1:5], 2)] for at, bits in enumerate(groups))
    return permuted("".join(f"{entry:04b}" for entry in entries), "p")


def by_merged_boxes(groups):
    return f"{rotate_right(sum(known(f'des.sp{at + 1}')[int(bits, 2)] for at, bits in enumerate(groups)), 1):032b}"


@pytest.mark.parametrize("substitute", [by_boxes, by_merged_boxes])
def test_des_tables_encrypt(substitute):
    des = pytest.importorskip("Crypto.Cipher.DES")
    for block in BLOCKS[:48]:
        key, text = (f"{int.from_bytes(half):064b}" for half in (block[:8], block[8:]))
        key, text = permuted(key, "pc1"), permuted(text, "ip")
        left, right = text[:32], text[32:]
        for turn in range(16):
            by = 1 if turn in (0, 1, 8, 15) else 2
            key = key[by:28] + key[:by] + key[28 + by :] + key[28 : 28 + by]
            bits = xor(permuted(right, "e"), permuted(key, "pc2"))
            left, right = right, xor(left, substitute([bits[at : at + 6] for at in range(0, 48, 6)]))
        assert int(permuted(right + left, "fp"), 2).to_bytes(8) == des.new(block[:8], des.MODE_ECB).encrypt(block[8:])


def compressed(state, message, schedule):
    """The rounds that BLAKE2s and BLAKE3 share."""
    lanes = [(at, 4 + (at + turn) % 4, 8 + (at + 2 * turn) % 4, 12 + (at + 3 * turn) % 4) for turn in (0, 1) for at in range(4)]  # fmt: skip
    for step, word in enumerate(schedule):
        a, b, c, d = lanes[step // 2 % 8]
        state[a] = (state[a] + state[b] + message[word]) % 2**32
        state[d] = rotate_right(state[d] ^ state[a], (16, 8)[step % 2])
        state[c] = (state[c] + state[d]) % 2**32
        state[b] = rotate_right(state[b] ^ state[c], (12, 7)[step % 2])
    return [low ^ high for low, high in zip(state[:8], state[8:], strict=True)]


def test_blake2s_schedule_hashes():
    data, start = b"".join(BLOCKS[:4]), known("sha256.h")
    chain = [start[0] ^ 0x01010020, *start[1:]]
    state = [*chain, *start[:4], start[4] ^ 64, start[5], start[6] ^ 0xFFFFFFFF, start[7]]
    words = compressed(state, struct.unpack("<16I", data), known("blake2.sigma"))
    assert struct.pack("<8I", *(a ^ b for a, b in zip(chain, words, strict=True))) == hashlib.blake2s(data).digest()


def test_blake3s_schedule_hashes():
    blake3 = pytest.importorskip("blake3")
    data, start = b"".join(BLOCKS[:4]), known("sha256.h")
    words = compressed([*start, *start[:4], 0, 0, 64, 0b1011], struct.unpack("<16I", data), known("blake3.schedule"))
    assert struct.pack("<8I", *words) == blake3.blake3(data).digest()


def test_md2s_box_hashes():
    md2, box = pytest.importorskip("Crypto.Hash.MD2"), known("md2.sbox")
    data, checksum, last = BLOCKS[0] + b"\x10" * 16, [0] * 16, 0
    for at, byte in enumerate(data):
        checksum[at % 16] = last = checksum[at % 16] ^ box[byte ^ last]
    state = [0] * 48
    for block in (data[:16], data[16:], checksum):
        state[16:], carry = [*block, *(a ^ b for a, b in zip(block, state, strict=False))], 0
        for turn in range(18):
            for at in range(48):
                state[at] = carry = state[at] ^ box[carry]
            carry = (carry + turn) % 256
    assert bytes(state[:16]) == md2.new(BLOCKS[0]).digest()
