"""Words a difference between two structs, and finds its place in the files."""

import os

from consistency_lint.findings import Finding, Identity, Location
from consistency_lint.quants import Quant
from consistency_lint.structs.blocks import Fault
from consistency_lint.structs.compare import Difference
from consistency_lint.structs.excerpts import blanked
from consistency_lint.structs.find import Placed, placed_structs
from consistency_lint.structs.mirrors import Compared
from consistency_lint.structs.model import HOSTS, Field, Layout, Struct
from consistency_lint.syntax.files import Files
from consistency_lint.syntax.preprocessor import conditionals_among, directives_in
from consistency_lint.wording import count, some

CODE = "struct-layout"


class Places:
    """A struct remembers only where it starts, so the file of one that is reported is read again."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._placed: dict[str, dict[Identity, Placed]] = {}

    def _of(self, struct: Struct) -> Placed | None:
        path = struct.identity.path
        if path not in self._placed:
            found = placed_structs(self._files.open(os.path.abspath(path)), every=True)
            self._placed[path] = {each.struct.identity: each for each in found}
        return self._placed[path].get(struct.identity)

    def location(self, struct: Struct, field: Field | None = None) -> Location:
        """Of a field's name, or else of the struct's."""
        owner = field.owner if field else struct
        is_typedef = owner.text.startswith("typedef")
        own_name = owner.text.rfind(owner.name) if is_typedef else owner.text.partition("{")[0].rfind(owner.name)
        at, name = (field.at, field.name) if field else (max(own_name, 0), owner.name)
        placed = self._of(owner)
        if not placed:  # the file was saved again during the run
            return Location(owner.identity.path)
        return placed.text.locate(placed.start + at, placed.start + at + len(name))

    def lines(self, struct: Struct, field: Field | None = None) -> tuple[int, int] | None:
        placed = self._of(field.owner if field else struct)
        return placed.text.lines(placed.start, placed.start + len(placed.struct.text)) if placed else None

    def are_alternatives(self, one: Struct, other: Struct) -> bool:
        """Two definitions of one name, in different arms of one `#if`."""
        if (one.identity.path, one.source, one.name) != (other.identity.path, other.source, other.name):
            return False
        ours, theirs = self._of(one), self._of(other)
        if not ours or not theirs:
            return False
        code = blanked(ours.text.value)
        for conditional in conditionals_among(directives_in(code), code):
            holding = [(start <= ours.start < end, start <= theirs.start < end) for start, end in conditional.arms]
            if (True, False) in holding and (False, True) in holding:
                return True
        return False

    def comments(self, struct: Struct) -> str:
        """The struct's text with its comments, and the lines above it as far as a blank one or another's end."""
        placed = self._of(struct)
        if not placed:
            return ""
        above = placed.text.value[max(0, placed.start - 1000) : placed.start].split("\n")[:-1]
        ends = [at for at, line in enumerate(above) if not line.strip() or line.lstrip().startswith("}")]
        own = placed.text.value[placed.start : placed.start + len(struct.text)]
        return "\n".join([*above[max(ends, default=-1) + 1 :], own])


def _sides(compared: Compared) -> tuple[str, str]:
    """How the message names the original and the copy."""
    ours, theirs = compared.host.struct, compared.kernel.struct
    if ours.dialect is theirs.dialect:
        return "in the original", "in the copy"
    packing = f" ({compared.kernel.packing})" if compared.kernel.packing else ""
    original = "on the host" if ours.dialect in HOSTS and theirs.dialect not in HOSTS else f"in {ours.dialect.value}"
    return original, f"in {theirs.dialect.value}{packing}"


def _problem(difference: Difference, original: str, copy: str) -> str:
    name, (ours, theirs) = f"`{difference.path}`", difference.numbers
    return {
        "offset": f"{name} is at offset {ours} {original} and {theirs} {copy}",
        "size": f"{name} takes {count(ours, 'byte')} {original} and {theirs} {copy}",
        "stride": f"the elements of {name} are {ours} bytes apart {original} and {theirs} {copy}",
        "struct size": f"an array's elements are {ours} bytes apart {original} and {theirs} {copy}",
        "only in copy": f"{name} is declared {copy}, and nothing is there {original}",
        "only in original": f"{name} is declared {original}, and nothing is there {copy}",
    }[difference.kind]


def _label(difference: Difference) -> str:
    ours, theirs = difference.numbers
    if difference.kind == "offset":
        return f"offset {theirs}, not {ours}"
    return f"{count(theirs, 'byte')}, not {ours}" if ours != theirs else ""


def _help(difference: Difference) -> str:
    if difference.kind == "offset":
        return f"pad, align or reorder the fields before `{difference.path}` so that both sides agree"
    if difference.kind == "struct size":
        return "pad the end of the shorter struct"
    return "declare it on both sides" if difference.kind.startswith("only") else "give it the same size on both sides"


def mirror_finding(compared: Compared, difference: Difference, places: Places) -> Finding:
    """A warning at the kernel's field. Either side may carry an ignore."""
    host, kernel = compared.host.struct, compared.kernel.struct
    original, copy = _sides(compared)
    related = places.location(host, difference.original)
    notes = [f"compared with {host.name} at {related}"]
    if difference.original and difference.copy:
        notes.append(f"it is `{difference.original.type}` {original} and `{difference.copy.type}` {copy}")
    if difference.surplus:
        side = copy if difference.numbers[1] > difference.numbers[0] else original
        notes.append(f"before it, and only {side}: {some(f'`{field.name}`' for field in difference.surplus)}")
    return Finding(
        CODE,
        f"{kernel.name} is laid out differently: {_problem(difference, original, copy)}",
        places.location(kernel, difference.copy),
        "warning",
        symbol=kernel.name,
        canonical=f"{host.identity.path}::{host.name}",
        related=related,
        label=_label(difference),
        notes=tuple(notes),
        reason=compared.reason,
        help=_help(difference),
        lines=places.lines(kernel, difference.copy),
        related_lines=places.lines(host, difference.original),
        other_faults=tuple(f"{each.kind} {each.path} {each.numbers}" for each in compared.differences[1:]),
    )


def block_finding(layout: Layout, quant: Quant, fault: Fault, places: Places) -> Finding:
    struct, size = layout.struct, layout.shape.size
    sizes = f"it takes {size} bytes, and a block of {quant.name} takes {quant.size}"
    reason = "it bears the name of the format, and its fields are GGML's"
    return Finding(
        CODE,
        f"{struct.name} is not GGML's {quant.name} block: {fault.problem}",
        places.location(struct, fault.field),
        fault.severity,
        symbol=struct.name,
        canonical=f"ggml.block_{quant.name.lower()}",
        notes=(sizes,) if fault.field and size != quant.size else (),
        reason=reason + (" but for one length" if fault.severity == "error" else ""),
        help="lay it out as GGML does; if it is repacked on purpose, say so in its name or in a comment above it",
        lines=places.lines(struct),
        other_faults=tuple(f"{each.name} {each.offset} {each.shape.size}" for each in layout.shape.fields),
    )
