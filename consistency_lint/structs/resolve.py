"""From the text of a type or a length to its shape or its value. What is not certain raises `Unreadable`."""

import re
from collections.abc import Callable
from functools import lru_cache

from consistency_lint import limits
from consistency_lint.errors import PastLimit, Unreadable
from consistency_lint.source.expressions.evaluator import evaluate
from consistency_lint.structs import shapes
from consistency_lint.structs.excerpts import arguments
from consistency_lint.structs.meanings import Meaning
from consistency_lint.structs.model import Dialect, Shape, Struct
from consistency_lint.structs.scope import Found, Scope
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import C
from consistency_lint.syntax.text import File

LayOut = Callable[[Struct, Scope, str, int], Shape]

_RUST_ARRAY = re.compile(r"\[(?P<element>.+);(?P<length>[^;]+)\]")
_ZIG_ARRAY = re.compile(r"\[(?P<length>[^\]*:]+)\]\s*(?P<element>.+)")
_C_ARRAY = re.compile(r"(?P<element>[^\[]+)\[(?P<length>[^\]]*)\](?P<inner>.*)")
_TEMPLATE = re.compile(r"(?P<name>[\w:]+?)(?:::)?\s*<(?P<arguments>.+)>")
_POINTER = re.compile(r"\*(?:const|mut)\b.*|\??(?:\*|\[\*c?\]).*|[^\[]*\*|(?:Option<)?NonNull<.*")
_ZIG_INTEGER = re.compile(r"(?:enum|packed struct)\s*\((\w+)\)")
_C_INTEGER = re.compile(r"(?:(?:signed|unsigned|short|long|int|char)\b ?)+")
_SIZEOF = re.compile(r"(?:sizeof|@sizeOf)\s*\(([^()]+)\)|(?:\w+::)*size_of::<([^()]+)>\(\)")
_CAST = re.compile(r"\bas\s+[iu]\w+|\(\s*(?:size_t|u?int\w*|unsigned)\s*\)|\b(?:u?int|[iu]32|size_t)(?=\s*\()")
_SUFFIX = re.compile(r"(?<=[0-9a-fA-F])_?(?:[iu](?:size|8|16|32|64)|[iu])\b")
_NAME = re.compile(r"(?<![\w.])(?:@import\(\"[^\"]*\"\)|[A-Za-z_]\w*)(?:(?:::|\.)[A-Za-z_]\w*)*")
_CUDA_HEADER = re.compile(r"<(?:cuda_runtime|vector_types|cuda_fp16|optix|hip/hip_runtime)\w*\.h>")
_NAMESPACE = re.compile(r"using namespace (glm|simd|DirectX)\b")
_PORTABLE_VECTOR = 16  # bytes; Zig's back ends and targets disagree about the others
_LARGEST = 2**31  # of a length, an offset or an alignment


