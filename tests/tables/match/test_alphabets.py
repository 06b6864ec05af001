"""Alphabets: a slip in one is found, and an alphabet of the project's own is left alone."""

from string import ascii_lowercase as LOWER
from string import ascii_uppercase as UPPER
from string import digits as DIGITS

import pytest

BASE64, BASE32, HEX = UPPER + LOWER + DIGITS + "+/", UPPER + "234567", DIGITS + "abcdef"


def string(name, characters):
    return f'static const char {name}[] = "{characters}";\n'


def listed(name, characters):
    return f"static const char {name}[] = {{{', '.join(map(repr, characters))}}};\n"


ERRORS = {
    "a letter for another": ("t", BASE64, "Q", "O", [16]),
    "a dropped letter": ("base64_chars", BASE64, "w", "", [48]),
    "a doubled letter": ("b64", BASE64 + "=", "k", "kk", [36]),
    "a swap": ("kBase32Alphabet", BASE32, "XY", "YX", [23, 24]),
    "a digit for another": ("hex_digits", HEX, "d", "b", [13]),
    "a dropped digit": ("BASE32", BASE32, "4", "", [28]),
}


@pytest.mark.parametrize("write", [string, listed])
@pytest.mark.parametrize("case", ERRORS)
def test_errors_that_fix_mends(project, case, write):
    name, characters, old, new, indices = ERRORS[case]
    project.write("a.c", write(name, characters.replace(old, new)))
    run = project.check()
    assert ([(each["severity"], each["fix"]) for each in run.findings], run.indices) == ([("error", "unsafe")], indices)
    assert project.check("--fix", "--unsafe-fixes").findings == []
    assert project.read("a.c") == write(name, characters)


WARNINGS = {
    "a dropped letter under a neutral name": ("t", BASE64.replace("w", "")),
    "a swap under a neutral name": ("t", BASE64.replace("XY", "YX")),
    "a repeated digit under a neutral name": ("t", HEX.replace("d", "b")),
    "a stray character": ("base32", BASE32.replace("7", "8")),
    "a symbol that stands twice": ("base64", BASE64.replace("/", "+")),
    "no last digit": ("hex", HEX[:-1]),
}


@pytest.mark.parametrize("case", WARNINGS)
def test_warnings(project, case):
    project.write("a.c", listed(*WARNINGS[case]))
    assert [each["severity"] for each in project.check().findings] == ["warning"]


NOTHING = {
    "IMAP's symbols": ("base64", BASE64[:63] + ","),
    "symbols in the other order": ("base64", BASE64[:62] + "/+"),
    "symbols for file names": ("t", BASE64[:62] + "__"),
    "no symbols": ("base64_letters", BASE64[:62]),
    "the characters of a name": ("t", BASE64[:62] + "_"),
    "lower case first": ("base64", LOWER + UPPER + DIGITS + "+/"),
    "no letter that is easily misread": ("t", BASE64.replace("O", "*")),
    "Base57": ("t", "23456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"),
    "another letter left out": ("base32", "0123456789ABCDEFGHJKMNPQRSTUWXYZ"),
    "a vehicle's number": ("base32", "0123456789ABCDEFGHJKLMNPRSTUVWXYZ"),
    "a telephone's keys": ("t", DIGITS + "ABCD*#"),
    "base 15": ("t", HEX[:-1]),
    "hex and a prefix": ("hex", HEX + "x"),
    "hex in both cases": ("hex", HEX + "ABCDEF"),
    "a sample of text": ("t", DIGITS + "abcdeg"),
}


@pytest.mark.parametrize("case", NOTHING)
def test_alphabets_of_ones_own_are_nothing(project, case):
    project.write("a.c", listed(*NOTHING[case]))
    assert project.check().findings == []


def test_right_copies_are_listed_and_pinned(project):
    project.write("a.c", string("a", BASE64 + "=") + listed("b", HEX) + string("c", BASE32.lower()))
    assert [each["canonical"] for each in project.tables()] == ["base64.alphabet", "hex.alphabet", "base32.alphabet"]
    assert (project.cli("init").status, project.check().status, project.cli("self-test").status) == (0, 0, 0)
    project.replace("a.c", "+/", "+,")
    assert (project.check().status, project.check().indices) == (1, [63])
