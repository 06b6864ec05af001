"""GGML's named numbers, from ggml.h, gguf.h and ggml-common.h in ggml, and llama.h in llama.cpp (all MIT)."""

from typing import Any

from consistency_lint.quants import QUANTS


def numbered(names: str) -> dict[str, int]:
    """Each name's place in the list. A dash stands for a number that is retired."""
    return {name: number for number, name in enumerate(names.split()) if name != "-"}


TYPE_IDS = numbered("""
    F32 F16 Q4_0 Q4_1 - - Q5_0 Q5_1 Q8_0 Q8_1
    Q2_K Q3_K Q4_K Q5_K Q6_K Q8_K IQ2_XXS IQ2_XS IQ3_XXS IQ1_S
    IQ4_NL IQ3_S IQ2_S IQ4_XS I8 I16 I32 I64 F64 IQ1_M
    BF16 - - - TQ1_0 TQ2_0 - - - MXFP4
    NVFP4 Q1_0 Q2_0
""")
GGML_FILE_TYPES = numbered("""
    F32 F16 Q4_0 Q4_1 - - - Q8_0 Q5_0 Q5_1
    Q2_K Q3_K Q4_K Q5_K Q6_K IQ2_XXS IQ2_XS IQ3_XXS IQ1_S IQ4_NL
    IQ3_S IQ2_S IQ4_XS IQ1_M BF16 MXFP4 NVFP4 Q1_0 Q2_0
""")
LLAMA_FILE_TYPES = numbered("""
    F32 F16 Q4_0 Q4_1 - - - Q8_0 Q5_0 Q5_1
    Q2_K Q3_K_S Q3_K_M Q3_K_L Q4_K_S Q4_K_M Q5_K_S Q5_K_M Q6_K IQ2_XXS
    IQ2_XS Q2_K_S IQ3_XS IQ3_XXS IQ1_S IQ4_NL IQ3_S IQ3_M IQ2_S IQ2_M
    IQ4_XS IQ1_M BF16 - - - TQ1_0 TQ2_0 MXFP4_MOE NVFP4
    Q1_0
""")
VALUE_TYPES = numbered("U8 I8 U16 I16 U32 I32 F32 BOOL STRING ARRAY U64 I64 F64")
PLAIN_BYTES = {"F32": 4, "F16": 2, "BF16": 2, "F64": 8, "I8": 1, "I16": 2, "I32": 4, "I64": 8}
FIRST_TYPES = ["F32", "F16", "Q4_0", "Q4_1"]

# Patterns for the words of a name, in lower case and parted by spaces.
BLOCK = r"(?:super ?block|block|blck|blk|sb)"
WEIGHTS = r"(?:elem\w*|weights|values|items|len|length)"
FILE_TYPE = r"\b(?:f ?types?|file ?types?|mostly)\b"

# Patterns for source in lower case, for groups that name no quantised type.
SIZES_BY_ID = [r"144\b(?=(?:[^\n]{0,80}\n){0,6}?[^\n]{0,80}?\b(?:176|210)\b)", r"\b18\b"]
ARRAY = r"""arr(?<!is_arr)(?:ay)?\b["')]*[ \t]*(?:[-,;(}\d\r\n]|:\s*(?:return )?\d|[\w.]* *=(?!=))"""
VALUE_TYPES_BY_NAME = [ARRAY, "bool", "str", "32|64"]


