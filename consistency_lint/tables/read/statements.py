"""The languages whose tables are made of statements, and which therefore have readers of their own."""

from __future__ import annotations

from typing import TYPE_CHECKING

from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import ASSEMBLY, FORTRAN_ARITHMETIC

if TYPE_CHECKING:
    from consistency_lint.tables.model import Table


def statement_tables(document: Document, name: str = "") -> list[Table] | None:
    """All of them, or those of one name. None in any other language."""
    if document.language is ASSEMBLY:
        from consistency_lint.tables.read.directives import directive_tables

        return [table for table in directive_tables(document) if name in ("", table.name)]
    if document.language.arithmetic is FORTRAN_ARITHMETIC:
        from consistency_lint.tables.read.fortran import fortran_tables

        return fortran_tables(document, name)
    return None
