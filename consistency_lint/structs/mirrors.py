"""Compares each struct of a kernel with the host struct that it mirrors, with no rule to say which that is."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from consistency_lint.findings import Identity
from consistency_lint.structs.blocks import format_named
from consistency_lint.structs.buffers import Buffers
from consistency_lint.structs.compare import Difference, Terms, counterparts, differences, lane_of
from consistency_lint.structs.find import SERIALISERS
from consistency_lint.structs.layout import lay_out
from consistency_lint.structs.model import Dialect, Layout, Struct, Use
from consistency_lint.structs.pairing import Evidence, Hosts, has_better_claim, is_sure, may_be_mirror, why_mirrored
from consistency_lint.structs.scope import Scopes
from consistency_lint.structs.shapes import ALIGNED_GLM
from consistency_lint.structs.uses import PACKINGS

MOST_TRIED = 12  # of the host structs that a kernel's may mirror
LINK_FOLDERS = 2  # how far above the host's folder a file that it names may be; many are called shader.wgsl

_GLM_MACRO = "GLM_FORCE_DEFAULT_ALIGNED_GENTYPES"
_BUILD_FILES = ("CMakeLists.txt", "src/CMakeLists.txt", "meson.build", "premake5.lua", "xmake.lua", "Makefile")

Claims = Mapping[Identity, list[Evidence]]


class Compared(NamedTuple):
    host: Layout
    kernel: Layout
    differences: tuple[Difference, ...]
    reason: str = ""  # why one mirrors the other

    @property
    def difference(self) -> Difference | None:
        """The first, which is the one that is reported."""
        return self.differences[0] if self.differences else None

    @property
    def fields(self) -> int:
        return len(counterparts(self.host.shape.fields, self.kernel.shape.fields, by_place=False))


class Layouts:
    """Each struct is laid out once."""

    def __init__(self, scopes: Scopes) -> None:
        self.scopes = scopes
        self._layouts: dict[tuple[Identity, str], Layout] = {}

    def of(self, struct: Struct, packing: str = "") -> Layout:
        key = struct.identity, packing
        if key not in self._layouts:
            self._layouts[key] = lay_out(struct, self.scopes.of(struct), packing)
        return self._layouts[key]


def compare(host: Layout, kernel: Struct, uses: Sequence[Use], terms: Terms, layouts: Layouts) -> Compared:
    """Under the packing that suits the host best: a struct may be in buffers of several, and the host fill one."""
    results = list(_under_each_packing(host, kernel, uses, terms, layouts))
    if all(each.difference for each in results) and _may_align_glm(host.struct, layouts.scopes):
        results += _under_each_packing(layouts.of(host.struct, ALIGNED_GLM), kernel, uses, terms, layouts)
    return max(results, key=_agreeing_bytes)


def _under_each_packing(
    host: Layout, kernel: Struct, uses: Sequence[Use], terms: Terms, layouts: Layouts
) -> Iterator[Compared]:
    packings = {use.packing for use in uses} or (PACKINGS if kernel.dialect is Dialect.GLSL else [""])
    for packing in sorted(packings):
        layout = layouts.of(kernel, packing)
        is_array = any(use.is_array for use in uses if use.packing == packing)
        yield Compared(host, layout, differences(host, layout, terms._replace(is_array=is_array)))


def _may_align_glm(host: Struct, scopes: Scopes) -> bool:
    """The macro has its effect only with some compilers and flags, so both layouts are then possible."""
    if host.dialect is not Dialect.C or not re.search(r"(?:vec|mat)[234]", host.text):
        return False
    if any(_GLM_MACRO in (scopes.text(scopes.files.path(name)) or "") for name in _BUILD_FILES):
        return True
    return any(scope.own(_GLM_MACRO) for scope in scopes.of(host).with_includes())


def _agreeing_bytes(compared: Compared) -> float:
    difference = compared.difference
    if not difference:
        return float("inf")
    return difference.original.offset if difference.original else compared.host.shape.size


def mirrors(
    structs: Sequence[Struct], layouts: Layouts, buffers: Buffers, settled: set[Identity]
) -> Iterator[Compared]:
    """One comparison for each struct of a kernel that has a mirror, and is not `settled` already."""
    hosts = Hosts([each for each in structs if each.identity not in settled or not format_named(each.name)], buffers)
    kernels = [each for each in structs if may_be_mirror(each) and each.identity not in settled]
    pairs = [hosts.candidates(kernel) for kernel in kernels]
    claims: dict[Identity, list[Evidence]] = {}  # the kernels that each host struct may be for
    for evidence in chain.from_iterable(pairs):
        claims.setdefault(evidence.host.identity, []).append(evidence)
    for candidates in pairs:
        if chosen := _choose(candidates, claims, layouts):
            yield chosen


def _choose(candidates: list[Evidence], claims: Claims, layouts: Layouts) -> Compared | None:
    """The comparison with the likeliest mirror. A difference stands only if nothing else explains it."""
    likeliest = next(filter(why_mirrored, candidates), None)
    if not likeliest or _is_serialised(likeliest.host):
        return None
    scopes, rivals = layouts.scopes, claims[likeliest.host.identity]
    is_mirror = is_sure(likeliest, candidates, rivals) or _is_tied(likeliest, rivals, scopes)
    result = _compared(likeliest, layouts)
    if not result.difference:
        return result if is_mirror else None
    for other in _alternatives(likeliest, candidates[:MOST_TRIED], claims, scopes):
        if _is_serialised(other.host):
            return None
        if not (compared := _compared(other, layouts)).difference:
            return compared if compared.reason else None
    return result if is_mirror and not _is_another_thing(likeliest, result, scopes) else None


def _alternatives(
    likeliest: Evidence, candidates: list[Evidence], claims: Claims, scopes: Scopes
) -> Iterator[Evidence]:
    """The other host structs that the kernel's could as well be filled from."""
    is_linked = _is_linked(likeliest, scopes)
    for other in candidates:
        if other is likeliest or other.share < likeliest.share:
            continue
        is_as_likely = other.share > likeliest.share or (other.rank >= likeliest.rank and not is_linked)
        has_no_kernel = not is_linked and not has_better_claim(other, claims[other.host.identity])
        is_beside = other.host.identity.path == likeliest.host.identity.path
        if is_as_likely or has_no_kernel or is_beside or _is_linked(other, scopes):
            yield other


