"""What the names of a kernel and of its parameters suggest."""

import re
from functools import cache

from consistency_lint.quants import QUANTS

DENSE = ("F16", "BF16", "F32")  # these also name the types of other buffers, so they count only when alone
_GGML_TYPE = re.compile(r"\(ggml_type\)(\d+)")
_NEWER_GGML_TYPES = {41: "Q1_0", 42: "Q2_0"}  # than `gguf` knows
_GEMV = re.compile(r"gemv|gemm|mat_?vec|mat_?mul|mul_?mat|(?<![a-z])(?:d?mmv[qf]?|mmq|[mq]mv|mv|dot|linear)(?![a-z])")
_DEQUANTIZE = re.compile(r"dequant|unpack|decode|decompress|to_(?:float|half|fp?\d\d)|(?<![a-z])(?:deq|dq)(?![a-z])")
# The kernel does more than the op, or less.
_ANOTHER_JOB = re.compile(
    r"(?<![a-z])(?:moe|expert|grouped|indexed|ids?|(?:swi|ge|re)?glu|silu|gelu|relu|gate|norm|rmsnorm|bias|residual"
    r"|add|rope|attn|attention|softmax|embed\w*|get_rows|kv|fixup|split_?k|partial|repack\w*|transposed?)(?![a-z])"
    r"|(?<![a-z])quanti[sz]e(?!d)|_to_i?q\d"
)
BUFFER_NAMES = {
    "weights": re.compile(r"weight|^v?w(?![a-z])|^vx|^mat|block|quant|^q(?![a-z\d])|packed|^src0"),
    "x": re.compile(r"^x|^v?yy?(?![a-z])|input|^in(?![a-z])|act|vec|^src1|hidden"),
    "scales": re.compile(r"scale|absmax"),
    "codebook": re.compile(r"code|grid|lut|table|levels|values|datatype"),
}
_BLOCK_MEASURES: dict[str, tuple[str | int, ...]] = {
    r"bytes_per_(?:block|blk)|(?:block|blk)_bytes|type_size": ("block_bytes",),
    r"^(?:n_|num_)?(?:ele\w*|weights|values)_per_(?:block|blk)|group_?size|^qk$": ("block_weights",),
    r"(?:block|blk)_?size": ("block_weights", "block_bytes"),
}
# For each op, a pattern of names and what to pass for them. The first that fits counts.
SCALAR_NAMES: dict[str, dict[str, tuple[str | int, ...]]] = {
    "gemv": {
        r"^(?:add|acc|use|has|is|with)|offset|^ids|channel|sample": (0,),
        **_BLOCK_MEASURES,
        r"row_bytes|bytes_per_row|^nb01$": ("row_bytes",),
        r"block|^nb$|stride_row_x": ("blocks",),
        r"stride_col_y": ("k / 32",),
        r"stride_col_dst": ("n",),
        r"^m(?:_|$)|batch|tokens|seq|cols_(?:y|dst)": ("m",),
        r"^k(?:_|$)|cols|columns|rows_y|^in_|_in$|hidden|^ne00$|width": ("k",),
        r"^n(?:_dim|_param)?$|rows|^out_|_out$|^ne01$|height": ("n",),
    },
    "dequantize": {
        r"offset|^s\d+$": (0,),
        **_BLOCK_MEASURES,
        r"bytes": ("blocks * block_bytes",),
        r"block|^nb\d*$|groups": ("blocks",),
        r"rows|^m$|^ne0*[1-9]": (1, "blocks"),
        r"cols|columns|width": ("n", "block_weights"),
        r"^[nk](?:_|$)|^ne0*$|elem|numel|size|count|len|total|weights|values": ("n",),
    },
}


def snake_case(name: str) -> str:
    """`dequantQ4KGemv` is `dequant_q4k_gemv`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z])", "_", name).lower()


def _spelling(name: str) -> str:
    """`q4_k` is also written `q4k`, and `f16` `fp16`."""
    return name.lower().replace("f", "fp?") if name in DENSE else name.lower().replace("_", "_?")


@cache
def _formats() -> re.Pattern[str]:
    spellings = "|".join(f"(?P<{name}>{_spelling(name)})" for name in QUANTS)
    return re.compile(rf"(?<![a-z\d])(?:{spellings})(?![a-z\d])")


def _ggml_type(number: re.Match[str]) -> str:
    from gguf import GGMLQuantizationType

    names = {kind.value: kind.name for kind in GGMLQuantizationType} | _NEWER_GGML_TYPES
    return names.get(int(number[1]), "")


def formats_in(text: str) -> list[str]:
    """In order, and each once."""
    words = snake_case(_GGML_TYPE.sub(_ggml_type, text))
    return [*dict.fromkeys(str(match.lastgroup) for match in _formats().finditer(words))]


def block_formats_in(text: str) -> list[str]:
    return [name for name in formats_in(text) if name not in DENSE]


def op_in(name: str) -> str | None:
    words = snake_case(name)
    if _GEMV.search(words):
        return "gemv"
    return "dequantize" if _DEQUANTIZE.search(words) else None


def does_another_job(name: str) -> bool:
    return bool(_ANOTHER_JOB.search(snake_case(name)))


def float_types_of(source_type: str) -> tuple[str, ...]:
    """What a pointer of this C type may point to, if the type says."""
    for pattern, kinds in (
        (r"bfloat|bf16", ("bf16",)),
        (r"[hH]alf|float16|fp16", ("f16",)),
        (r"\bfloat[24]?\b", ("f32",)),
        (r"\bdouble", ("f64",)),
        (r"\bshort\b|int16_t|ushort", ("f16", "bf16")),
    ):
        if re.search(pattern, source_type):
            return kinds
    return ()


def is_bytes(source_type: str) -> bool:
    return bool(re.search(r"char\b|int8_t|\bu8\b|byte|block_", source_type))
