"""The cheap test, on text that is not lexed, for places where a known type stands with a number that is right for it.

A group is only judged if some of it agrees with a fact, so a file with no such places needs no further reading.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

from consistency_lint.facts.known import FACTS

_HEADER = 4000  # characters, in which a file with no other sign must speak of GGUF
_ONE_GROUP = 1200  # characters between two signs of one group
_AHEAD, _BEHIND = 160, 70  # characters from a type to its number
_NEARBY = 300  # characters around a value type

# These read text in which every q is a Q, so that one literal starts them and `re` can skip to it quickly.
_TYPE = r"Q(?=[1-8K])(?<!block_Q)K?(?P<type>[1-8]_?(?:[01KkSsMm]|[Xx][XxSs][Ss]?|[Nn][Ll]))(?P<rest>\w*+)"
_MENTION = re.compile(_TYPE)
_NOT_A_VARIABLE = r"(?! [\[.>_*)]\w | [ ]\* )"
_NOT_REPEATED = r"(?! , [^\n]*+ \n [^\n,Q]*+ Q (?P=type) (?P=rest) , )"  # as in a grid of tuning parameters
_COMMENT = r"(?: [ \t]*+ (?://|/\*|\#|--) [^\n]*+ )?"

# What may follow a type.
_Q4_1_IS_NEXT = rf"""(?<=4_0|.40) ["']? ,? {_COMMENT} \s*+ [\w."' ]{{0,40}}? 4_?1 ["']? [ \t\r]*+ [,\n/\#(]"""
_STARTS_A_COUNT = rf"""[ \w.]*+ = [ ]*+ (?:
      \d++ ,? {_COMMENT} \s*+ (?:case[ ])? \w*?Q\d\w++ [ \t]*+ [,}}\r\n/]    # Q2_K = 10, Q3_K,
    | [\d +]*+ iota
)"""
_WEIGHTS_ARM = r"[\s):]*+ (?: => | -> | return ) \s*+ (?: 32 | 256 ) \b"  # right for some label, if not for the last
_END_OF_KEY = r"""(?:
      ["'\])]++ (?: [ ]==[ ]0\) )?                       # quotes, brackets, strcmp
    | [ \t]*+ :? [ \t]*+ [\w.\[\]]++ (?=[ \t]*+=)        # a constant's type
)?"""
_SEPARATOR = r"(?: => | ->(?=\s) | :?= | [:,{(?] | to\b | then\b | (?i:eQu)\b | (?=return) | (?<=\s\s)(?=\w++[ ]=) )"
_WRAPPER = r"""
      return\b | new\b | [(\[{&*.]
    | [\w.:]++ (?=[ ]?[({])                              # a constructor
    | (?!\d) [\w.>"-]++ [ ]*+ [:=](?![:=])               # a field
    | (?: "[^"\n]*+" | true | false | QK\w++ ) ,         # another value
    | //[^\n]*+
"""
_UP_TO_VALUE = rf"""(?:
      {_END_OF_KEY} \s*+ {_SEPARATOR} (?> \s*+ (?:{_WRAPPER}) ){{0,10}}+ \s*+
    | [ \t]++ \(? (?= [^\n]{{0,60}} [\w)] {_COMMENT} (?:\r?\n|\\n) )         # a macro's value
)"""
_TIMES = r"(?: \d[ ]?\*[ ]? )?"
_SUM = rf"(?: {_TIMES} (?: \d++ | @?size[oO]f\(\w++\) | (?:\w++\.)?[A-Z_]++ ) | QK\w++[ /\d]*+ ) [ ]? \+"
_FORMULA = rf"{_SUM} | {_TIMES} [\w.:]*? (?:BYTES|Bytes) \b (?![(\[])"
_LITERAL = r"\d | (?:@as\(\w++,[ ])? [\w.]++ \)? [ ]? (?: //? | [*+] ) [ (]*+ \d"  # 18, or n / 32 * 18
_END_OF_ITEM = r"""(?<![a-jmn-rt-z]) ["'`)]*+ [ \t]*+ (?: [,;}\r\n(] | :[ ]\d | \.to | \.into | \*/ | \Z )"""
_FOLLOWED = rf"""(?x) {_TYPE} {_NOT_A_VARIABLE} {_NOT_REPEATED} (?=
      (?P<listed>{_Q4_1_IS_NEXT}) | (?P<counted>{_STARTS_A_COUNT}) | (?P<arm>{_WEIGHTS_ARM})
    | {_UP_TO_VALUE} (?: (?P<formula>{_FORMULA}) | (?P<literal>{_LITERAL}) )
    | {_END_OF_ITEM}
)"""

# What may come before one.
_FIRST_IN_A_ROW = r"(?: (?<=[({]\d) | (?<=[({:=][\d ]\d) | (?<=[({:=][ ]\d\d) ) ,"
_AROUND_A_NAME = r"""return\b | [({\[.:"'] | [\w.:]++ (?=[ ]?[({]) | \w++ (?:::|\.) | \w++ [ ]*+ [=:]"""
_PRECEDED = rf"""(?x) \d (?<![\w.]\d) \w*+ (?:
      (?: \]? [ ]*+ (?: => | -> | [:=)] ) | {_FIRST_IN_A_ROW} )
      (?> \s*+ (?:{_AROUND_A_NAME}) ){{0,6}}+ \s*+ \w*+ \Z                   # 12 => Ok(Self::Q4K)
    | [^\n/\#]{{0,50}}+ (?: // | /\* | \# ) [ \t]*+ \w*+ \Z                  # 144, // Q4_K
)"""
_STARTS_A_ROW = r"""(?x)
    (?: [({\[=:] | \.eQu | \.set | Map\.of\([^()]*, ) \s*+ (?: [\w.:"']++ , \s*+ )?
    ["']? (?: [\w.:]* [_.:a-z] )? [IiTt]? \Z
"""
_AFTER_F16_IS_1 = r"16\b[\w :]*+=[ ]*+1\b"
_AFTER_F32_AND_F16 = rf"""(?x) 32 [^\n]{{0,40}}? {_COMMENT} \s*+ [\w."' ]*? 16 ["']? ,? {_COMMENT} \s*+ [\w."' ]*+ \Z"""

_NUMBER = r"(?<![\w.*])(0x[\da-f]++|\d++)(?![ ]?[a-z]{2})"  # and not `18 bytes`, in a comment
_BYTES_BY_ID = r"144\b(?=(?:[^\n]{0,80}\n){0,6}?[^\n]{0,80}?\b(?:176|210)\b)"  # Q4_K's, and then Q5_K's or Q6_K's
_ARRAY = r"""(?:RRAY|RR|rray)\b["')]*+[ \t]*+(?:[-=:,;(}\d\r\n]|[\w.]++[ ]*+=)"""  # the value type


class _Sign(NamedTuple):
    offset: int
    type: str
    needs: Literal["nothing", "a neighbour", "another in the file"] = "a neighbour"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


@cache
def _right_numbers(spelled: str) -> frozenset[str]:
    """Those of every type whose name goes on so after its Q."""
    start = spelled.upper().replace("_", "")
    values = [value for name, value in _values_after_q() if name.startswith(start)]
    return frozenset(form.format(value) for value in values for form in ("{}", "0x{:x}", "0x{:02x}"))


@cache
def _values_after_q() -> list[tuple[str, int]]:
    pairs = (pair for fact in FACTS.values() for pair in fact.values.items())
    return [(name.partition("Q")[2].replace("_", ""), value) for name, value in pairs]


def signs_in(text: str, path: str) -> list[int]:
    """Offsets, in order. Most files have none, and cost one quick scan."""
    folded = text.replace("q", "Q")
    first = _MENTION.search(folded)
    signs = _with_company([*_types_with_numbers(folded, first.start())]) if first else []
    if signs or "gguf" in (path + text[:_HEADER]).lower():
        signs += (match.start() for match in _compiled(_BYTES_BY_ID).finditer(text))
        signs += _value_types(text) if "gguf" in (path + text).lower() else ()
    return sorted(signs)


def _types_with_numbers(text: str, start: int) -> Iterator[_Sign]:
    preceded = _compiled(_PRECEDED).search
    for match in _compiled(_FOLLOWED).finditer(text, start):
        at, name, kind = match.start(), match["type"], match.lastgroup
        if kind == "counted" or (kind == "listed" and _follows(_AFTER_F32_AND_F16, text, at, _NEARBY)):
            yield _Sign(at, name, "nothing")
        elif kind in ("arm", "formula") or (kind == "literal" and _is_right(name, _values_after(match))):
            yield from _before_a_value(match)
        elif (before := preceded(text, at - _BEHIND, at)) and _is_right(name, before[0]):
            yield _Sign(at, name)


def _before_a_value(match: re.Match[str]) -> Iterator[_Sign]:
    text, at, name = match.string, match.start(), match["type"]
    is_in_a_list = text[match.end() : match.end() + 2].lstrip("\"'").startswith(",")
    if is_in_a_list and not _follows(_STARTS_A_ROW, text, at, _BEHIND):
        return  # one of many arguments
    whole_name = text[max(0, at - _BEHIND) : match.end()].rpartition(" ")[2].lower()
    if name in ("4_0", "40") and _follows(_AFTER_F16_IS_1, text, at, _AHEAD):
        yield _Sign(at, name, "nothing")
    elif "byte" in whole_name or "size" in whole_name:
        yield _Sign(at, name, "another in the file")
    else:
        yield _Sign(at, name)


def _follows(pattern: str, text: str, at: int, reach: int) -> bool:
    return bool(_compiled(pattern).search(text, max(0, at - reach), at))


def _values_after(match: re.Match[str]) -> str:
    """The rest of the line; or of the row, if that has a line for each field."""
    text, start = match.string, match.start("literal")
    has_lines = "\n" in text[match.end() : start] and text[start - 3 : start].rstrip().endswith((":", "="))
    return text[start : start + _AHEAD].partition("}" if has_lines else "\n")[0]


def _is_right(name: str, text: str) -> bool:
    return not _right_numbers(name).isdisjoint(_compiled(_NUMBER).findall(text.lower()))


def _with_company(signs: list[_Sign]) -> list[int]:
    """One right number may be chance, so most signs count only with one of another type."""
    kept = {sign.offset for sign in signs if sign.needs == "nothing"}
    scattered = [sign for sign in signs if sign.needs == "another in the file"]
    if len({sign.type for sign in scattered}) > 1:
        kept |= {sign.offset for sign in scattered}
    for first, second in pairwise(signs):
        if first.type != second.type and second.offset - first.offset < _ONE_GROUP:
            kept |= {first.offset, second.offset}
    return [*kept]


def _value_types(text: str) -> Iterator[int]:
    for match in _compiled(_ARRAY).finditer(text):
        nearby = text[max(0, match.start() - _NEARBY) : match.end() + _NEARBY].lower()
        if "bool" in nearby and "str" in nearby and ("32" in nearby or "64" in nearby):
            yield match.start()
