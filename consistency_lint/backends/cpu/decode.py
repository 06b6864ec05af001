"""Turns an entry, and the functions that it calls, into one list of steps. Each is decoded once."""

from dataclasses import dataclass, field

from consistency_lint import limits
from consistency_lint.backends.cpu import integers, movement, reals
from consistency_lint.backends.cpu.layout import Layout
from consistency_lint.backends.cpu.memory import PARAMS, address_of
from consistency_lint.backends.cpu.operands import Action, Frame, Operation, Reader, Unsupported, constant, elements
from consistency_lint.backends.interface import bytes_of
from consistency_lint.errors import CannotRun, Unreadable
from consistency_lint.kernels.ptx.parser import Function, Instruction, Program

_PARAM_ALIGN = 16  # enough for any vector load
_INSTRUCTIONS = {**integers.INSTRUCTIONS, **reals.INSTRUCTIONS, **movement.INSTRUCTIONS}
_MOST_STEPS = 200_000


@dataclass(slots=True)
class Step:
    instruction: Instruction
    kind: str = "plain"  # or branch, exit, barrier, warp (waits for the lanes in `members`)
    action: Action | None = None
    guard: Reader | None = None
    target: int = 0  # of a branch; for a barrier, its number
    expected: int = 0  # the threads that a barrier waits for; 0 for the whole block
    members: Reader | None = None
    reads: set[int] = field(default_factory=set)
    writes: set[int] = field(default_factory=set)
    live: frozenset[int] = frozenset()  # the registers whose values may still be needed before this step
    dying: tuple[int, ...] = ()  # those not needed after it


class Decoder:
    def __init__(self, program: Program, entry: str) -> None:
        self.program, self.layout = program, Layout(program)
        self.steps: list[Step] = []
        self._registers: dict[object, int] = {}
        if not (function := program.functions.get(entry)):
            raise CannotRun(f"{program.module.locate_entry(entry)}: {entry} has no body")
        self.parameter_offsets: list[int] = []
        params, offset = {}, 0
        for parameter in function.heading.parameters:
            self.parameter_offsets.append(offset)
            params[parameter.name] = "param", address_of(PARAMS) + offset
            offset += -(-bytes_of(parameter) // _PARAM_ALIGN) * _PARAM_ALIGN
        self._inline(function, params, 0)
        self.steps.append(Step(Instruction("ret", (), None, function.scope, (function.heading.at,) * 2, None), "exit"))
        _mark_live(self.steps)

    def _inline(self, function: Function, params: dict[str, tuple[str, int]], depth: int) -> None:
        frame = Frame(self.layout, self._registers, params)
        starts: list[int] = []
        jumps: list[tuple[Step, int]] = []
        for instruction in function.body:
            starts.append(len(self.steps))
            op, step = Operation(instruction, frame), Step(instruction)
            self.steps.append(step)
            try:
                step.guard = op.reader(instruction.guard, "pred") if instruction.guard else None
                if op.name in ("bra", "ret"):
                    op.take("uni")
                    step.kind = "branch" if op.name == "bra" or depth else "exit"
                    jumps.append((step, _label(op, instruction) if op.name == "bra" else len(function.body)))
                elif op.name == "call":
                    self._call(op, step, depth)
                else:
                    _decode(op, step)
                if op.modifiers:
                    raise Unsupported(f"`.{op.modifiers[0]}` is not modelled")
            except (Unsupported, Unreadable, ArithmeticError, KeyError, ValueError) as error:
                why = f": {error}" if isinstance(error, Unsupported | Unreadable) and str(error) else ""
                place = self.program.locate(instruction)
                raise CannotRun(f"{place}: the CPU back end cannot run `{instruction.opcode}`{why}") from None
            step.reads, step.writes = op.reads, op.writes
        starts.append(len(self.steps))
        for step, index in jumps:
            step.target = starts[index]

    def _call(self, op: Operation, step: Step, depth: int) -> None:
        """The callee's body follows, with its parameters at the addresses of the caller's arguments."""
        op.take("uni")
        name = next((operand for operand in op.operands if not operand.startswith("(")), "")
        if not (callee := self.program.functions.get(name)):
            raise Unsupported(f"`{name}` is not defined in this module")
        if depth >= limits.NESTING or len(self.steps) > _MOST_STEPS:
            raise Unsupported("recursion is not modelled")
        given = [op.symbol(each) for operand in op.operands if operand != name for each in elements(operand)]
        names = [param.name for param in (*callee.heading.returns, *callee.heading.parameters)]
        self._inline(callee, {each: (space, at()) for each, (space, at) in zip(names, given, strict=True)}, depth + 1)
        if wanted := step.guard:
            step.kind, step.target, step.guard = "branch", len(self.steps), lambda group: ~wanted(group)


def _label(op: Operation, instruction: Instruction) -> int:
    (name,) = op.expect(1)
    for scope in instruction.scope.chain():
        if name in scope.labels:
            return scope.labels[name]
    raise Unsupported(f"there is no label `{name}`")


def _decode(op: Operation, step: Step) -> None:
    is_float = bool(op.types) and op.types[-1].startswith(("f", "bf"))
    if op.name == "exit":
        step.kind = "exit"
    elif op.name in ("bar", "barrier"):
        _decode_barrier(op, step)
    elif op.name in reals.ARITHMETIC and is_float:
        step.action = reals.arithmetic(op)
    elif op.name in _INSTRUCTIONS and not (is_float and op.name in integers.INSTRUCTIONS):
        waits = op.name in ("shfl", "vote") and "sync" in op.modifiers
        step.action = _INSTRUCTIONS[op.name](op)
        if waits:
            step.kind, step.members = "warp", op.reader(op.operands[-1], "b32")
    else:
        raise Unsupported


def _decode_barrier(op: Operation, step: Step) -> None:
    op.take("cta")
    op.take("aligned")
    if not op.take("sync"):
        raise Unsupported
    if op.take("warp"):
        step.kind, step.members = "warp", op.reader(op.expect(1)[0], "b32")
    else:
        number, *threads = op.expect(1, 2)
        step.kind, step.target, step.expected = (
            "barrier",
            int(constant(number)),
            int(constant(threads[0])) if threads else 0,
        )


def _mark_live(steps: list[Step]) -> None:
    """Groups carry only live registers, which keeps a divergent branch cheap and a long kernel small."""

    def after(at: int) -> frozenset[int]:
        step = steps[at]
        falls_through = step.kind not in ("branch", "exit") or step.guard
        following = steps[at + 1].live if falls_through else frozenset()
        return following | steps[step.target].live if step.kind == "branch" else following

    changed = True
    while changed:
        changed = False
        for at in reversed(range(len(steps))):
            step = steps[at]
            # A guarded write leaves the old value in the threads that skip it.
            live = (after(at) if step.guard else after(at) - step.writes) | step.reads
            changed |= live != step.live
            step.live = live
    for at, step in enumerate(steps):
        step.dying = tuple((step.reads | step.writes) - after(at))
