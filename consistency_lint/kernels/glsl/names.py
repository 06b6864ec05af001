"""What the name of a macro that is never defined says it stands for."""

import re

_TYPE = re.compile(r"(?P<stem>\w*?(?:TYPE|(?<![A-Z\d])T|FLOAT|REAL|SCALAR))(?:_?(?:V|VEC)?(?P<width>[234]))?")
_BUILT_IN_TYPE = re.compile(r"(?:u?int|float)\d*(?:_t)?|double|bool|(?:[biufd]\d*)?(?:vec|mat)[234x]+")


def type_meant(macro: str) -> tuple[str, str] | None:
    """For `B_TYPEV4`, `B_TYPE` and `vec4`."""
    named = _TYPE.fullmatch(macro)
    return (named["stem"], f"vec{named['width']}" if named["width"] else "float") if named else None


def is_a_built_in_type(name: str) -> bool:
    return bool(_BUILT_IN_TYPE.fullmatch(name))
