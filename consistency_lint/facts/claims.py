"""What a group's names say that it holds."""

import re

from consistency_lint.facts.known import (
    BLOCK_BYTES,
    BLOCK_WEIGHTS,
    GGML_FILE_TYPES,
    LLAMA_FILE_TYPES,
    TYPE_IDS,
    VALUE_TYPES,
    Fact,
)
from consistency_lint.facts.model import Group
from consistency_lint.facts.names import typed, words

# Each is searched for in lower-case words that are parted by spaces.
_FILE_TYPE = re.compile(r"\b(?:f ?types?|file ?types?|mostly)\b")
_BLOCK = r"(?:super ?block|block|blck|blk|sb)"
_WEIGHTS = r"(?:elem\w*|weights|values|items|len|length)"
_CLAIMS = {
    TYPE_IDS.id: re.compile(r"\b(?:ggml|gguf)\b.* [dq]?types?\b|\b[dq]?types? .*\b(?:ggml|gguf)\b|\btensor types?\b"),
    BLOCK_BYTES.id: re.compile(rf"\b{_BLOCK} (?:bytes?|sizes?)\b|\bbytes? (?:per )?{_BLOCK}\b|\btype sizes?\b"),
    BLOCK_WEIGHTS.id: re.compile(rf"\b{_BLOCK} (?:sizes?|{_WEIGHTS})\b|\b{_WEIGHTS} (?:per )?{_BLOCK}\b|\bqk\b"),
    LLAMA_FILE_TYPES.id: _FILE_TYPE,
    GGML_FILE_TYPES.id: _FILE_TYPE,
    VALUE_TYPES.id: re.compile(r"\bgguf\b.*\btypes?\b|\b(?:value|metadata|meta) types?\b"),
}
# "Block size" also means bytes, and threads. These words mean weights and nothing else.
_ONLY_WEIGHTS = re.compile(rf"\b{_BLOCK} {_WEIGHTS}\b|\b{_WEIGHTS} per {_BLOCK}\b|\bqk\b")
_GGML = re.compile(r"(?i)ggml|gguf|llama[._]?cpp|\bftypes?\b|_ftype|mostly_[fq]")
OTHER_LAYOUT = re.compile(r"(?i)pad(?:ded|ding|s)?\b|align|repack|interleav|\bsoa\b|reorder|tiled")


def description(group: Group, column: str) -> str:
    """The words of a group's own name, of what its members' names share, and of a column's field."""
    name = next(filter(None, (typed(member.name) for member in group.members)), None)
    affixes = (*name.prefix, *name.suffix) if name else ()
    return " ".join((*words(group.symbol), *affixes, *words(column)))


def claims(described: str, fact: Fact) -> bool:
    return bool(_CLAIMS[fact.id].search(described))


def says_ggml(text: str) -> bool:
    """Of a name, or of a whole file."""
    return bool(_GGML.search(text))


def says_only_weights(described: str) -> bool:
    return bool(_ONLY_WEIGHTS.search(described))


def says_file_type(described: str) -> bool:
    return bool(_FILE_TYPE.search(described))
