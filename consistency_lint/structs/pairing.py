"""Which host struct a kernel's struct mirrors, and when a difference between the two is worth a warning."""

import os
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple

from consistency_lint.structs.buffers import Buffers, Held
from consistency_lint.structs.fields import has_vertex_attributes, keys_in
from consistency_lint.structs.model import HOSTS, Sighting, Struct, Use
from consistency_lint.structs.names import is_common, stem_of, words_of
from consistency_lint.syntax.languages import CUDA, GLSL, METAL, OPENCL, RUST, WGSL, ZIG, C, Language

# Shares are of the fields of the longer struct, without padding.
FEWEST_SHARED = 2  # fields, under one name
LEAST_SHARE = 0.6  # under one name
FEWEST_SHARED_ALIKE = 3  # fields, where the names only share a word, or the name is a common one
LEAST_SHARE_ALIKE = 0.75
FEWEST_SHARED_UNRELATED = 4  # under unrelated names, when all the fields are the same and in the same order
MOST_CANDIDATES = 200  # hosts with a field of one name; past this, the name tells nothing
LEAST_SHARE_SIGHTED = 0.5  # to be read at all; the gate only roughly knows the fields

_BACK_ENDS = {
    "metal": (METAL, C),
    "cuda": (CUDA, C),
    "opencl": (OPENCL, C),
    "vulkan": (GLSL, WGSL),
    "opengl": (GLSL,),
    "wgpu": (WGSL, GLSL),
    "webgpu": (WGSL,),
}

Naming = Literal["same", "akin", "unrelated"]
_NAMINGS: tuple[Naming, ...] = ("unrelated", "akin", "same")


class Evidence(NamedTuple):
    host: Struct
    kernel: Struct
    naming: Naming
    shared: int
    share: float
    is_same_order: bool
    nearness: tuple[int, ...]
    uses: tuple[Use, ...] = ()  # of the kernel's struct

    @property
    def has_same_fields(self) -> bool:
        return self.share == 1

    @property
    def is_alike(self) -> bool:
        return self.shared >= FEWEST_SHARED_ALIKE and self.share >= LEAST_SHARE_ALIKE

    @property
    def has_specific_name(self) -> bool:
        return self.naming == "same" and not is_common(self.host.name)

    @property
    def rank(self) -> tuple[object, ...]:
        return self.nearness[0], self.has_same_fields, self.nearness, _NAMINGS.index(self.naming), self.share


