"""AMD's cards: the macros of each, and the widths of wavefront that a kernel is tried with."""

from collections import Counter
from collections.abc import Sequence

from consistency_lint.kernels.dialect import Widths
from consistency_lint.kernels.model import Kernel
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.gates.amd import arches_tested, fixed_widths, needs_width_to_compile

USUAL_ARCH = "gfx1100"
_NARROW, _WIDE = 32, 64
_FOLLOWS_THE_WIDTH = "// warpSize"  # from wavefronts.h


def width_of(arch: str) -> int:
    """RDNA's are those with four digits."""
    return _NARROW if len(arch) == len(USUAL_ARCH) else _WIDE


def macros_of(arch: str) -> list[str]:
    family, width = arch.removeprefix("gfx")[:-2], width_of(arch)
    sizes = (f"-D__AMDGCN_WAVEFRONT_SIZE{end}={width}" for end in ("", "__"))
    return [f"-D__{arch}__", f"-D__GFX{family}__", *sizes]


def arch_meant(documents: Sequence[Document]) -> str | None:
    """For a source that asks which card it is on: one that it names, and for choice a narrow one."""
    named = [arch for each in documents for arch in arches_tested(each)]
    unnamed = USUAL_ARCH if any(map(needs_width_to_compile, documents)) else None
    return min(named, key=width_of, default=unnamed)


def widths_of(kernel: Kernel, documents: Sequence[Document], guessed_arch: str | None) -> Widths:
    """Where no rule names a card. A kernel claims both only if it asks for `warpSize` and shows no fixed width."""
    ptx, usage = kernel.module.text.value, kernel.usage
    if not any(each in ptx for each in ("subgroup", "%laneid")):
        return Widths()
    shown = Counter(width for each in documents for width in fixed_widths(each))
    if usage.most_threads and usage.most_threads < _WIDE:
        return Widths((_NARROW, _WIDE), is_claimed=False)
    if _FOLLOWS_THE_WIDTH in ptx and not shown:
        return Widths((_NARROW, _WIDE))
    is_wide = width_of(guessed_arch) == _WIDE if guessed_arch else shown[_WIDE] > shown[_NARROW]
    return Widths((_WIDE, _NARROW) if is_wide else (_NARROW, _WIDE), is_claimed=False)
