"""The structs of one file. This runs on every file, so all but its gate is imported only when it is needed."""

from consistency_lint.structs.model import Struct
from consistency_lint.syntax.document import Document


def structs_in(document: Document) -> list[Struct]:
    text = document.text.value
    if "struct" not in text and "layout" not in text:
        return []
    from consistency_lint.structs.find import placed_structs

    return [placed.struct for placed in placed_structs(document)]