class Resolver:
    """Works in one scope, under one of GLSL's packings. `lay_out` gives the shape of a struct that it meets."""

    def __init__(self, scope: Scope, packing: str, lay_out: LayOut, depth: int = 0) -> None:
        if depth > limits.NESTING:
            raise PastLimit.nesting()
        self.scope, self.packing, self.depth = scope, packing, depth
        self._lay_out = lay_out

    def within(self, scope: Scope, packing: str | None = None) -> "Resolver":
        return Resolver(scope, self.packing if packing is None else packing, self._lay_out, self.depth + 1)

    def shape(self, spelled: str) -> Shape:
        key = spelled, self.packing
        if key not in self.scope.shapes:
            self.scope.shapes[key] = self._shape(spelled.strip())
        return self.scope.shapes[key]

    def array(self, element: Shape, length: str) -> Shape:
        return shapes.array(element, self.number(length) if length.strip() else 0, self.packing)

    def _shape(self, spelled: str) -> Shape:
        dialect = self.scope.dialect
        if known := shapes.built_in(spelled, dialect, self.packing):
            return known
        inner = self.within(self.scope)
        if _POINTER.fullmatch(spelled) and dialect is not Dialect.OPENCL:
            return shapes.POINTER
        if _C_INTEGER.fullmatch(spelled):
            return shapes.scalar(
                next((n for word, n in (("char", 1), ("short", 2), ("long", 8)) if word in spelled), 4)
            )
        if integer := _ZIG_INTEGER.fullmatch(spelled):
            return inner.shape(integer[1])
        if array := (_RUST_ARRAY if dialect is Dialect.RUST else _ZIG_ARRAY).fullmatch(spelled):
            return self.array(inner.shape(array["element"]), array["length"])
        if template := _TEMPLATE.fullmatch(spelled):
            return inner._instance(template["name"], arguments(template["arguments"]), spelled)
        if array := _C_ARRAY.fullmatch(spelled):
            return self.array(inner.shape(array["element"] + array["inner"]), array["length"])
        if dialect is Dialect.ZIG and spelled.startswith("@Vector("):
            return inner._instance("@Vector", arguments(spelled[len("@Vector(") : -1])[::-1], spelled)
        return self._named(spelled)

    def _instance(self, name: str, given: list[str], spelled: str) -> Shape:
        last = name.rpartition("::")[2]
        if last == "PhantomData":
            return Shape("struct", 0, 1)
        if last == "array" and len(given) in (1, 2):
            return self.array(self.shape(given[0]), "".join(given[1:]))
        if len(given) == 2 and (name == "@Vector" or (last == "vec" and self.scope.dialect is Dialect.METAL)):
            vector = shapes.simd(self.shape(given[0]), self.number(given[1]))
            if name != "@Vector" or vector.size == _PORTABLE_VECTOR:
                return vector
        paths = self.scope.full_paths(name) if self.scope.dialect is Dialect.RUST else []
        if len(given) == 1:
            for path in [*paths, name]:
                if known := shapes.generic(path, self.shape(given[0]), self.scope.dialect):
                    return known
        raise Unreadable(f"the type `{spelled}` is not known")

    def _named(self, name: str) -> Shape:
        if not re.fullmatch(r'[\w:.@("/)-]+', name):
            raise Unreadable(f"the type `{name}` is not known")
        if self.scope.dialect is Dialect.RUST and not self.scope.own(name):
            for path in self.scope.full_paths(name):
                if known := shapes.built_in(path, Dialect.RUST):
                    return known
        if self.scope.dialect in (Dialect.C, Dialect.CUDA) and (known := self._of_a_library(name)):
            return known
        choices = [self._meant(found, name) for found in self.scope.look_up(name)]
        if not choices:
            raise Unreadable(f"the type `{name}` is not defined in a file that was found")
        if len({_outline(choice) for choice in choices}) > 1:
            raise Unreadable(f"the type `{name}` has several definitions")
        return choices[0]

    def _of_a_library(self, name: str) -> Shape | None:
        """A type such as `float4`, which means what the library in use says, unless the project defines it."""
        if name in ("half", "half2") and not self.scope.own(name):
            return shapes.built_in(name, Dialect.CUDA)  # in every library
        if not re.fullmatch(r"\w+[1-4]|quat", name):
            return None
        for scope in self.scope.with_includes():
            if scope.own(name):
                return None
            for namespace in _NAMESPACE.findall(scope.text):
                if known := shapes.built_in(f"{namespace}::{name}", Dialect.C, self.packing):
                    return known
            if _CUDA_HEADER.search(scope.text) and (known := shapes.built_in(name, Dialect.CUDA)):
                return known
        return None

    def _meant(self, found: Found, name: str) -> Shape:
        if isinstance(found.meaning, Struct):
            return self._lay_out(found.meaning, found.scope, self.packing, self.depth + 1)
        if not found.meaning.text or found.meaning.parameters is not None:
            raise Unreadable(f"the type `{name}` has no layout that is known")
        return self.within(found.scope).shape(found.meaning.text)

    def number(self, expression: str) -> int:
        is_plain = expression.isascii() and expression.isdecimal() and len(expression) < 9 and expression[0] != "0"
        return int(expression) if is_plain else _value(self._spelled_out(expression), expression)

    def _spelled_out(self, expression: str) -> str:
        """The expression with numbers for its names. A macro is pasted in, as the preprocessor would."""
        expression = _SIZEOF.sub(lambda size: str(self.shape(size[1] or size[2]).size), expression)
        spelled = _NAME.sub(lambda name: self._constant(name[0]), _CAST.sub("", expression))
        if len(spelled) > limits.FORMULA_CHARS:
            raise PastLimit(f"`{expression}` passes the limit of {limits.FORMULA_CHARS} characters")
        return spelled

    def _constant(self, name: str) -> str:
        if name not in self.scope.constants:
            values = set()
            for meaning, scope in self.scope.look_up(name):
                if isinstance(meaning, Meaning) and meaning.text:
                    text = self.within(scope)._spelled_out(meaning.text)
                    values.add(text if meaning.kind == "macro" else f"({text})")
            if len(values) != 1:
                raise Unreadable(
                    f"`{name}` has several values" if values else f"`{name}` is no constant that was found"
                )
            self.scope.constants[name] = values.pop()
        return self.scope.constants[name]

    def expand(self, name: str, bracketed: str) -> list[str]:
        """The texts that a macro may stand for."""
        texts = []
        for macro, _ in self.scope.look_up(name):
            if isinstance(macro, Meaning) and macro.kind == "macro":
                values = dict(zip(macro.parameters or (), arguments(bracketed[1:-1]), strict=False))
                pasted = "".join(values.get(piece, piece) for piece in re.split(r"(\w+)", macro.text))
                texts.append(pasted + (bracketed if macro.parameters is None else ""))
        return texts


def _outline(shape: Shape) -> tuple[int, ...]:
    return shape.size, shape.align, *(field.offset for field in shape.fields)


@lru_cache(maxsize=256)
def _value(literals: str, expression: str) -> int:
    text = _SUFFIX.sub("", literals).replace("_", "")
    value = evaluate(Document(File("", text), C), 0, len(text))
    if not isinstance(value, int) or not 0 <= value < _LARGEST:
        raise Unreadable(f"`{expression.strip()}` is not a length")
    return value