def facts() -> list[dict[str, Any]]:
    blocks = [QUANTS[name] for name in TYPE_IDS if name not in PLAIN_BYTES]
    file_types = {"kind": "id", "obvious": FIRST_TYPES, "claims": FILE_TYPE}
    return [
        {
            "id": "ggml.type_ids",
            "title": "GGML's type ids",
            "kind": "id",
            "values": TYPE_IDS,
            "obvious": FIRST_TYPES,
            "claims": r"\b(?:ggml|gguf)\b.* [dq]?types?\b|\b[dq]?types? .*\b(?:ggml|gguf)\b|\btensor types?\b",
            "variants": {"MXFP4": [4]},  # Ollama's
        },
        {
            "id": "ggml.block_bytes",
            "title": "GGML's bytes a block",
            "kind": "bytes",
            "values": PLAIN_BYTES | {block.name: block.size for block in blocks},
            "obvious": [*PLAIN_BYTES],
            "claims": rf"\b{BLOCK} (?:bytes?|sizes?)\b|\bbytes? (?:per )?{BLOCK}\b|\btype sizes?\b",
            "variants": {"Q1_0": [6], "Q2_0": [10, 34], "NVFP4": [9, 18]},
            "harmless": {"Q8_1": [40, "its two scales were once 32 bits wide, as the `gguf` package still says"]},
        },
        {
            "id": "ggml.block_weights",
            "title": "GGML's weights a block",
            "kind": "weights",
            "values": dict.fromkeys(PLAIN_BYTES, 1) | {block.name: block.weights for block in blocks},
            "obvious": [*PLAIN_BYTES],
            "claims": rf"\b{BLOCK} (?:sizes?|{WEIGHTS})\b|\b{WEIGHTS} (?:per )?{BLOCK}\b|\bqk\b",
            "variants": {"Q1_0": [32], "Q2_0": [32, 128], "NVFP4": [16, 32]},
        },
        {"id": "llama.file_types", "title": "llama.cpp's file types", "values": LLAMA_FILE_TYPES, **file_types},
        {"id": "ggml.file_types", "title": "GGML's file types", "values": GGML_FILE_TYPES, **file_types},
        {
            "id": "gguf.value_types",
            "title": "GGUF's value types",
            "kind": "id",
            "values": VALUE_TYPES,
            "obvious": ["U8", "I8", "U16", "I16", "U32", "I32", "F32"],
            "claims": r"\bgguf\b.*\btypes?\b|\b(?:value|metadata|meta) types?\b",
        },
    ]


def spellings() -> dict[str, str]:
    """Other names for the types."""
    integers = {
        f"{word}{bits}": f"{kind}{bits}" for word, kind in (("int", "I"), ("uint", "U")) for bits in (8, 16, 32, 64)
    }
    floats = {f"{word}{bits}": f"F{bits}" for word in ("float", "fp") for bits in (16, 32, 64)}
    return integers | floats | {"bfloat16": "BF16", "boolean": "BOOL", "str": "STRING", "arr": "ARRAY"}


def right_numbers() -> dict[str, list[int]]:
    """For each quantised type, from its `q` on: its number in every fact."""
    numbers: dict[str, set[int]] = {}
    for name, value in (pair for fact in facts() for pair in fact["values"].items() if "Q" in pair[0]):
        numbers.setdefault("q" + name.lower().partition("q")[2], set()).add(value)
    numbers |= {f"qk{name[1:]}": {32} for name in numbers if name[2:] in ("_0", "_1")}
    return {name: sorted(each) for name, each in numbers.items()}


def pack() -> dict[str, Any]:
    """`consistency_lint/facts/known.py` says what each key means."""
    small_blocks = {f"QK{name}": 32 for name in ("4_0", "4_1", "5_0", "5_1", "8_0", "8_1", "4_NL", "_MXFP4")}
    halves = {f"sizeof({name})": 2 for name in ("ggml_half", "ggml_fp16_t", "ggml_bf16_t")}
    return {
        "version": 1,
        "facts": facts(),
        "types": {
            "floats": ["F16", "BF16", "F32", "F64"],
            "forked": ["Q1_0", "Q2_0", "NVFP4"],
            "often_padded": ["Q8_0", "Q3_K", "Q6_K"],
            "renumbered": ["I8", "I16", "I32"],
            "former_ids": [*range(16, 24)],
            "renumbered_why": "GGML renumbered its integer types in 2024",
            "first_gap": [4, 5],
            "home": "ggml.h",
        },
        "gate": {
            "numbers": right_numbers(),
            "not_after": "block_",
            "series": {"q4_0": ["32", "16"], "q5_1": ["q5_?0(?= *= *6)"], "q3_k": ["q2_?k(?= *= *10)"]},
            "clusters": [SIZES_BY_ID, VALUE_TYPES_BY_NAME],
            "subject": "gguf",
            "sizes": ["bytes", "size"],
        },
        "words": {
            "spellings": spellings(),
            "short_names": {"pattern": r"QK(?=\d_[01]$)", "meaning": "QK_Q", "shown": "QK*"},
            "constants": {"QK_K": 256, "K_SCALE_SIZE": 12, **small_blocks, **halves},
            "own_weights": ["blockSize", "block_size"],
            "sizes": ["block", "blk", "qk", "bytes", "size"],
            "only_weights": rf"\b{BLOCK} {WEIGHTS}\b|\b{WEIGHTS} per {BLOCK}\b|\bqk\b",
            "other_layout": r"pad(?:ded|ding|s)?\b|align|repack|interleav|\bsoa\b|reorder|tiled",
            "origin": "ggml|gguf|llama.cpp|llama_cpp|llamacpp| ftype|_ftype|mostly_f|mostly_q".split("|"),
        },
    }
