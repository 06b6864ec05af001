from typing import NamedTuple

from consistency_lint.config.section import Section
from consistency_lint.findings import Location


class FactRule(NamedTuple):
    id: str
    location: Location


def read_fact_rule(section: Section, rule_id: str, location: Location) -> FactRule:
    return FactRule(rule_id, location)
