"""Finds the groups in a file that give numbers to known types."""

import os

from consistency_lint.facts.model import Group
from consistency_lint.facts.signs import signs_in
from consistency_lint.syntax.document import Document


def groups_in(document: Document) -> list[Group]:
    folder, name = os.path.split(document.text.file.key)
    signs = signs_in(document.text.value, f"{os.path.basename(folder)}/{name}")
    if not signs:
        return []
    from consistency_lint.facts.gather import groups_at  # most projects never need its patterns

    return groups_at(document, signs)
