"""Typed access to one TOML table that gathers every error instead of stopping at the first."""

import math
from collections.abc import Collection, Iterable
from typing import Any, TypeVar

from consistency_lint.errors import Unreadable
from consistency_lint.wording import suggestion

T = TypeVar("T")

_NOUNS = {
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    dict: "a table",
    list: "a list",
}
VALUE = (int, float, str)


class Section:
    def __init__(self, data: dict[str, Any], path: str, errors: list[str]) -> None:
        self.data, self.path, self.errors = data, path, errors
        self._asked: set[str] = set()

    def error(self, key: str, message: str) -> None:
        self.errors.append(f"{self.path}{key}: {message}")

    def _fits(self, key: str, value: Any, types: tuple[type, ...]) -> bool:
        if type(value) not in types:
            self.error(key, f"must be {' or '.join(_NOUNS[each] for each in types)}, not {value!r:.60}")
        elif isinstance(value, str) and (not value.strip() or "\0" in value):
            self.error(key, "must not be empty or hold a NUL")
        elif isinstance(value, float) and not math.isfinite(value):
            self.error(key, "must be finite")
        else:
            return True
        return False

    def _has(self, key: str, required: bool) -> bool:
        self._asked.add(key)
        if required and key not in self.data:
            self.error(key, "is required")
        return key in self.data

    def get(self, key: str, types: tuple[type, ...], default: Any = None, *, required: bool = False) -> Any:
        return self.data[key] if self._has(key, required) and self._fits(key, self.data[key], types) else default

    def number(self, key: str, default: T, least: float, types: tuple[type, ...] = (int,)) -> int | T:
        value: int | T = self.get(key, types, default)
        if isinstance(value, int | float) and value < least:
            self.error(key, f"must be at least {least}")
            return default
        return value

    def choice(self, key: str, choices: Collection[str], default: str = "", *, required: bool = False) -> str:
        value: str = self.get(key, (str,), default, required=required)
        spelled = {choice.lower(): choice for choice in choices}
        if value != default and value.lower() not in spelled:
            self.error(key, f"`{value}` is not one of {', '.join(choices)}{suggestion(value, choices)}")
        return spelled.get(value.lower(), default)

    def items(self, key: str, types: tuple[type, ...], *, required: bool = False) -> tuple[Any, ...]:
        if not self._has(key, required):
            return ()
        if not isinstance(items := self.data[key], list) or (required and not items):
            self.error(key, "must be a list with at least one item" if required else "must be a list")
            return ()
        return tuple(item for at, item in enumerate(items) if self._fits(f"{key}[{at}]", item, types))

    def one_or_more(self, key: str, types: tuple[type, ...]) -> tuple[Any, ...]:
        if isinstance(self.data.get(key), list):
            return self.items(key, types, required=True)
        return () if (value := self.get(key, types, required=True)) is None else (value,)

    def table(self, key: str, *, required: bool = False) -> "Section":
        return Section(self.get(key, (dict,), {}, required=required), f"{self.path}{key}.", self.errors)

    def tables(self, key: str) -> list["Section"]:
        if isinstance(self.data.get(key), dict):
            self._asked.add(key)
            self.error(key, f"must be written [[{key}]], with double brackets")
            return []
        items = enumerate(self.items(key, (dict,)))
        return [Section(data, f"{self.path}{key}[{at}].", self.errors) for at, data in items]

    def check_formulas(self, key: str, values: Iterable[object], variables: Iterable[str]) -> None:
        from consistency_lint.formula import Formula

        for value in values:
            try:
                if isinstance(value, str):
                    Formula(value, variables)
            except Unreadable as error:
                self.error(key, str(error))

    def close(self) -> None:
        for key in self.data:
            if key not in self._asked:
                self.error(key, f"unknown key{suggestion(key, self._asked)}")
