"""`[[struct]]` rules. Whatever cannot be compared is a finding, never a pass."""

import os
from collections.abc import Iterator
from dataclasses import replace

from consistency_lint.checks.ledger import Ledger
from consistency_lint.checks.struct_findings import Places, block_finding, mirror_finding
from consistency_lint.config.structs import StructRule
from consistency_lint.errors import Missing, Unreadable
from consistency_lint.findings import Checked, Finding, Identity
from consistency_lint.project import Project
from consistency_lint.quants import Quant
from consistency_lint.references import InFile, Known
from consistency_lint.structs.blocks import fault_in, format_named
from consistency_lint.structs.buffers import Buffers
from consistency_lint.structs.compare import Terms, counterparts
from consistency_lint.structs.find import placed_structs
from consistency_lint.structs.mirrors import Layouts, compare
from consistency_lint.structs.model import Dialect, Layout, Struct, Use
from consistency_lint.wording import count, some, suggestion

_REASON = "a rule pins it"


class PinnedStructs:
    def __init__(self, project: Project, layouts: Layouts, buffers: Buffers, ledger: Ledger) -> None:
        self._project, self._layouts, self._buffers, self._ledger = project, layouts, buffers, ledger
        self._places = Places(project.files)
        self.covered: set[Identity] = set()  # which need no other comparison
        self.compared: set[Identity] = set()

    def check(self, rule: StructRule) -> Iterator[Finding]:
        original: Layout | Quant | None = None
        try:
            original = self._original(rule)
        except Unreadable as error:
            yield _cannot_compare(rule, error)
        for reference in rule.copies:
            try:
                copy = self._find(reference, original.struct if isinstance(original, Layout) else None)
                self.covered.add(copy.identity)
                if not original:
                    continue
                finding = self._check_copy(rule, original, copy)
                self._ledger.report.rules_run.add((rule.location, rule.id))
                if finding:
                    yield replace(
                        finding, severity="error", rule=rule.id, reason=_REASON, canonical=str(rule.canonical)
                    )
            except Unreadable as error:
                yield _cannot_compare(rule, error)

    def _original(self, rule: StructRule) -> Layout | Quant:
        if not isinstance(rule.canonical, Known):
            struct = self._find(rule.canonical)
            self.covered.add(struct.identity)
            return self._only_layout(rule, struct)
        name = rule.canonical.id.removeprefix("ggml.")
        if quant := format_named(name) or format_named(f"block_{name}"):
            return quant
        raise Missing(f"`{rule.canonical}` is not a block format that is known, such as ggml.block_q4_K")

    def _find(self, reference: InFile, original: Struct | None = None) -> Struct:
        """Of a file's own struct and one in its strings, the first is the original and the second the copy."""
        document, selector = self._project.files.document(reference.path), reference.selector
        structs = [placed.struct for placed in placed_structs(document, every=True)]
        named = [struct for struct in structs if struct.name == selector.name]
        if selector.scopes:
            named = [each for each in named if set(selector.scopes) <= set(document.scopes(each.offset))]
        if selector.ordinal is not None:
            named = named[selector.ordinal - 1 : selector.ordinal] if selector.ordinal else []
        if not named:
            nearest = suggestion(selector.name, (struct.name for struct in structs))
            raise Missing(f"{reference.path} has no struct `{selector}` in a language whose layout is known{nearest}")
        if original:
            named = [each for each in named if each != original] or named
        else:
            named = [each for each in named if not each.source] or named
        if len(named) > 1:
            lines = some(document.text.file.line_at(struct.offset) for struct in named)
            raise Unreadable(f"{reference} is ambiguous (lines {lines}); choose one with {selector.name}#1")
        return named[0]

    def _uses_of(self, rule: StructRule, struct: Struct) -> tuple[Use, ...]:
        uses = () if struct.dialect in (Dialect.RUST, Dialect.ZIG) else self._buffers.holding(struct).uses
        is_array = rule.is_array or any(use.is_array for use in uses)
        if struct.dialect is not Dialect.GLSL:
            return (Use(struct.name, "", is_array),)
        packings = {rule.packing} if rule.packing else {use.packing for use in uses}
        if len(packings) != 1:
            held = f"blocks of {some(sorted(packings))} hold it" if packings else "no block holds it"
            raise Unreadable(f"{struct.name} cannot be laid out: {held}, so the rule needs a `packing`")
        return (Use(struct.name, packings.pop(), is_array),)

    def _only_layout(self, rule: StructRule, struct: Struct) -> Layout:
        return self._layouts.of(struct, self._uses_of(rule, struct)[0].packing)

    def _check_copy(self, rule: StructRule, original: Layout | Quant, copy: Struct) -> Finding | None:
        if isinstance(original, Layout):
            return self._check_mirror(rule, original, copy)
        layout = _whole(self._layouts.of(copy, "scalar" if copy.dialect is Dialect.GLSL else ""))
        self.compared.add(copy.identity)
        if fault := fault_in(layout, original):
            return block_finding(layout, original, fault, self._places)
        self._agrees(rule, f"{copy.name} agrees with {rule.canonical} ({count(original.size, 'byte')})")
        return None

    def _check_mirror(self, rule: StructRule, original: Layout, copy: Struct) -> Finding | None:
        if _place(original.struct) == _place(copy):
            raise Unreadable(f"{copy.name} is compared with itself")
        (use,) = self._uses_of(rule, copy)
        use = use._replace(is_array=use.is_array or self._uses_of(rule, original.struct)[0].is_array)
        terms = Terms(every_field=True, whole=not rule.is_prefix)
        compared = compare(original, copy, [use], terms, self._layouts)
        if compared.difference:
            self.compared |= {original.struct.identity, copy.identity}
            return mirror_finding(compared, compared.difference, self._places)
        pairs = counterparts(_whole(original).shape.fields, _whole(compared.kernel).shape.fields, by_place=True)
        if not pairs:
            raise Unreadable(f"no field of {copy.name} answers to one of {original.struct.name}, by name or by place")
        self.compared |= {original.struct.identity, copy.identity}
        extent = f"{count(len(pairs), 'field')}, {count(compared.kernel.shape.size, 'byte')}"
        self._agrees(rule, f"{copy.name} in {copy.identity.path} agrees with {rule.canonical} ({extent})")
        return None

    def _agrees(self, rule: StructRule, what: str) -> None:
        self._ledger.report.checked.append(Checked(what, rule.id))


def _place(struct: Struct) -> tuple[str, int]:
    return os.path.realpath(struct.identity.path), struct.offset


def _whole(layout: Layout) -> Layout:
    if layout.unresolved:
        raise Unreadable(
            f"{layout.struct.name} in {layout.struct.identity.path} cannot be laid out: {layout.unresolved}"
        )
    return layout


def _cannot_compare(rule: StructRule, error: Unreadable) -> Finding:
    code = "table-missing" if isinstance(error, Missing) else "table-unreadable"
    return Finding(code, str(error), rule.location, rule=rule.id, canonical=str(rule.canonical))
