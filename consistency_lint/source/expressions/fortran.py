"""Fortran's expressions, where blanks and letter case mean nothing and a `kind` gives each number its width."""

import re

from consistency_lint import limits
from consistency_lint.errors import Unreadable
from consistency_lint.source.expressions.evaluator import Evaluator
from consistency_lint.source.expressions.syntax import Atom, Call, Node, NotConstant
from consistency_lint.source.expressions.tokens import check_length
from consistency_lint.source.fortran import Variable, variables_in
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import FORTRAN_ARITHMETIC
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.literals import FORTRAN_LITERAL, Typed, parse_literal
from consistency_lint.syntax.numbers import F32, F64, I8, I32, NumberType
from consistency_lint.syntax.operators import convert

_TOKEN = lazy(rf"{FORTRAN_LITERAL.pattern}|[a-z]\w*+|\*\*|.", re.IGNORECASE)
_PREFIXED = lazy(r"0[xob]\w+")
_STRING = lazy(r'(?i)([boxz]?)(" *+")([xz]?)')
_BASES = {"b": "0b", "o": "0o", "x": "0x", "z": "0x"}
_KEYWORD_ARGUMENT = lazy(r"\b(?:kind|p|r)=")
_SIZED_KIND = lazy(r"(?:c_)?(?:int|real)(8|16|32|64|128)(?:_t)?")
_SELECTED_KIND = lazy(r"selected_(int|real)_kind\((\d{1,3})(?:,(\d{1,4}))?\)")
_C_KINDS = {"c_float": 32, "c_double": 64, "c_signed_char": 8, "c_short": 16, "c_int": 32, "c_long_long": 64}
_INTEGER_DIGITS = {8: 2, 16: 4, 32: 9, 64: 18}  # that each width always holds
_SINGLE_DIGITS, _SINGLE_EXPONENT = 6, 37
_LONGEST_CHAIN = 4  # of kinds that name each other
_DEFAULTS = {"integer": I32, "byte": I8, "real": F32, "double": F64}


class FortranEvaluator(Evaluator):
    def __init__(self, document: Document) -> None:
        super().__init__(document, FORTRAN_ARITHMETIC)
        self._widths: dict[str, int] = {}  # in bits, by kind; 0 if it is not known

    def all(self, start: int, end: int, context: NumberType | None = None) -> list[Typed]:
        if FORTRAN_LITERAL.fullmatch(self.document.code, start, end):  # as most are
            return [self._atom(self.document.code[start:end].lower())]
        return self._values(self.document, start, end, context)

    def type_of(self, base: str, kind: str) -> NumberType | None:
        """Of `real(kind)` or `integer(kind)`. None where the kind comes from another file."""
        default = _DEFAULTS.get(base)
        if not default or not kind:
            return default
        if kind not in self._widths:
            self._widths[kind] = self._bits(kind, 0)
        bits = self._widths[kind]
        if default.is_float and bits:
            return F32 if bits == F32.bits else F64
        return NumberType("i", bits) if bits in (8, 16, 32, 64, 128) else None

    def _bits(self, written: str, depth: int) -> int:
        kind = _KEYWORD_ARGUMENT.sub("", "".join(written.lower().split()))
        if kind.isdecimal():
            return 8 * int(kind[:3])
        if kind.startswith("kind(") and (literal := FORTRAN_LITERAL.fullmatch(kind[5:-1])):
            if literal["kind"]:
                return 0
            return F64.bits if re.search("[dq]", literal[0]) else F32.bits
        if selected := _SELECTED_KIND.fullmatch(kind):
            digits, exponent = int(selected[2]), int(selected[3] or 0)
            if selected[1] == "int":
                return next((bits for bits, most in _INTEGER_DIGITS.items() if digits <= most), 128)
            return F32.bits if digits <= _SINGLE_DIGITS and exponent <= _SINGLE_EXPONENT else F64.bits
        if sized := _SIZED_KIND.fullmatch(kind):
            return int(sized[1])
        spans = [each.value for each in self._named(kind) if each.value and depth < _LONGEST_CHAIN]
        widths = {self._bits(text, depth + 1) for text in {self.document.code[slice(*span)] for span in spans}}
        return widths.pop() if len(widths) == 1 else _C_KINDS.get(kind, 0)

    def _named(self, name: str) -> list[Variable]:
        return list(variables_in(self.document).by_name.get(name, {}).values())

    def _tokens(self, source: Document, start: int, end: int) -> list[str]:
        tokens: list[str] = []
        for string in [*_STRING.finditer(source.code, start, end), None]:
            plain = "".join(source.code[start : string.start() if string else end].lower().split())
            tokens += [token[0] for token in _TOKEN.finditer(_KEYWORD_ARGUMENT.sub("", plain))]
            if string:
                content = source.text.value[string.start(2) + 1 : string.end(2) - 1]
                base = _BASES.get((string[1] or string[3]).lower())
                tokens.append(base + content.lower().replace(" ", "") if base else "'" + content)
                start = string.end()
        if not tokens:
            raise NotConstant
        check_length(tokens)
        return tokens

    def _atom(self, token: str) -> Typed:
        if _PREFIXED.fullmatch(token) and len(token) <= limits.LITERAL_CHARS:
            return Typed(int(token, 0))  # bits, which take the type of what they initialise
        literal = FORTRAN_LITERAL.fullmatch(token)
        if not literal:
            return super()._atom(token)
        typed = parse_literal(token, self.arithmetic)
        base = "real" if isinstance(typed.value, float) else "integer"
        kind = self.type_of(base, literal["kind"]) if literal["kind"] else typed.type
        if kind and not kind.holds(-typed.value):
            raise Unreadable(f"`{token}` is too big for its kind")
        return Typed(typed.value, kind)

    def _call(self, name: str, arguments: tuple[Node, ...], context: NumberType | None) -> Typed:
        base = {"int": "integer", "real": "real", "dble": "double", "ichar": "integer", "iachar": "integer"}.get(name)
        if not base or len(arguments) not in (1, 2):
            raise Unreadable(f"`{name}()` is not a conversion")
        operand, *rest = arguments
        if base != "integer" and isinstance(operand, Atom) and _PREFIXED.fullmatch(operand.token):
            raise NotConstant  # the bits of a float
        kind = self.type_of(base, _written(rest[0]) if rest else "")
        typed = self._value(operand, None)
        if kind:
            return convert(typed, kind)
        return Typed(int(typed.stored) if base == "integer" else float(typed.stored))

    def _declared(self, name: str) -> Typed | None:
        values = {self._parameter(each) for each in self._named(name)}
        return values.pop() if len(values) == 1 else None

    def _parameter(self, variable: Variable) -> Typed | None:
        if not variable.is_constant or not variable.value or variable.bounds:
            return None
        typed, kind = self.one(*variable.value), self.type_of(variable.base, variable.kind)
        return convert(typed, kind) if kind else typed


def _written(kind: Node) -> str:
    if isinstance(kind, Call):
        return f"{kind.name}({','.join(map(_written, kind.arguments))})"
    if isinstance(kind, Atom):
        return kind.token
    raise NotConstant
