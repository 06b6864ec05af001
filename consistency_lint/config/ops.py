"""Each op's own keys. They are read here, apart from the probes, so that `check` can judge a config without numpy."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from consistency_lint.config.launch import FLOAT_TYPES, TYPES, read_launch, unnamed_args, values_in
from consistency_lint.config.model import (
    BufferSpec,
    Dequantize,
    Exhaustive,
    Gather,
    Gemv,
    KernelRule,
    Matmul,
    OpSpec,
    SameAs,
    Value,
)
from consistency_lint.config.section import VALUE, Section
from consistency_lint.formula import names_in
from consistency_lint.quants import BLOCKWISE, QUANTS, Quant, blockwise

Q8_1 = "Q8_1"
QUANTISED = (Q8_1, "Q8_0", "Q8_K", "Q8_1_D4", "Q8_1_DS4")  # types of x
ADDENDS = ("residual", "bias")
IDS, ROW = "ids", "row"
_ID_TYPES = tuple(kind for kind in TYPES if kind not in FLOAT_TYPES)
_LARGEST_GROUP = 4096


class Context(NamedTuple):
    values: Mapping[str, Value]  # of the sweep
    quants: Mapping[str, Quant]
    read_other: Callable[[Section], KernelRule]
    may_be_on_host: bool = False
    variables: Sequence[str] = ()  # that a formula may use
    constants: Sequence[str] = ()


class Op(NamedTuple):
    spec: OpSpec
    types: Mapping[str, str]
    buffers: Sequence[str]  # that `args` must pass
    optional_buffers: Sequence[str] = ()


class OpKeys(NamedTuple):
    read: Callable[[Section, Context], Op]
    sizes: tuple[str, ...] | None  # that a config may set; None: any
    derived_sizes: tuple[str, ...] = ()
    precisions: tuple[str, ...] = ()
    may_accumulate: bool = False


def _types(section: Section, **choices: Sequence[str]) -> dict[str, str]:
    table = section.table("types")
    types = {name: table.choice(name, allowed, "i32" if name == IDS else "f32") for name, allowed in choices.items()}
    table.close()
    return types


def _quant(section: Section, context: Context) -> Quant:
    """A sweep's `quant` serves when the key is left out."""
    if "quant" in context.values:
        section.data.setdefault("quant", context.values["quant"])
    name = section.choice("quant", context.quants, required=True)
    if name not in BLOCKWISE or context.quants[name] is not QUANTS[name]:
        return context.quants.get(name, QUANTS["F32"])
    group = section.number("group_size", QUANTS[name].weights, 2)
    if group % 2 or group > _LARGEST_GROUP:
        section.error("group_size", f"must be even, and at most {_LARGEST_GROUP}")
    return blockwise(name, group, section.choice("scale_type", ("f32", "f16", "bf16"), "f32"))


def _passed(section: Section, context: Context, *names: str) -> tuple[str, ...]:
    """Those that `args` passes. A constant or a sweep's value of such a name is the user's own."""
    passed, constants = list(values_in(unnamed_args(section))), section.data.get("constants")
    taken = [*context.values, *(constants if isinstance(constants, dict) else ())]
    return tuple(name for name in names if name in passed and name not in taken)


def _is_batched(section: Section, context: Context) -> bool:
    launch = str([unnamed_args(section), section.data.get("grid"), section.data.get("block")])
    # A sweep's `m` may be any hole of a template, so it counts rows only where `sizes` says so.
    return "m" in section.table("sizes").data or ("m" in names_in(launch) and "m" not in context.values)


def _gemv(section: Section, context: Context) -> Op:
    quant = _quant(section, context)
    table = section.table("strides")
    strides = {name: table.get(name, (int, str)) for name in ("weights", "x", "out")}
    table.check_formulas("", strides.values(), context.variables)
    table.close()
    fused = _passed(section, context, *ADDENDS, IDS)
    if strides["x"] == 0 and IDS not in fused:
        table.error("x", "can be 0 only where `ids` chooses several experts for one row of x")
    spec = Gemv(
        quant,
        _is_batched(section, context),
        layout=section.choice("layout", ("row-major", "block-major"), "row-major"),
        out_layout=section.choice("out_layout", ("mn", "nm"), "mn"),
        strides={name: stride for name, stride in strides.items() if stride is not None},
        fused=fused,
    )
    more = {name: _ID_TYPES if name == IDS else FLOAT_TYPES for name in fused}
    types = _types(section, out=FLOAT_TYPES, x=(*FLOAT_TYPES, *QUANTISED), **more)
    return Op(spec, types, ["out", *quant.buffers, "x", *fused], ["codebook"] if quant.codebook else [])


