"""Finds the groups in a file that give numbers to known types."""

from consistency_lint.facts.model import Group
from consistency_lint.facts.signs import signs_in
from consistency_lint.source.document import Document


def groups_in(document: Document) -> list[Group]:
    signs = signs_in(document.text.value, document.text.file.path)
    if not signs:
        return []
    from consistency_lint.facts.gather import groups_at  # most projects never need its patterns

    return groups_at(document, signs)
