"""The widths of subgroup that a shader claims to serve. Vulkan promises none, and most shaders assume their host's."""

from collections.abc import Sequence

from consistency_lint.kernels.dialect import Widths
from consistency_lint.kernels.spirv.code import Line
from consistency_lint.kernels.spirv.types import Cell

_COMMON = (32, 64)
_NARROW = 16  # Intel's and Arm's


def widths_of(lines: Sequence[Line], threads: int) -> Widths:
    """Only one that counts its subgroups, and names no width, is held to more than one."""
    width, number, lane = (_holding(lines, each) for each in ("%subgroup_size", "%warpid", "%laneid"))
    exchanges = [line for line in lines if line.opcode.startswith("subgroup.")]
    if not (width or number or lane or exchanges):
        return Widths()
    slots = [line.operands[1] for line in lines if line.opcode == "check.index.u32" and number & {*line.reads}]
    clusters = [line.operands[1] for line in exchanges if ".reduce." in line.opcode and len(line.operands) > 1]
    narrowest = max([1, *(threads // _number(each) for each in slots), *map(_number, clusters)])
    served = [each for each in (*_COMMON, _NARROW) if each >= narrowest] or [*_COMMON]
    common = [each for each in served if each in _COMMON]
    if _counts_subgroups(lines, width) and not _assumes_a_width(lines, width):
        # Few shaders mean to serve narrow subgroups. One that does has just enough room for them.
        claimed = [each for each in (served if slots and narrowest == _NARROW else common) if threads % each == 0]
        if claimed and (number or len(claimed) == 1):
            return Widths(tuple(claimed))
    is_one_subgroup = threads in common and not number
    likeliest = sorted(served if number and not width else common, key=lambda each: is_one_subgroup and each != threads)
    return Widths(tuple(likeliest), is_claimed=False)


def _number(operand: object) -> int:
    return max(1, operand) if isinstance(operand, int) else 1


def _holding(lines: Sequence[Line], special: str) -> set[Cell]:
    return {line.targets[0] for line in lines if line.operands == (special,)}


def _counts_subgroups(lines: Sequence[Line], width: set[Cell]) -> bool:
    """As `gl_NumSubgroups` does, it divides by the width something that is the same for every invocation."""
    fixed = {*width}
    for line in lines:
        if line.targets and all(isinstance(each, int) or each in fixed or not each for each in line.reads):
            if line.opcode == "div.u32" and line.operands[1] in width:
                return True
            fixed |= set() if line.opcode.startswith("mov") else {*line.targets}
    return False


def _assumes_a_width(lines: Sequence[Line], width: set[Cell]) -> bool:
    """It tests for one, or picks lanes without asking how many there are."""
    derived = {*width}
    for line in (*lines, *lines):  # twice, for what a loop carries back to its top
        derived |= {*line.targets} if derived & {*line.reads} else set()
    for line in lines:
        is_a_test = line.opcode.startswith(("setp.eq", "setp.ne")) and width & {*line.reads}
        is_a_shuffle = line.opcode.startswith("subgroup.shuffle") and line.operands[1] not in (0, *derived)
        if is_a_test or is_a_shuffle or line.opcode.startswith("subgroup.ballot"):
            return True
    return False
