"""Compiler flags from the config. Some of nvcc's run a program or write a file, so only known ones pass freely."""

import re
from collections.abc import Sequence

from consistency_lint.errors import NotAllowed

_FOR_BOTH = re.compile(
    r"""--?use_fast_math | --?(?:ftz|prec-div|prec-sqrt|fmad)=(?:true|false) | --?std=c\+\+\d\d
    | --?maxrregcount=\d+ | --?restrict | --?extra-device-vectorization | -G | -w | -[DU]\w+(?:=[\w.+-]*)?""",
    re.VERBOSE | re.ASCII,
)
_FOR_NVCC = re.compile(r"-O[0-3] | --?expt-relaxed-constexpr | --?(?:expt-)?extended-lambda", re.VERBOSE)


def are_harmless(flags: Sequence[str]) -> bool:
    return all(_FOR_BOTH.fullmatch(flag) or _FOR_NVCC.fullmatch(flag) for flag in flags)


def require_harmless(flags: Sequence[str]) -> None:
    for flag in flags:
        if not are_harmless([flag]):
            raise NotAllowed.flag(flag)


def for_nvrtc(flags: Sequence[str]) -> list[str]:
    """NVRTC refuses the flags that concern host code, which change nothing in a kernel."""
    return [flag for flag in flags if not _FOR_NVCC.fullmatch(flag)]
