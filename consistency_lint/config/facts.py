"""`[[fact]]` rules."""

from typing import NamedTuple

from consistency_lint.config.section import Section
from consistency_lint.findings import Location
from consistency_lint.references import InFile, Known, parse_reference


class FactRule(NamedTuple):
    id: str
    location: Location
    canonical: InFile | Known
    copies: tuple[InFile, ...]
    is_complete: bool = False  # the copy must have every member of the original
    excepted: tuple[str, ...] = ()
    renamed: tuple[tuple[str, str], ...] = ()  # a copy's name for a member, and the canonical one


def read_fact_rule(section: Section, rule_id: str, location: Location) -> FactRule:
    text = section.get("canonical", (str,), "", required=True)
    canonical = _in_file(section, "canonical", text) if ":" in text else Known(text)
    copies = [_in_file(section, "copies", each) for each in section.items("copies", (str,), required=True)]
    rename = section.table("rename")
    return FactRule(
        rule_id,
        location,
        canonical or Known(text),
        tuple(filter(None, copies)),
        section.get("complete", (bool,), False),
        section.items("except", (str,)),
        tuple((name, rename.get(name, (str,), "")) for name in rename.data),
    )


def _in_file(section: Section, key: str, text: str) -> InFile | None:
    reference = parse_reference(text)
    if isinstance(reference, InFile) and reference.path and reference.selector.name:
        return reference
    section.error(key, f"`{text}` must be PATH::NAME")
    return None
