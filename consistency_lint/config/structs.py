from typing import NamedTuple

from consistency_lint.config.section import Section
from consistency_lint.findings import Location


class StructRule(NamedTuple):
    id: str
    location: Location


def read_struct_rule(section: Section, rule_id: str, location: Location) -> StructRule:
    return StructRule(rule_id, location)
