"""`[[kernel]]` and `[kernel.confirm]`."""

import math
import re
from collections.abc import Collection

from consistency_lint import limits
from consistency_lint.config.model import BufferSpec, ConfirmSpec, KernelRule, LaunchSpec, Value
from consistency_lint.config.section import VALUE, Section
from consistency_lint.findings import Location
from consistency_lint.quants import QUANTS

FLOAT_TYPES = ("f32", "f16", "bf16", "f64")
TYPES = (*FLOAT_TYPES, *(f"{sign}{bits}" for sign in "iu" for bits in (8, 16, 32, 64)))
# For each op: its buffers, the sizes that a config may set, and those that follow from them.
OPS = {
    "gemv": (("out", "weights", "x"), ("k", "n"), ("blocks", "row_bytes")),
    "dequantize": (("out", "weights"), ("n",), ("blocks",)),
    "matmul": (("a", "b", "out"), ("m", "n", "k"), ()),
    "same-as": ((), (), ()),
    "exhaustive": (("out",), (), ("n",)),
}


def read_kernel(section: Section, name: str, location: Location) -> KernelRule:
    params = section.items("params", (str,))
    rule = _read_source(section, name, location, None)._replace(
        params=params if "params" in section.data else None,
        launcher=section.get("launcher", (str,)),
        arm=section.get("arm", (str,)),
    )
    has_code = "source" in section.data or "command" in section.data
    if not has_code and ("launcher" not in section.data or "confirm" in section.data):
        section.error("source", "is required, unless the rule has a `command`, or only checks a `launcher`")
    if rule.arm and not rule.launcher:
        section.error("arm", "needs a `launcher`")
    if rule.launcher and not rule.launcher.partition("::")[0].endswith(".rs"):
        section.error("launcher", "must be a Rust file: PATH.rs or PATH.rs::function")
    confirm = section.table("confirm")
    return (
        rule._replace(confirm=_read_confirm(confirm, rule)) if isinstance(section.data.get("confirm"), dict) else rule
    )


def _read_source(section: Section, name: str, location: Location, base: KernelRule | None) -> KernelRule:
    """`base` lends its settings to the other kernel of a `same-as`."""
    source = section.get("source", (str,))
    command = section.items("command", (str,), required="command" in section.data)
    if source and command:
        section.error("command", "cannot be used together with `source`")
    if base and not source and not command:
        source, command = base.source, base.command
    defines = section.table("defines")
    for key, value in defines.data.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", key) or "\n" in str(value):
            defines.error(key, "must be a C identifier with a value of one line")
    arch = section.get("arch", (str,), base.arch if base else "sm_75")
    if not re.fullmatch(r"sm_\d{2,3}[af]?", arch):
        section.error("arch", "must be like sm_80")
    return KernelRule(
        name,
        location,
        section.get("entry", (str,), "", required=True),
        source,
        command,
        base.timeout if base else section.number("timeout", 120, 0.1, (int, float)),
        base.sweep if base else _read_sweep(section, "sweep"),
        section.items("include", (str,)) or (base.include if base else ()),
        {key: defines.get(key, VALUE, 0) for key in defines.data} or (base.defines if base else {}),
        arch,
    )


def _read_sweep(section: Section, key: str) -> dict[str, tuple[Value, ...]]:
    table = section.table(key)
    sweep = {name: table.one_or_more(name, VALUE) for name in table.data}
    if (size := math.prod(map(len, sweep.values()))) > limits.SWEEP:
        section.error(key, f"its {size:,} combinations pass the limit of {limits.SWEEP:,}")
    return sweep


