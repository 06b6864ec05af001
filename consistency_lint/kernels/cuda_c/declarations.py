"""The kernels that a text of CUDA C declares, and the blocks that it launches."""

import re
from collections.abc import Collection, Iterator, Sequence

from consistency_lint.errors import Unreadable
from consistency_lint.kernels.names import split_at_commas
from consistency_lint.kernels.signature import Block, Parameter, Signature, without_ones
from consistency_lint.source.expressions.evaluator import evaluate
from consistency_lint.syntax.document import Document

_NOT_A_NAME = r"__launch_bounds__|__attribute__|__cluster_dims__|__maxnreg__"
_NESTED = r"\((?>[^()]|\((?>[^()]|\([^()]*+\))*+\))*+\)"
_KERNEL = re.compile(
    rf"""__global__\b (?>[^;{{}}()]|{_NESTED})*?
    \b(?!{_NOT_A_NAME})(?<!\#)(?P<name>\w+) \s*
    \( (?P<parameters>(?>[^(){{}};]|\([^()]*\))*) \) [\s\\]* \{{""",
    re.VERBOSE,
)
_PARAMETER = re.compile(r"(?P<type>.*?[\s*&>])??(?P<name>\w+)\s*(?P<array>\[\w*\])?\s*(?:=.*)?", re.DOTALL)
_DEFINE = re.compile(r"(?m)^[ \t]*#[ \t]*define\b(?:\\\r?\n|[^\n])*")
_LONGEST_HEADING = 1000
_LAUNCH = re.compile(r"\b(?P<name>\w+)\s*(?P<arguments><[^;{}]*?>)?\s*<<<(?P<shape>[^;]*?)>>>")


def signatures_in(document: Document) -> dict[str, Signature]:
    if "__global__" not in document.text.value:
        return {}
    macros = [macro.span() for macro in _DEFINE.finditer(document.code)]
    return {
        kernel["name"]: Signature(
            kernel["name"],
            tuple(parameters_of(kernel)),
            document.text,
            kernel.start("name"),
            is_template=_template_parameters(document, kernel.start()) is not None,
        )
        for kernel in _KERNEL.finditer(document.code)
        if not any(start <= kernel.start() < end for start, end in macros)
    }


def _template_parameters(document: Document, at: int) -> str | None:
    """Of the declaration that `at` is in."""
    statement = re.split(r"[;{}]", document.code[max(0, at - _LONGEST_HEADING) : at])[-1]
    heading = re.search(r"\btemplate\s*<([^>]*)", statement)
    return heading[1] if heading else None


def parameters_of(kernel: re.Match[str]) -> Iterator[Parameter]:
    """From the group `parameters`, which is a C function's list of them."""
    at = kernel.start("parameters")
    for text in split_at_commas(kernel["parameters"]):
        if (parts := _PARAMETER.fullmatch(text)) and parts["name"] != "void":
            kind = " ".join((parts["type"] or "").split()) + ("*" if parts["array"] else "")
            yield Parameter(parts["name"], at + parts.start("name"), source_type=kind)
        elif text.strip() not in ("", "void"):  # it has no name
            yield Parameter("", at, source_type=text.strip())
        at += len(text) + 1


def kernel_macros(document: Document) -> list[str]:
    """Those that stand for a kernel or for `__global__`. Only a compiler knows the names that they make."""
    if "__global__" not in document.text.value:
        return []
    return [macro for macro in _DEFINE.findall(document.code) if "__global__" in macro]


def instances_of(documents: Sequence[Document], names: Collection[str]) -> list[str]:
    """Of the templates with these names: as a call site spells them; or with `float`, for an output's type."""
    instances = []
    for document in documents:
        for name, signature in signatures_in(document).items():
            parameters = _template_parameters(document, signature.at)
            only_type = re.fullmatch(r"\s*(?:typename|class)\s+(\w+)\s*", parameters or "")
            outputs = [each.source_type.partition("*")[0].strip() for each in signature.parameters]
            if name in names and only_type and only_type[1] in outputs:
                instances.append(f"{name}<float>")
        for launch in _launches_in(document):
            # The arguments of a launch inside a template may be that template's own.
            if launch["name"] in names and launch["arguments"] and not _is_in_template(document, launch.start()):
                instances.append(launch["name"] + " ".join(launch["arguments"].split()))
    return instances


def _launches_in(document: Document) -> list[re.Match[str]]:
    return list(_LAUNCH.finditer(document.code)) if "<<<" in document.text.value else []


def _is_in_template(document: Document, at: int) -> bool:
    bodies = re.compile(r"\btemplate\b[^{;]*\{").finditer(document.code, 0, at)
    return any(document.closer(body.end() - 1) > at for body in bodies)


def blocks_launched(document: Document, name: str) -> list[Block]:
    """The block of each `name<<<grid, block>>>`, where constants say what it is."""
    blocks = []
    for launch in _launches_in(document):
        shape = split_at_commas(launch["shape"])
        if launch["name"] == name and len(shape) > 1:
            start = launch.start("shape") + len(shape[0]) + 1
            blocks.append(_dimensions(document, start, start + len(shape[1])))
    return [block for block in blocks if block]


def _dimensions(document: Document, start: int, end: int) -> Block:
    text = document.code[start:end].strip()
    if written := re.compile(r"\s*dim3\s*[({]([^;]*)[)}]\s*").fullmatch(document.code, start, end):
        start, end = written.span(1)
    elif text.isidentifier():
        definition = re.compile(
            rf"\b(?:dim3|int|unsigned|\w+_t)\s+{text}\s*(?:=\s*(?:dim3\s*)?)?[({{]?([^;]*?)[)}}]?\s*;"
        )
        if definitions := list(definition.finditer(document.code, 0, start)):
            start, end = definitions[-1].span(1)
    try:
        sizes = [evaluate(document, *span) for span in document.items(start, end)]
    except Unreadable:
        return ()
    return without_ones(tuple(map(int, sizes))) if len(sizes) <= 3 and all(size >= 1 for size in sizes) else ()


def without_launchers(document: Document) -> str:
    """The text, with the body of each function that launches a kernel or calls the runtime made empty.

    NVRTC takes no host code. The lines stay where they were.
    """
    text, done = document.text.value, 0
    host_calls = [each.start() for each in re.finditer(r"<<<|\bcuda[A-Z]\w*\s*\(", document.code)]
    if not host_calls:
        return text
    for body in re.finditer(r"\)\s*\{", document.code):
        start = body.end()
        if start <= done:
            continue  # a block inside the last function
        done = document.closer(start - 1) - 1
        if any(start <= at < done for at in host_calls):
            # A directive in the body may open or close a conditional outside it.
            kept = (
                line if line.lstrip().startswith("#") else re.sub(r"[^\\]", " ", line)
                for line in text[start:done].split("\n")
            )
            text = text[:start] + "\n".join(kept) + text[done:]
    return text