class Hosts:
    """The host's structs, by their names and by those of their fields. One is read only if it may be a mirror."""

    def __init__(
        self, sightings: Sequence[Sighting], read: Callable[[Sighting], Struct | None], buffers: Buffers
    ) -> None:
        self._read, self._buffers, self._keys_in = read, buffers, cache(keys_in)
        self._by_key: dict[str, list[Sighting]] = {}
        self._by_stem: dict[str, list[Sighting]] = {}
        for host in sightings:
            if host.language in HOSTS and "sycl" not in host.identity.path:  # that is a port of the kernel
                for key in host.keys:
                    self._by_key.setdefault(key, []).append(host)
                for stem in {*map(stem_of, host.names)}:
                    self._by_stem.setdefault(stem, []).append(host)

    def candidates(self, sighting: Sighting) -> list[Evidence]:
        """Those that a kernel's struct may mirror, the likeliest first."""
        sighted = self._sighted(sighting)
        kernel = self._read(sighting) if any(_is_promising(host, sighting) for host in sighted) else None
        if not kernel or (kernel.language is METAL and has_vertex_attributes(kernel)):
            return []  # a descriptor places those, and no offset
        held = self._buffers.holding(kernel)
        hosts = filter(None, (self._read(host) for host in sighted if _can_meet(host.language, kernel, held)))
        found = (_evidence(host, self._keys_in(host), kernel, self._keys_in(kernel)) for host in hosts)
        evidence = [each._replace(uses=held.uses) for each in found if each]
        return sorted(evidence, key=lambda each: each.rank, reverse=True) if any(map(why_mirrored, evidence)) else []

    def _sighted(self, kernel: Sighting) -> list[Sighting]:
        """A C header's struct may be a kernel's, since kernels include those; its host is then in Rust or Zig."""
        namesakes = [host for name in kernel.names for host in self._by_stem.get(stem_of(name), ())]
        if kernel.language in (RUST, ZIG) or (kernel.language is C and all(each.language is C for each in namesakes)):
            return []
        # A candidate has half of the fields, so it has one of the rarer half.
        holders = sorted((self._by_key.get(key, []) for key in kernel.keys), key=len)[: len(kernel.keys) // 2 + 1]
        hosts = {host.identity: host for each in holders if len(each) <= MOST_CANDIDATES for host in each}
        hosts |= {host.identity: host for host in namesakes}
        return [
            host for _, host in sorted(hosts.items()) if host.language is not kernel.language and _overlap(host, kernel)
        ]


def _shared(host: Sighting, kernel: Sighting) -> int:
    return len({*host.keys}.intersection(kernel.keys))


def _overlap(host: Sighting, kernel: Sighting) -> bool:
    shared = _shared(host, kernel)
    return shared >= FEWEST_SHARED and shared >= LEAST_SHARE_SIGHTED * max(len(host.keys), len(kernel.keys))


def _is_promising(host: Sighting, kernel: Sighting) -> bool:
    """Whether reading the two may give a reason; see `why_mirrored`."""
    shared = _shared(host, kernel)
    namings = {_naming(ours, theirs) for ours in host.names for theirs in kernel.names}
    is_related = "akin" in namings or host.identity.path == kernel.identity.path
    return "same" in namings or shared >= (FEWEST_SHARED_ALIKE if is_related else FEWEST_SHARED_UNRELATED)


def _evidence(host: Struct, ours: Sequence[str], struct: Struct, theirs: Sequence[str]) -> Evidence | None:
    """Each struct comes with its keys."""
    longest, shared = max(len(ours), len(theirs)), len({*ours} & {*theirs})
    if shared < FEWEST_SHARED or shared < LEAST_SHARE * longest:
        return None
    if shared < longest and _is_for_another_back_end(host, struct):
        return None
    naming = _naming(host.name, struct.name)
    near = nearness(host.identity.path, struct.identity.path)
    return Evidence(host, struct, naming, shared, shared / longest, ours == theirs, near)


def _is_for_another_back_end(host: Struct, struct: Struct) -> bool:
    """As `metal/params.h` is to `cuda/attention.cu`."""
    own = set(words_of(host.identity.path)) - set(words_of(struct.identity.path))
    named = [languages for word, languages in _BACK_ENDS.items() if word in own]
    return bool(named) and not any(struct.language in languages for languages in named)


def _can_meet(host: Language, struct: Struct, held: Held) -> bool:
    if held.uses:
        return True
    if struct.language is C or has_vertex_attributes(struct):
        return False
    # CUDA's kernels are often made by macros, which hide what they take. `repr(C)` says that bytes are shared.
    return not held.is_private or (host is not C and struct.language is CUDA)


@lru_cache(maxsize=4096)
def _naming(host: str, kernel: str) -> Naming:
    if stem_of(host) == stem_of(kernel):
        return "same"
    ours, theirs = ({word.removesuffix("s") for word in words_of(name)} for name in (host, kernel))
    return "akin" if ours <= theirs or theirs <= ours else "unrelated"


@lru_cache(maxsize=4096)
def nearness(one: str, other: str) -> tuple[int, ...]:
    """Whether two paths are one file, how many folders lead to both, and how many other parts they share."""
    ours, theirs = (os.path.splitext(path)[0].split("/") for path in (one, other))
    leading = len(list(takewhile(bool, map(str.__eq__, ours[:-1], theirs[:-1]))))
    return one == other, leading, len(set(ours[leading:]) & set(theirs[leading:]))


def why_mirrored(evidence: Evidence) -> str:
    """The reason to take a host struct for the kernel's mirror, or nothing if the evidence is too weak."""
    shared = f"all {evidence.shared}" if evidence.has_same_fields else f"{evidence.shared} of their"
    fields = f"share {shared} fields"
    if evidence.naming == "same":
        return f"the two structs have one name, and {fields}"
    if not evidence.uses:
        return ""
    if evidence.is_alike and evidence.nearness[0]:
        return f"the two structs are in one file, and {fields}"
    if evidence.is_alike and evidence.naming == "akin":
        return f"the two structs have like names, and {fields}"
    if evidence.is_same_order and evidence.shared >= FEWEST_SHARED_UNRELATED:
        return f"a buffer holds the struct, and the two {fields} in the same order"
    return ""


def has_better_claim(evidence: Evidence, claims: Sequence[Evidence]) -> bool:
    """The host's struct has a kernel in the same language that is nearer to it."""
    language = evidence.kernel.language
    rivals = (each for each in claims if each.kernel.language is language and each.share >= evidence.share)
    return any(each.nearness > evidence.nearness for each in rivals)


def is_sure(evidence: Evidence, candidates: Sequence[Evidence], claims: Sequence[Evidence]) -> bool:
    """Whether two structs that no file name links are still each other's mirror.

    `candidates` are all the hosts of its kernel's struct, and `claims` all the kernels of its host's.
    """
    is_unique = evidence.has_specific_name and sum(each.naming == "same" for each in candidates) == 1
    if not is_unique and has_better_claim(evidence, claims):
        return False
    if evidence.has_same_fields:
        may_be_twin = evidence.host.language is C and not evidence.uses  # such as a CPU version's
        return evidence.is_alike or not may_be_twin
    fits_best = all(each.share <= evidence.share for each in claims)
    if evidence.has_specific_name:
        return fits_best or evidence.shared >= FEWEST_SHARED_ALIKE
    return fits_best and evidence.is_alike
