"""Cheap signs of a table in raw text, so that most files are never lexed.

Each pattern starts with a literal character, which lets `re` skip to it quickly.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from consistency_lint.tables.read.alphabets import has_few_repeats, is_alphabet

_GAP = r"(?>\s++|(?://|--)[^\n]{0,400}+|/\*[^*]{0,200}+\*++/|\#[^\n]{0,200}+)"  # bounded, for files of one line
_CHARACTER = r"'(?:\\[\w{}]{1,9}|\\?.)'"
_WRAPPER = r"""(?x:
    ["'],(?=\s*["'])              # the next line of a text that is built from a list
  | [(){}\[\]"'+$&@-] | \\n?
  | [A-Za-z_@][\w:<>.]*+[()]      # a call or a cast
  | [A-Za-z_]\w*+[ ]?\{
  | [bLuU](?=')
  | new[ ] (?:\w++\[\][ ]?)? | const[ ] | <\w++>
)"""
_DESIGNATOR = rf"\[(?:\w++|{_CHARACTER})\]\s*+=\s*+|[A-Z]\w*+:[ \t]++|\w++\s*+=>\s*+"
_BEFORE_NUMBER = rf"(?>{_GAP}|{_DESIGNATOR}|(?!{_CHARACTER}){_WRAPPER}){{0,60}}+"
_AFTER_NUMBER = rf"(?>[^,;\n=/#]|/(?![/*])){{0,60}}+(?>{_GAP}|[)}}\]])*+"
_ENTRY = rf"{_BEFORE_NUMBER}(?:\.?\d|{_CHARACTER}){_AFTER_NUMBER}"
_WIDE = rf"{_GAP}*+(?:[A-Z]\w*+\()?-?(?:0[xX][\da-fA-F_]{{7}}|\d{{8}})\w*+\)?"

_NOT_A_VARIABLE = r"(?!\s++[a-z_]\w*+[^\w(:<.'{ ])"
_EIGHT_NUMBERS = rf"(?:{_ENTRY},){{6}}(?={_ENTRY})"
_FOUR_WIDE = rf"{_WIDE},{_WIDE},(?={_WIDE})"
_TWO_VERY_WIDE = r"(?<=[\da-fA-FLU]{16},)(?=\s*+0x[\da-fA-F]{16})|(?<=[\da-fA-F]{13}[uUlL]{3},)(?=\s*+0x)"
_LONG_FRACTION = rf"{_GAP}*+(?:[\w:<>]++\()?[-+]?\d?\.\d{{6}}[\w+-]*+\)?"
_FOUR_FRACTIONS = rf"{_LONG_FRACTION}\s*+,(?:{_LONG_FRACTION}|{_GAP}*+0[\w.]*+)\s*+,(?={_ENTRY})"
# Rows with two numbers or more among their fields: `{"name", 1, 2}`, `Code(bits=1, length=2)`.
_OTHER_FIELDS = r"""(?>[^\d;(){}\[\]"'\w]++|[A-Za-z_]\w*+|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')*+"""
_ROW = rf"{_GAP}*+(?:new |const )?&?[\w.:]*+ ?[({{\[](?:{_OTHER_FIELDS}\d[\w.]*+){{2,}}+{_OTHER_FIELDS}[)}}\]]"
_MANY_ROWS = rf"(?<=[)}}\]],)(?={_ROW}(?:,{_ROW}){{22}})"
NUMBERS = re.compile(
    rf",{_NOT_A_VARIABLE}(?:{_EIGHT_NUMBERS}|{_FOUR_WIDE}|{_TWO_VERY_WIDE}|{_FOUR_FRACTIONS}|{_MANY_ROWS})", re.ASCII
)

_FIELD = r"""\s*+[."]?\w++"?\s*+[:=]\s*+-?\d[\w.]*+\s*+,?"""
RECORDS = re.compile(rf"\}}(?:,\s*+\w*+\s*+\.?\{{(?>{_FIELD})++\s*+\}}){{3}}", re.ASCII)

_BYTE = r"\\[x0-3][\da-fA-F]{2}"
_LETTER = r"(?:\\u\w{4}|\\?.)"
STRINGS = (
    re.compile(rf"{_BYTE}(?:(?>[^\\\n,]|\\[^x\d]){{0,6}}+{_BYTE}){{8}}"),
    re.compile(rf'"(?:(?:\s*+[\da-fA-F]{{2}}){{16}}|{_LETTER}"(?:,\s*+"{_LETTER}"){{15}})'),
    re.compile(r"'(?:[\da-fA-F]{2}){16}"),
    re.compile(r"""\\u[\da-fA-F]{4}(?:(?:["'][^\n,]{0,200}+\n\s*+[+u ]*+["'])?\\[ux][\da-fA-F]{2,4}){7}"""),
)
# Letters and digits with no space among them; or as many characters of the scripts that code pages hold.
_WORDS = [re.compile(rf"{quote}([A-Za-z\d+/.]{{16}}[^\s{quote}]*+)", re.ASCII) for quote in "\"'"]
_BEYOND_ASCII = re.compile("([\x80-\u0e7f\u2010-\u27ff\ufb00-\ufeff]{16})")

# Any list at all, after a name that is then looked up.
_LITERAL_HEAD = r"(?:[&@]|const )?(?:<\w++>)?"
_LIST_HEAD = r"&?(?:[\w.:]{2,30}+(?:<[\w, ]*+>|\[\w*+\])?\(|vec!|new \w++(?:\[\w*+\] ?|\()|\[[\w.]*+\]\w++)"
_ANY_LIST = re.compile(
    rf"=\s*+(?:{_LITERAL_HEAD}[{{\[]|\.\{{|{_LIST_HEAD}(?:[{{\[]|(?=\s*+\(?-?\d[\w.]*+[,)]))|new \w++\[(?=\d))",
    re.ASCII,
)
_EMPTY_BRACES = re.compile(r"\{(?<=[\w\]]\{)(?=0?\};)")
_OPENED_BY_A_MACRO = re.compile(r"\)\r?\n[ \t]++(?=-?\d\w*+, )")
_LONG_NAME = re.compile(r"\w{6,}")
_DECLARATION_LENGTH = 100

_CALL_LENGTH = 600
_NOT_ONLY_A_CALL = re.compile(r"(?i)[{\"'`]|= ?\[|\[\s*-?\d\w*,|array|_set")
_NUMBER_ARGUMENT = re.compile(r",[\s(]*(?:\w+[()]\s*)?-?\.?\d")
_MOST_NUMBER_ARGUMENTS = 14


def named_lists(text: str, is_claimed: Callable[[str], bool]) -> Iterator[int]:
    """The opening bracket of each list, however short or odd, whose name claims a known table."""
    for hit in chain(*(sign.finditer(text) for sign in (_ANY_LIST, _EMPTY_BRACES, _OPENED_BY_A_MACRO))):
        line_start = text.rfind("\n", max(0, hit.start() - _DECLARATION_LENGTH), hit.start())
        start = max(line_start, hit.start() - _DECLARATION_LENGTH, 0)
        if any(map(is_claimed, _LONG_NAME.findall(text, start, hit.start()))):
            yield hit.end() - 1


def alphabets(text: str) -> Iterator[int]:
    """A place inside each string that may be an alphabet or a code page."""
    for sign in _WORDS:
        yield from (hit.start(1) for hit in sign.finditer(text) if is_alphabet(hit[1]))
    if not text.isascii():
        yield from (hit.start() for hit in _BEYOND_ASCII.finditer(text) if has_few_repeats(hit[0]))


def end_of_short_call(text: str, at: int) -> int | None:
    """Most runs of eight numbers are the arguments of a call, which can be passed over without lexing the file."""
    start, end = text.rfind(";", max(0, at - _CALL_LENGTH), at), text.find(";", at, at + _CALL_LENGTH)
    if start < 0 or end < 0:
        return None
    start = max(start, text.rfind("{\n", start, at), text.rfind("}\n", start, at))
    statement = text[start + 1 : end]
    is_call = statement.endswith(")") and not _NOT_ONLY_A_CALL.search(statement)
    return end if is_call and len(_NUMBER_ARGUMENT.findall(statement)) <= _MOST_NUMBER_ARGUMENTS else None
