"""The facts that are known with no config: from ggml.h, gguf.h and ggml-common.h in ggml, and llama.h (all MIT)."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from consistency_lint.quants import QUANTS


class Kind(Enum):
    ID = auto()
    BYTES = auto()
    WEIGHTS = auto()


class Fact(NamedTuple):
    id: str
    title: str
    noun: str  # for one value
    kind: Kind
    values: Mapping[str, int]
    obvious: frozenset[str]  # members that any numbering or table of sizes might get right


def _numbered(names: str) -> dict[str, int]:
    """Each name's place in the list. A dash stands for a number that is retired."""
    return {name: number for number, name in enumerate(names.split()) if name != "-"}


_TYPE_IDS = _numbered("""
    F32 F16 Q4_0 Q4_1 - - Q5_0 Q5_1 Q8_0 Q8_1
    Q2_K Q3_K Q4_K Q5_K Q6_K Q8_K IQ2_XXS IQ2_XS IQ3_XXS IQ1_S
    IQ4_NL IQ3_S IQ2_S IQ4_XS I8 I16 I32 I64 F64 IQ1_M
    BF16 - - - TQ1_0 TQ2_0 - - - MXFP4
    NVFP4 Q1_0 Q2_0
""")
_GGML_FILE_TYPES = _numbered("""
    F32 F16 Q4_0 Q4_1 - - - Q8_0 Q5_0 Q5_1
    Q2_K Q3_K Q4_K Q5_K Q6_K IQ2_XXS IQ2_XS IQ3_XXS IQ1_S IQ4_NL
    IQ3_S IQ2_S IQ4_XS IQ1_M BF16 MXFP4 NVFP4 Q1_0 Q2_0
""")
_LLAMA_FILE_TYPES = _numbered("""
    F32 F16 Q4_0 Q4_1 - - - Q8_0 Q5_0 Q5_1
    Q2_K Q3_K_S Q3_K_M Q3_K_L Q4_K_S Q4_K_M Q5_K_S Q5_K_M Q6_K IQ2_XXS
    IQ2_XS Q2_K_S IQ3_XS IQ3_XXS IQ1_S IQ4_NL IQ3_S IQ3_M IQ2_S IQ2_M
    IQ4_XS IQ1_M BF16 - - - TQ1_0 TQ2_0 MXFP4_MOE NVFP4
    Q1_0
""")
_VALUE_TYPES = _numbered("U8 I8 U16 I16 U32 I32 F32 BOOL STRING ARRAY U64 I64 F64")

_PLAIN_BYTES = {"F32": 4, "F16": 2, "BF16": 2, "F64": 8, "I8": 1, "I16": 2, "I32": 4, "I64": 8}
PLAIN = frozenset(_PLAIN_BYTES)  # types that are not quantised
_BLOCKS = [QUANTS[name] for name in _TYPE_IDS if name not in PLAIN]
_BYTES = _PLAIN_BYTES | {quant.name: quant.size for quant in _BLOCKS}
_WEIGHTS = dict.fromkeys(_PLAIN_BYTES, 1) | {quant.name: quant.weights for quant in _BLOCKS}
_FIRST_TYPES = frozenset(("F32", "F16", "Q4_0", "Q4_1"))
_FIRST_VALUES = frozenset(("U8", "I8", "U16", "I16", "U32", "I32", "F32"))

TYPE_IDS = Fact("ggml.type_ids", "GGML's type ids", "id", Kind.ID, _TYPE_IDS, _FIRST_TYPES)
BLOCK_BYTES = Fact("ggml.block_bytes", "GGML's bytes a block", "bytes", Kind.BYTES, _BYTES, PLAIN)
BLOCK_WEIGHTS = Fact("ggml.block_weights", "GGML's weights a block", "weights", Kind.WEIGHTS, _WEIGHTS, PLAIN)
GGML_FILE_TYPES = Fact("ggml.file_types", "GGML's file types", "id", Kind.ID, _GGML_FILE_TYPES, _FIRST_TYPES)
LLAMA_FILE_TYPES = Fact("llama.file_types", "llama.cpp's file types", "id", Kind.ID, _LLAMA_FILE_TYPES, _FIRST_TYPES)
VALUE_TYPES = Fact("gguf.value_types", "GGUF's value types", "id", Kind.ID, _VALUE_TYPES, _FIRST_VALUES)

FACTS = {
    fact.id: fact for fact in (TYPE_IDS, BLOCK_BYTES, BLOCK_WEIGHTS, LLAMA_FILE_TYPES, GGML_FILE_TYPES, VALUE_TYPES)
}
RETIRED_FIRST = (4, 5)  # the first gap in the type ids
TYPE_WITH_ID = {str(number): name for name, number in _TYPE_IDS.items()}

# What sizes are written in terms of, and most files take from a header.
CONSTANTS = {"QK_K": 256, "K_SCALE_SIZE": 12, "QK4_NL": 32, "QK_MXFP4": 32} | {
    f"QK{name[1:]}": 32 for name in ("Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0", "Q8_1")
}
