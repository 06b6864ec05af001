"""For each op on blocks, the names that engines give to its numbers, as patterns."""

_BLOCK_MEASURES: dict[str, tuple[str | int, ...]] = {
    r"bytes_per_(?:block|blk)|(?:block|blk)_bytes|type_size": ("block_bytes",),
    r"^(?:n_|num_)?(?:ele\w*|weights|values)_per_(?:block|blk)|group_?size|^qk$|^quant_block$": ("block_weights",),
    r"(?:block|blk)_?size": ("block_weights", "block_bytes"),
}
# ggml's names, which its ports keep: the lengths `ne` and strides in bytes `nb` of weights (0), x (1) and the output.
_GGML_TENSORS: dict[str, tuple[str | int, ...]] = {
    r"^ne(?:[01]?[23]|1)$|^r[23]$|^broadcast": (1,),
    r"^ne10$": ("k",),
    r"^ne11$": ("m", 1),
    r"^ne0$": ("n",),
    r"^nb00$": ("block_bytes",),
    r"^nb10$": (4, 2),
    r"^nb11$": ("4 * k", "2 * k"),
    r"^nb(?:03|1[23]|[23])$": (0,),
}


def _stride(tensor: str, axis: str) -> str:
    """Along one axis, as Triton's kernels name it: `stride_am`, `sw0`, `x_stride_0`, `out_row_stride`."""
    tensor, axis = f"(?:{tensor})", f"(?:{axis})"
    return rf"^(?:stride_{tensor}_?{axis}|s{tensor}(?=.$){axis}|{tensor}_stride_?{axis}|{tensor}_{axis}_stride)$"


_OF_WEIGHTS, _OF_X, _OF_OUT = r"b|q|q?w(?:eights?)?(?:_[ui]8)?", r"a|x|in|input", r"[coy]|out|output"
_GEMV_STRIDES: dict[str, tuple[str | int, ...]] = {
    _stride(_OF_WEIGHTS, r"[mn0]|rows?"): ("row_bytes", "row_bytes // 4", "k"),
    _stride(_OF_WEIGHTS, r"[k1]|cols?|bytes?"): (1, "block_bytes"),
    _stride(_OF_WEIGHTS, r"blk|block"): ("block_bytes",),
    _stride(_OF_X, r"[bmt0]|rows?"): ("k",),
    _stride(_OF_OUT, r"[bmt0]|rows?"): ("n", 1),
    _stride(f"{_OF_X}|{_OF_OUT}", r"[kn1]|cols?"): (1,),
}
_DEQUANTIZE_STRIDES: dict[str, tuple[str | int, ...]] = {
    _stride(f"{_OF_WEIGHTS}|{_OF_X}", r"[bmn0]|rows?|blk|block|"): ("block_bytes", "blocks * block_bytes"),
    _stride(_OF_OUT, r"[bmn0]|rows?|blk|block|"): ("block_weights", "n"),
    _stride(f"{_OF_WEIGHTS}|{_OF_X}|{_OF_OUT}", r"[k1]|cols?|bytes?"): (1,),
}
_BATCH = r"^m(?:_|$)|^(?:[bt]|bs|bsz|nt)$|batch|tok|seq|vecs|cols_(?:y|dst)"
# For each op, a pattern of names and what to pass for them. The first that fits counts.
SCALAR_NAMES: dict[str, dict[str, tuple[str | int, ...]]] = {
    "gemv": {
        r"^(?:add|acc|use|has|is|with|base|first|start)|offset|_off$|^ids|channel|sample|flags?$|mode$|^_*pad": (0,),
        **_GGML_TENSORS,
        r"(?:batch|^b)_stride|stride_(?:batch|0?[23])|^ld[23]": (0,),
        r"^(?:stride_(?:a|w\w*|src0)|(?:a|w|weights?|row|src0)_stride|ld[aw])$": ("k", "row_bytes", "blocks"),
        r"^(?:stride_(?:b|x|in\w*|src1)|(?:b|x|in|input|src1)_stride|ld[bx])$": ("k",),
        r"^(?:stride_(?:[cdy]|out\w*|dst)|(?:[cdy]|out|output|dst)_stride|ld[cdy])$": ("n",),
        r"^(?:x|in|input|act\w*)_(?:expert|slot)_stride": ("k", 0),
        r"^(?:y|out|output|dst)_(?:expert|slot)_stride": ("n",),
        **_GEMV_STRIDES,
        r"expert.*(?:stride|bytes|size)|(?:stride|bytes).*expert|^nb02$": ("n * row_bytes", "n * blocks", "n * k"),
        r"top_?k|used|active|slots": ("m", 1),
        r"experts": ("experts",),
        **_BLOCK_MEASURES,
        r"row_bytes|bytes_per_row|^nb01$": ("row_bytes",),
        r"block|^nb$|stride_row_x": ("blocks",),
        r"stride_col_y": ("k / 32",),
        r"stride_col_dst": ("n",),
        _BATCH: ("m", 1),
        r"^k(?:_|$)|cols|columns|rows_y|^in_|_in$|hidden|^ne00$|width": ("k",),
        r"^n(?:_dim|_param)?$|rows|^out_|_out$|^ne01$|height": ("n",),
    },
    "dequantize": {
        r"offset|^s\d+$": (0,),
        **_DEQUANTIZE_STRIDES,
        r"pair": ("n // 2",),
        **_BLOCK_MEASURES,
        r"bytes": ("blocks * block_bytes",),
        r"block|^nb\d*$|groups": ("blocks",),
        r"rows|^m$|^ne0*[1-9]": (1, "blocks"),
        r"cols|columns|width": ("n", "block_weights"),
        r"^[nk](?:_|$)|^ne0*$|elem|numel|size|count|len|total|weights|values": ("n",),
    },
    "gather": {
        r"offset": (0,),
        **_BLOCK_MEASURES,
        r"row_bytes|bytes_per_row|^nb01$": ("row_bytes",),
        r"block|^nb$": ("blocks",),
        r"^(?:tok|token|row)?_?(?:id|idx|index|buf)?$(?<!^)": ("row",),
        r"vocab": ("n",),
        f"{_BATCH}|ids|indices": ("m", 1),
        r"rows": ("m", "n"),
        r"^k$": ("k", "m"),
        r"^d$|cols|columns|dim|hidden|emb|d_model|^ne00$|width": ("k",),
    },
}
# The names that, with nothing else to go by, mean one of the op's sizes.
_ROW_LENGTH = r"k|(?:n_?|num_)?cols|in_(?:dim|features|size)|hidden_(?:dim|size)"
_BATCH_SIZE = r"batch(?:_size)?|(?:n_?|num_)?tokens|seq_len|t"
SIZE_NAMES: dict[str, dict[str, tuple[str, ...]]] = {
    "gemv": {
        r"(?:n_?|num_)?rows|out_(?:dim|features|size|rows)": ("n",),
        _ROW_LENGTH: ("k",),
        _BATCH_SIZE: ("m",),
        r"[mn]": ("n", "m"),
    },
    "dequantize": {r"(?:n_?|num_|total_)?(?:elem\w*|weights|values)|numel": ("n",), r"[nk]": ("n", "blocks")},
    "matrix": {r"in_(?:dim|features|size)": ("k",), r"out_(?:dim|features|size)": ("n",)},
    "gather": {_ROW_LENGTH: ("k",), _BATCH_SIZE: ("m",)},
}
