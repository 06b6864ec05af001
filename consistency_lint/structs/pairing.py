"""Which host struct a kernel's struct mirrors, and when a difference between the two is worth a warning."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple

from consistency_lint.structs.buffers import Buffers, Held
from consistency_lint.structs.model import HOSTS, Dialect, Struct, Use
from consistency_lint.structs.names import stem_of, words_of

# Shares are of the fields of the longer struct, without padding.
FEWEST_SHARED = 2  # fields, under one name
LEAST_SHARE = 0.6  # under one name
FEWEST_SHARED_ALIKE = 3  # fields, where the names only share a word, or the name is a common one
LEAST_SHARE_ALIKE = 0.75
FEWEST_SHARED_UNRELATED = 4  # under unrelated names, when all the fields are the same and in the same order
MOST_CANDIDATES = 200  # hosts with a field of one name; past this, the name tells nothing

# Names that say nothing of which kernel a struct is for.
_COMMON_NAME = re.compile(
    r"(?i)(?:gpu|shader|kernel|launch|compute|push|_|param(?:eter)?s?|arg(?:ument)?s|uniforms?|ubo|buffer|object|block"
    r"|const(?:ant)?s|data|config|settings|globals|locals|meta|info|dims|vertex|t|pc)+"
)
_BACK_ENDS = {
    "metal": (Dialect.METAL, Dialect.C),
    "cuda": (Dialect.CUDA, Dialect.C),
    "opencl": (Dialect.OPENCL, Dialect.C),
    "vulkan": (Dialect.GLSL, Dialect.WGSL),
    "opengl": (Dialect.GLSL,),
    "wgpu": (Dialect.WGSL, Dialect.GLSL),
    "webgpu": (Dialect.WGSL,),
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
        return self.naming == "same" and not _COMMON_NAME.fullmatch(self.host.name)

    @property
    def rank(self) -> tuple[object, ...]:
        return self.nearness[0], self.has_same_fields, self.nearness, _NAMINGS.index(self.naming), self.share


def may_be_mirror(struct: Struct) -> bool:
    """A C header's may, since kernels include those. Vertex attributes are placed by a descriptor, not by offsets."""
    if struct.dialect is Dialect.METAL:
        return "[[" not in struct.text
    return struct.dialect not in (Dialect.RUST, Dialect.ZIG) and len(struct.keys) >= FEWEST_SHARED


class Hosts:
    """The host's structs, by the names of their fields."""

    def __init__(self, structs: Sequence[Struct], buffers: Buffers) -> None:
        self._buffers = buffers
        self._by_key: dict[str, list[Struct]] = {}
        for struct in structs:
            if struct.dialect in HOSTS and "sycl" not in struct.identity.path:  # that is a port of the kernel
                for key in struct.keys:
                    self._by_key.setdefault(key, []).append(struct)
        self._explicit = {stem_of(struct.name) for struct in structs if struct.dialect in (Dialect.RUST, Dialect.ZIG)}

    def candidates(self, struct: Struct) -> list[Evidence]:
        """Those that a kernel's struct may mirror, the likeliest first."""
        if struct.dialect is Dialect.C and not (self._explicit and stem_of(struct.name) in self._explicit):
            return []
        keys = set(struct.keys)
        # A candidate has most of the fields, so it has one of the rarer half.
        holders = sorted((self._by_key.get(key, []) for key in struct.keys), key=len)[: len(keys) // 2 + 1]
        hosts = {host.identity: host for each in holders if len(each) <= MOST_CANDIDATES for host in each}
        found = [evidence for host in hosts.values() if (evidence := _evidence(host, struct, keys))]
        if not any(why_mirrored(each._replace(uses=(Use(struct.name),))) for each in found):
            return []  # whatever holds it, which costs more to find out
        held = self._buffers.holding(struct)
        found = [each._replace(uses=held.uses) for each in found if _can_meet(each.host, struct, held)]
        return sorted(found, key=lambda each: each.rank, reverse=True)


def _evidence(host: Struct, struct: Struct, keys: set[str]) -> Evidence | None:
    longest = max(len(host.keys), len(struct.keys))
    shared = len(keys.intersection(host.keys))
    if shared < FEWEST_SHARED or shared < LEAST_SHARE * longest or host.dialect is struct.dialect:
        return None
    if shared < longest and _is_for_another_back_end(host, struct):
        return None
    naming = _naming(host.name, struct.name)
    near = nearness(host.identity.path, struct.identity.path)
    return Evidence(host, struct, naming, shared, shared / longest, host.keys == struct.keys, near)


def _is_for_another_back_end(host: Struct, struct: Struct) -> bool:
    """As `metal/params.h` is to `cuda/attention.cu`."""
    own = set(words_of(host.identity.path)) - set(words_of(struct.identity.path))
    named = [dialects for word, dialects in _BACK_ENDS.items() if word in own]
    return bool(named) and not any(struct.dialect in dialects for dialects in named)


def _can_meet(host: Struct, struct: Struct, held: Held) -> bool:
    if held.uses:
        return True
    if struct.dialect is Dialect.C or "@location" in struct.text or "@builtin" in struct.text:
        return False
    # CUDA's kernels are often made by macros, which hide what they take. `repr(C)` says that bytes are shared.
    return not held.is_private or (host.dialect is not Dialect.C and struct.dialect is Dialect.CUDA)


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
    dialect = evidence.kernel.dialect
    rivals = (each for each in claims if each.kernel.dialect is dialect and each.share >= evidence.share)
    return any(each.nearness > evidence.nearness for each in rivals)


def is_sure(evidence: Evidence, candidates: Sequence[Evidence], claims: Sequence[Evidence]) -> bool:
    """Whether two structs that no file name links are still each other's mirror.

    `candidates` are all the hosts of its kernel's struct, and `claims` all the kernels of its host's.
    """
    is_unique = evidence.has_specific_name and sum(each.naming == "same" for each in candidates) == 1
    if not is_unique and has_better_claim(evidence, claims):
        return False
    if evidence.has_same_fields:
        may_be_twin = evidence.host.dialect is Dialect.C and not evidence.uses  # such as a CPU version's
        return evidence.is_alike or not may_be_twin
    fits_best = all(each.share <= evidence.share for each in claims)
    if evidence.has_specific_name:
        return fits_best or evidence.shared >= FEWEST_SHARED_ALIKE
    return fits_best and evidence.is_alike
