"""What the ledger keeps of a struct that was compared."""

from consistency_lint.mirrors.record import Mirror, Thing
from consistency_lint.quants import Quant
from consistency_lint.references import Known
from consistency_lint.structs.layout import place_of
from consistency_lint.structs.model import Layout, Struct


def thing_of(struct: Struct) -> Thing:
    place = place_of(struct.scope.document, struct.named, struct.record)
    return Thing(struct.identity.path, place.name[0], struct.name)


def record_of(copy: Layout, original: Struct | Quant, *, differs: bool, rule: str | None = None) -> Mirror:
    origin = Known(f"ggml.block_{original.name.lower()}") if isinstance(original, Quant) else thing_of(original)
    return Mirror("struct", thing_of(copy.struct), 0 if copy.problem else copy.shape.size, origin, differs, rule)
