"""Ways to spell one small number. A spelling is either understood or refused, whatever consumes it.

Understood is what follows for sure from the project's files. Refused is what takes a build, or running code, to know.
"""

from typing import NamedTuple

DECOY = 77  # what a spelling holds in the place where a careless reader would look


class Spelling(NamedTuple):
    value: str
    before: str = ""
    files: dict[str, str] = {}  # noqa: RUF012
    after: str = ""
    scope: str = ""  # the way into what `before` opens and `after` closes
    newline: str = "\n"

    @property
    def has_decoy(self):
        return any(str(DECOY) in text for text in (self.before, self.after, *self.files.values()))


class Spellings(NamedTuple):
    understood: dict[str, Spelling]
    refused: dict[str, Spelling]

    def __or__(self, more):
        return Spellings(self.understood | more.understood, self.refused | more.refused)

    @property
    def all(self):
        return self.understood | self.refused
