from consistency_lint.source.document import Document
from consistency_lint.structs.model import Struct


def structs_in(document: Document) -> list[Struct]:
    return []