def _read_confirm(section: Section, rule: KernelRule) -> ConfirmSpec | None:
    if not (op := section.choice("op", OPS, required=True)):
        return None
    roles, settable, derived = OPS[op]
    quantised, free_form = op in ("gemv", "dequantize"), op in ("same-as", "exhaustive")
    sizes = _read_sweep(section, "sizes") if op != "exhaustive" else {}
    variables = [*rule.sweep]
    for name, values in sizes.items():
        if op != "same-as" and name not in settable:
            section.error(f"sizes.{name}", f"{op} has the sizes {', '.join(settable)}")
        section.check_formulas(f"sizes.{name}", values, variables)
        variables.append(name)
    variables += *settable, *derived

    buffers = _read_buffers(section, op, variables) if free_form else {}
    names = [*roles, *buffers]
    types = section.table("types") if op != "same-as" else Section({}, "", [])
    chosen = {
        role: types.choice(role, TYPES if free_form else FLOAT_TYPES, "f32") for role in roles if role != "weights"
    }
    types.close()
    other = None
    if op == "same-as" and (second := section.table("other", required=True)).data:
        other = (_read_source(second, rule.id, rule.location, rule), _read_launch(second, names, variables, buffers))
        second.close()
    elif op == "same-as" and section.data.get("other") == {}:
        section.error("other", "must name the other kernel and its launch")
    expect = section.one_or_more("expect", VALUE) if op == "exhaustive" else ()
    section.check_formulas("expect", expect, [*buffers, *rule.sweep])
    spec = ConfirmSpec(
        op,
        _read_launch(section, names, variables, buffers if op == "same-as" else None),
        sizes,
        chosen,
        None if free_form else section.choice("precision", FLOAT_TYPES) or None,
        op in ("gemv", "matmul") and section.get("accumulates", (bool,), False),
        section.choice("quant", QUANTS, required=True) if quantised else "",
        section.choice("b_layout", ("kn", "nk"), required=True) if op == "matmul" else "",
        buffers,
        other,
        section.number("repeat", 3, 1) if op == "same-as" else 1,
        section.number("ulps", 0, 0) if free_form else 0,
        expect,
    )
    section.close()
    return spec


def _read_buffers(section: Section, op: str, variables: list[str]) -> dict[str, BufferSpec]:
    exhaustive = op == "exhaustive"
    key = "inputs" if exhaustive else "buffers"
    table = section.table(key, required=True)
    buffers = {}
    for name in table.data:
        each = table.table(name)
        buffers[name] = BufferSpec(
            each.choice("type", TYPES, "" if exhaustive else "f32", required=exhaustive),
            "n" if exhaustive else each.get("length", (int, str), 1, required=True),
            "in" if exhaustive else each.choice("role", ("in", "out", "inout"), "out" if name == "out" else "in"),
            each.get("min", VALUE),
            each.get("max", VALUE),
        )
        spec = buffers[name]
        table.check_formulas(name, (spec.length, spec.low, spec.high), variables)
        if name in variables or (exhaustive and name == "out"):
            table.error(name, "this name is taken")
        each.close()
    if key in section.data and not any(exhaustive or spec.role != "in" for spec in buffers.values()):
        section.error(key, "needs at least one input" if exhaustive else 'needs one with role = "out" or "inout"')
    return buffers


def _read_launch(
    section: Section, names: Collection[str], variables: list[str], optional: dict[str, BufferSpec] | None
) -> LaunchSpec:
    """Each kernel of a `same-as` may leave out inputs, which are `optional`."""
    args = section.items("args", VALUE, required=True)
    section.check_formulas("args", (arg for arg in args if arg not in names), variables)
    for name in names:
        if args and name not in args and not (optional and optional[name].role == "in"):
            section.error("args", f"must pass `{name}`")
    grid, block = (section.items(key, (int, str), required=True) for key in ("grid", "block"))
    for key, values in (("grid", grid), ("block", block)):
        section.check_formulas(key, values, variables)
        if len(values) > 3 or any(isinstance(value, int) and value < 1 for value in values):
            section.error(key, "must be one to three positive sizes")
    shared = section.get("shared", (int, str), 0)
    section.check_formulas("shared", [shared], variables)
    return LaunchSpec(args, grid, block, shared)
