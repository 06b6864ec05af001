"""The bytes of a table that a host makes from a list in its source, and passes to a kernel."""

import ast
from pathlib import Path

from consistency_lint.kernels.specialize import TYPES, Passed
from consistency_lint.kernels.triton import statements
from consistency_lint.kernels.triton.loading import Lacking, Modules

_MAKERS = ("tensor", "as_tensor", "from_numpy")  # of torch


def table_bytes(modules: Modules, root: Path, passed: Passed) -> bytes:
    import ml_dtypes
    import numpy as np

    file, _, name = passed.table.partition("::")
    scope = modules.at(root / file)
    bindings = (each for each in ast.walk(scope.tree) if isinstance(each, ast.Assign | ast.AnnAssign))
    made = [data for each in bindings if name in statements.bound_by(each) and (data := _data_of(each.value))]
    values = np.asarray(scope.evaluate(made[0]) if len(made) == 1 else scope.value(name), object).ravel().tolist()
    if not values or not all(isinstance(each, int | float | np.number) for each in values):
        raise Lacking(f"{passed.table} is no list of numbers")
    kind = TYPES[passed.stored].library_name
    element = np.dtype(getattr(ml_dtypes, kind, kind))
    if element.kind in "iu":
        size = element.itemsize
        return b"".join((int(each) % 256**size).to_bytes(size, "little") for each in values)
    return np.array(values, element).tobytes()


def _data_of(node: ast.expr | None) -> ast.expr | None:
    """The list in `torch.tensor([1, 2]).cuda()`."""
    match node:
        case ast.Call(_, [data, *_]) if statements.last_name(node) in _MAKERS:
            return data
        case ast.Call(ast.Attribute(owner)):
            return _data_of(owner)
    return None
