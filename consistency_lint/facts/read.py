from consistency_lint.facts.model import Group
from consistency_lint.source.document import Document


def groups_in(document: Document) -> list[Group]:
    return []
