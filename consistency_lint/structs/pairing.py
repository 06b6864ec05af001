"""Which host struct a kernel's struct mirrors, and when a difference between the two is worth a warning."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple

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
    r"|const(?:ant)?s|data|config|settings|globals|locals|meta(?:data)?|info|dims|vertex|t|pc)+"
)

Naming = Literal["same", "akin", "unrelated"]
_NAMINGS: tuple[Naming, ...] = ("unrelated", "akin", "same")


class Kernel(NamedTuple):
    """A struct on the kernel's side, with the buffers of the whole project that hold it."""

    struct: Struct
    uses: tuple[Use, ...]


class Evidence(NamedTuple):
    host: Struct
    kernel: Kernel
    naming: Naming
    shared: int
    share: float
    is_same_order: bool
    nearness: tuple[int, ...]

    @property
    def has_same_fields(self) -> bool:
        return self.share == 1

    @property
    def is_alike(self) -> bool:
        return self.shared >= FEWEST_SHARED_ALIKE and self.share >= LEAST_SHARE_ALIKE

    @property
    def rank(self) -> tuple[object, ...]:
        return self.nearness[0], _NAMINGS.index(self.naming), self.nearness, self.share


def kernels_among(structs: Sequence[Struct]) -> Iterator[Kernel]:
    borrowed: dict[tuple[Dialect, str], set[Use]] = {}
    for struct in structs:
        for use in () if struct.name else struct.uses:
            borrowed.setdefault((struct.dialect, use.name), set()).add(use)
    c_family = (Dialect.CUDA, Dialect.METAL, Dialect.OPENCL)
    for struct in structs:
        if struct.dialect is Dialect.C:  # a header that kernels include
            if uses := [use for dialect in c_family for use in borrowed.get((dialect, struct.name), ())]:
                yield Kernel(struct, tuple(sorted(uses)))
        elif struct.name and struct.dialect not in HOSTS and not _is_stage_io(struct):
            yield Kernel(struct, struct.uses or tuple(sorted(borrowed.get((struct.dialect, struct.name), ()))))


def _is_stage_io(struct: Struct) -> bool:
    """Vertex attributes and what passes between stages are placed by a descriptor, not by their offsets."""
    if struct.dialect is Dialect.WGSL:
        return not struct.uses and ("@location" in struct.text or "@builtin" in struct.text)
    return struct.dialect is Dialect.METAL and "[[" in struct.text


class Hosts:
    """The host's structs, by the names of their fields."""

    def __init__(self, structs: Sequence[Struct]) -> None:
        self._by_key: dict[str, list[Struct]] = {}
        for struct in structs:
            if struct.dialect in HOSTS:
                for key in struct.keys:
                    self._by_key.setdefault(key, []).append(struct)

    def candidates(self, kernel: Kernel) -> list[Evidence]:
        """Those that it may mirror, the likeliest first."""
        keys = kernel.struct.keys
        # A candidate has most of the fields, so it has one of the rarer half.
        holders = sorted((self._by_key.get(key, []) for key in keys), key=len)[: len(keys) // 2 + 1]
        hosts = {host.identity: host for each in holders if len(each) <= MOST_CANDIDATES for host in each}
        found = (_evidence(host, kernel) for host in hosts.values())
        return sorted(filter(None, found), key=lambda each: each.rank, reverse=True)


def _evidence(host: Struct, kernel: Kernel) -> Evidence | None:
    struct = kernel.struct
    longest = max(len(host.keys), len(struct.keys))
    if min(len(host.keys), len(struct.keys)) < LEAST_SHARE * longest or not _can_meet(host, kernel):
        return None
    shared = len(set(host.keys).intersection(struct.keys))
    if shared < FEWEST_SHARED or shared < LEAST_SHARE * longest:
        return None
    naming = _naming(host.name, struct.name)
    near = nearness(host.identity.path, struct.identity.path)
    return Evidence(host, kernel, naming, shared, shared / longest, host.keys == struct.keys, near)


def _can_meet(host: Struct, kernel: Kernel) -> bool:
    struct = kernel.struct
    if struct.dialect is Dialect.C:
        return host.dialect is not Dialect.C
    # CUDA's kernels are often made by macros, which hide what they take. `repr(C)` says that bytes are shared.
    is_vouched_for = host.dialect is not Dialect.C and struct.dialect is Dialect.CUDA
    return bool(kernel.uses) or not struct.is_private or is_vouched_for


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
    if not evidence.kernel.uses:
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
    dialect = evidence.kernel.struct.dialect
    rivals = (each for each in claims if each.kernel.struct.dialect is dialect and each.share >= evidence.share)
    return any(each.nearness > evidence.nearness for each in rivals)


def is_sure(evidence: Evidence, claims: Sequence[Evidence]) -> bool:
    """Whether two structs that differ, and that no file name links, are still each other's mirror."""
    if has_better_claim(evidence, claims):
        return False
    if evidence.has_same_fields:
        is_twin = evidence.host.dialect is Dialect.C and not evidence.kernel.uses  # such as a CPU version's
        return evidence.is_alike or not is_twin
    if evidence.naming == "same" and not _COMMON_NAME.fullmatch(evidence.host.name):
        return evidence.shared >= FEWEST_SHARED_ALIKE or not any(each.share > evidence.share for each in claims)
    return evidence.is_alike and not any(each.share > evidence.share for each in claims)