def _is_tied(evidence: Evidence, rivals: list[Evidence], scopes: Scopes) -> bool:
    """One file may load many kernels, each with its own `Params`. The host's is for the one that it fits best."""
    better = (each for each in rivals if each.share > evidence.share and not evidence.has_specific_name)
    return _is_linked(evidence, scopes) and not any(_is_linked(each, scopes) for each in better)


def _compared(evidence: Evidence, layouts: Layouts) -> Compared:
    terms = Terms(no_overrun=evidence.naming == "same")
    compared = compare(layouts.of(evidence.host), evidence.kernel, evidence.uses, terms, layouts)
    return compared._replace(reason=why_mirrored(evidence))


def _is_serialised(host: Struct) -> bool:
    attributes = host.text.partition("{")[0]
    return host.dialect is Dialect.RUST and any(word in attributes for word in SERIALISERS) and "Pod" not in attributes


def _is_linked(evidence: Evidence, scopes: Scopes) -> bool:
    """The host's file holds the kernel, or names its file as `include_str!` does."""
    host, path = evidence.host, evidence.kernel.identity.path
    if host.identity.path == path:
        return True
    is_near = evidence.nearness[1] >= host.identity.path.count("/") - LINK_FOLDERS or evidence.nearness[2]
    return bool(is_near) and bool(re.search(rf"[\"/]{re.escape(os.path.basename(path))}", scopes.of(host).text))


def _is_another_thing(evidence: Evidence, compared: Compared, scopes: Scopes) -> bool:
    """The host's struct has the same fields, and shows that its bytes are not for this kernel."""
    if evidence.host.dialect is Dialect.C and "sycl" in scopes.of(evidence.host).text:
        return True  # a port of the kernel, and not its host
    pairs = counterparts(compared.host.shape.fields, compared.kernel.shape.fields, by_place=False)
    if evidence.naming == "unrelated":
        lanes = [(lane_of(ours.shape), lane_of(theirs.shape)) for ours, theirs in pairs]
        return any(a.kind != b.kind or (a.size != b.size and a.kind != "struct") for a, b in lanes)
    return any(ours.shape.kind == "pointer" and theirs.shape.kind == "array" for ours, theirs in pairs)
