"""Reads what stands around each sign, and parts it into groups whose names are alike but for the type."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from consistency_lint.facts.blocks import read_block
from consistency_lint.facts.brackets import openers_around
from consistency_lint.facts.judge import judge
from consistency_lint.facts.known import BLOCK_WEIGHTS, TYPE_WITH_ID, WORDS
from consistency_lint.facts.listing import Entry, Listing
from consistency_lint.facts.model import PLACE, Group
from consistency_lint.facts.names import last_part, pattern_of, typed
from consistency_lint.facts.signs import signs_in
from consistency_lint.facts.statements import CONSTANTS, read_statements
from consistency_lint.facts.values import evaluated
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import GENERIC, PYTHON
from consistency_lint.syntax.strings import strings_around
from consistency_lint.syntax.text import Span

FEWEST_MEMBERS = 3
_MOST_REPEATS = 3  # rows for each name; with more, the name is not what they are keyed by
_REACH = 6000  # characters back from a sign to the bracket that opens its list
_OWN_SIGN = 100  # characters between a member's name and a sign that belongs to it
_LONGEST_ARM = 200  # characters, on average, in a list that holds no other
_LONG_LIST = 100  # entries; such a list is passed in one step, whatever it holds
_LONGEST_ROW = 12  # numbers; more may be a size for each type id
_DEEPEST_SIGN = 4  # brackets between a list and a name in it
_STATEMENTS_AROUND = 1500  # characters on each side of a sign
_WORDS_OF_A_NAME = 2  # a longer string is a message
_LEAD = 200  # characters before a string that tell whether it is a docstring

Affixes = tuple[tuple[str, ...], tuple[str, ...]]


def groups_at(document: Document, signs: list[int]) -> list[Group]:
    strings = {sign: _string_at(document, sign) for sign in signs}
    in_lines = [sign for sign, string in strings.items() if "\n" in string or string.endswith('\\n"')]
    groups = list(_in_strings(document, in_lines)) if document.text is document.text.file else []
    in_code = [sign for sign, string in strings.items() if not re.search(r"[\s\\]", string)]
    for listing in _listings(document, in_code):
        group = evaluated(document, listing, partial(_ggmls_constant, document))
        if judge(group):
            groups.append(group)
    return groups


def _ggmls_constant(document: Document, name: str, member: str) -> int | None:
    """Unless the file has its own, which it may define in two ways."""
    name, held = last_part(name), typed(member)
    if held and name in ("blockSize", "block_size"):  # as in `case Q4_0: return 2 + blockSize/2`
        return BLOCK_WEIGHTS.values.get(held.type)
    if name not in WORDS.constants or re.search(rf"define[ \t]+{name}\b|{name}\b[\w :]*=(?!=)", document.code):
        return None
    return WORDS.constants[name]


def _string_at(document: Document, sign: int) -> str:
    island = document.island_at(sign)
    return document.text.value[slice(*island)] if island and not document.in_comment(sign) else ""


def _in_strings(document: Document, signs: list[int]) -> Iterator[Group]:
    """The groups in shaders and kernels that the file holds as strings."""
    for string in strings_around(document, signs):
        lead = document.code[max(0, string.span[0] - _LEAD) : string.span[0]].rstrip("rf").rstrip()
        is_docstring = document.language is PYTHON and not lead.endswith(("=", "(", ","))
        if string.text.value.count("\n") >= FEWEST_MEMBERS and not is_docstring:
            inner = groups_at(Document(string.text, GENERIC), signs_in(string.text.value, ""))
            yield from (group._replace(offset=string.span[0]) for group in inner)


def _listings(document: Document, signs: Sequence[int]) -> Iterator[Listing]:
    """Those of brackets come first, since an enum's members also look like constants."""
    taken: set[int] = set()  # where the names stand that brackets have accounted for
    blocks: dict[int, list[int]] = {}  # for each opening bracket, where the names of its members stand
    loose, done = [], 0
    for sign in signs:
        if sign < done:
            continue
        for opener in islice(openers_around(document.code, sign, _REACH), _DEEPEST_SIGN):
            if opener not in blocks:
                block = read_block(document, opener) or Listing("", (opener, opener), [])
                families = list(_families(block))
                if block.has_numbers:
                    yield from families
                is_data = bool(families and _has_values(block)) or len(block.entries) > _LONG_LIST
                blocks[opener] = [entry.at[0] for entry in block.entries] if is_data else []
                taken.update(blocks[opener])
            if _is_beside(sign, names := blocks[opener]):
                is_flat = names[-1] - names[0] < _LONGEST_ARM * len(names)
                done = names[-1] if is_flat else done
                break
        else:
            loose.append(sign)
    yield from _from_statements(document, loose, taken)