def _gather(section: Section, context: Context) -> Op:
    quant, ids = _quant(section, context), _passed(section, context, IDS)
    types = _types(section, out=FLOAT_TYPES, **dict.fromkeys(ids, _ID_TYPES))
    spec = Gather(quant, bool(ids), _is_batched(section, context))
    return Op(spec, types, ["out", *quant.buffers, *ids], ["codebook"] if quant.codebook else [])


def _dequantize(section: Section, context: Context) -> Op:
    quant = _quant(section, context)
    types = _types(section, out=FLOAT_TYPES)
    return Op(Dequantize(quant), types, ["out", *quant.buffers], ["codebook"] if quant.codebook else [])


def _matmul(section: Section, context: Context) -> Op:
    spec = Matmul(section.choice("b_layout", ("kn", "nk"), required=True))
    return Op(spec, _types(section, a=FLOAT_TYPES, b=FLOAT_TYPES, out=FLOAT_TYPES), ["a", "b", "out"])


def _same_as(section: Section, context: Context) -> Op:
    table = section.table("buffers", required=True)
    buffers = {}
    for name in table.data:
        each = table.table(name)
        kind, length = each.choice("type", TYPES, "f32"), each.get("length", (int, str), 1, required=True)
        role = each.choice("role", ("in", "out", "inout"), "out" if name == "out" else "in")
        buffers[name] = _buffer(table, name, each, BufferSpec(kind, length, role, None, None), context.variables)
    # Each kernel may leave out inputs.
    inputs = [name for name, buffer in buffers.items() if buffer.role == "in"]
    outputs = [name for name in buffers if name not in inputs]
    if "buffers" in section.data and not outputs:
        section.error("buffers", 'needs one with role = "out" or "inout"')

    other = section.table("other", required=True)
    if not other.data:
        other = Section({}, "", [])  # one error is enough
    if section.data.get("other") == {}:
        section.error("other", "must name the other kernel and its launch")
    rule = context.read_other(other)
    launch = read_launch(
        other, [*context.variables], outputs, [*inputs, *context.constants], may_be_on_host=rule.may_be_on_host
    )
    other.close()
    spec = SameAs(
        buffers, rule.launched_as(launch), launch, section.number("repeat", 3, 1), section.number("ulps", 0, 0)
    )
    return Op(spec, {}, outputs, inputs)


def _exhaustive(section: Section, context: Context) -> Op:
    table = section.table("inputs", required=True)
    inputs = {}
    for name in table.data:
        each = table.table(name)
        unbounded = BufferSpec(each.choice("type", TYPES, required=True), "n", "in", None, None)
        inputs[name] = _buffer(table, name, each, unbounded, context.variables)
    if "out" in inputs:
        table.error("out", "this name is taken")
    if "inputs" in section.data and not inputs:
        section.error("inputs", "needs at least one input")
    expect = section.one_or_more("expect", VALUE)
    section.check_formulas("expect", expect, [*inputs, *context.values])
    return Op(Exhaustive(inputs, expect, section.number("ulps", 0, 0)), _types(section, out=TYPES), ["out", *inputs])


def _buffer(table: Section, name: str, section: Section, spec: BufferSpec, variables: Sequence[str]) -> BufferSpec:
    """`spec` with its bounds."""
    spec = spec._replace(low=section.get("min", VALUE), high=section.get("max", VALUE))
    table.check_formulas(name, (spec.length, spec.low, spec.high), variables)
    if name in variables:
        table.error(name, "this name is taken")
    section.close()
    return spec


_BLOCK_SIZES = "blocks", "block_weights", "block_bytes"
OPS = {
    "gemv": OpKeys(
        _gemv,
        sizes=("k", "n", "m"),
        derived_sizes=(*_BLOCK_SIZES, "row_bytes"),
        precisions=(*FLOAT_TYPES, Q8_1),
        may_accumulate=True,
    ),
    "dequantize": OpKeys(_dequantize, sizes=("n",), derived_sizes=_BLOCK_SIZES, precisions=FLOAT_TYPES),
    "matmul": OpKeys(_matmul, sizes=("m", "n", "k"), precisions=FLOAT_TYPES, may_accumulate=True),
    "same-as": OpKeys(_same_as, sizes=None),
    "exhaustive": OpKeys(_exhaustive, sizes=(), derived_sizes=("n",)),
}


def keys_of(op: str, section: Section, context: Context) -> OpKeys:
    """Passing ids gives an op more sizes."""
    keys, chosen_by = OPS[op], _passed(section, context, IDS, ROW)
    if op == "gemv" and IDS in chosen_by:
        return keys._replace(sizes=("k", "n", "m", "experts"))
    if op == "dequantize" and chosen_by:
        keys = keys._replace(read=_gather, sizes=("k", "n", "m"), derived_sizes=OPS["gemv"].derived_sizes)
        return keys if IDS in chosen_by else keys._replace(derived_sizes=(*keys.derived_sizes, ROW))
    return keys
