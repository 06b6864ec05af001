"""From GLSL, or from SPIR-V, to kernels."""

from collections.abc import Sequence

from consistency_lint.errors import CannotRun
from consistency_lint.kernels.compiled import module_of
from consistency_lint.kernels.dialect import Dialect
from consistency_lint.kernels.glsl.compiler import Compiled, compiled, original_paths
from consistency_lint.kernels.lowered import LoweredBuild, LoweredSource
from consistency_lint.kernels.model import Kernel, Toolchain
from consistency_lint.kernels.signature import Parameter
from consistency_lint.kernels.spirv.translate import SYMBOL, translate

DIALECT = Dialect("glsl", "invocation", "workgroup", "subgroup", word_bytes=4)


def lower(source: LoweredSource, entries: Sequence[str], toolchain: Toolchain) -> LoweredBuild:
    code = compiled(source, toolchain)
    results: dict[str, Kernel | CannotRun] = {}
    for entry in entries:
        try:
            results[entry] = _kernel(source, code, entry)
        except CannotRun as error:
            results[entry] = error
    return LoweredBuild(results)


def _kernel(source: LoweredSource, code: Compiled, entry: str) -> Kernel:
    path = source.document.text.file.path
    ptx, arguments, widths = translate(code.data, entry, dict(source.settings.specialize), path)
    if not (written := source.signature_of(entry)):
        raise CannotRun(f"{path} does not declare `{entry}` in its own text")
    parameters = tuple(Parameter(each.name, written.at, source_type=each.source_type) for each in arguments)
    module = module_of(original_paths(ptx), code.compiler, source.documents)
    return Kernel(module, SYMBOL, written._replace(parameters=parameters), DIALECT, widths)
