"""Refuses a kernel that reaches something which a prelude only names."""

from consistency_lint.errors import unsupported
from consistency_lint.kernels.model import Kernel

_MARK = "// not modelled: "  # from `__lint_unsupported` in machine.h


def modelled(kernel: Kernel) -> Kernel:
    """It is returned trimmed, since the rest of its module may reach anything."""
    kernel = kernel.trimmed()
    if rest := kernel.module.text.value.partition(_MARK)[2]:
        raise unsupported(rest.partition("\n")[0].strip())
    return kernel