def _has_values(listing: Listing) -> bool:
    """A list of names alone may be the labels of an `if`."""
    return any(value.column != PLACE for entry in listing.entries for value in entry.values)


def _is_beside(sign: int, names: list[int]) -> bool:
    return bisect(names, sign - _OWN_SIGN) < bisect(names, sign + _OWN_SIGN)


def _from_statements(document: Document, signs: Sequence[int], taken: set[int]) -> Iterator[Listing]:
    scattered: list[Entry] = []
    for span in _stretches(document.code, signs):
        for form, listing in read_statements(document, span):
            entries = [entry for entry in listing.entries if entry.at[0] not in taken]
            if form == CONSTANTS:
                scattered += filter(_is_a_size, entries)
                entries = [entry for entry in entries if not _is_a_size(entry)]
            yield from _families(listing._replace(entries=entries), own_span=True)
    # `Q4_K_BLOCK_BYTES` means the same in whichever function it stands.
    yield from _families(Listing("", (0, 0), sorted(scattered, key=lambda entry: entry.at)), own_span=True)


def _is_a_size(entry: Entry) -> bool:
    name = typed(entry.name)
    return bool(name and {"block", "blk", "qk", "bytes", "size"} & {*name.prefix, *name.suffix})


def _stretches(code: str, signs: Sequence[int]) -> list[Span]:
    """Whole lines around the signs."""
    spans: list[Span] = []
    for sign in signs:
        start = code.rfind("\n", 0, max(0, sign - _STATEMENTS_AROUND)) + 1
        end = min(len(code), sign + _STATEMENTS_AROUND)
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _families(listing: Listing, *, own_span: bool = False) -> Iterator[Listing]:
    """`TYPE_Q4_K` and `BYTES_Q4_K` belong to different facts, though one enum may hold both."""
    families: dict[Affixes | None, list[Entry]] = {}
    for entry in listing.entries:
        if name := typed(entry.name) if len(entry.name.split()) <= _WORDS_OF_A_NAME else None:
            if not any(word.isdecimal() for word in name.suffix):  # Q4_0_R8 and Q4_0_4_4 are other layouts
                families.setdefault((name.prefix, name.suffix), []).append(entry)
        elif entry.name in TYPE_WITH_ID and (len(listing.entries) > _LONGEST_ROW or not entry.is_named_by_place):
            families.setdefault(None, []).append(entry)
    if None in families and len(families.get(((), ()), ())) > 1:  # where only some numbers have a comment
        families[(), ()] = sorted(families[(), ()] + families.pop(None), key=lambda entry: entry.at)
    for entries in families.values():
        names = len({entry.name for entry in entries})
        if names >= FEWEST_MEMBERS and len(entries) <= _MOST_REPEATS * names:
            last = max([entries[-1].at, *(value.expression for value in entries[-1].values if value.expression)])
            span = (entries[0].at[0], last[1]) if own_span else listing.span
            symbol = listing.symbol or pattern_of([entry.name for entry in entries])
            yield listing._replace(symbol=symbol, span=span, entries=entries)
