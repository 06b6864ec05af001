"""`explain CODE`."""

import textwrap
from argparse import Namespace

from consistency_lint.codes import CODES
from consistency_lint.commands.result import Result
from consistency_lint.errors import CannotRun
from consistency_lint.system.inputs import Inputs
from consistency_lint.wording import suggestion


def run(options: Namespace, inputs: Inputs) -> Result:
    if options.code is None:
        return Result(0, "".join(f"{name:<20} {code.summary}\n" for name, code in CODES.items()))
    if not (code := CODES.get(options.code)):
        raise CannotRun(f"`{options.code}` is not a finding code{suggestion(options.code, CODES)}")
    paragraphs = f"{options.code}: {code.summary}", code.why, code.remedy
    return Result(0, "\n\n".join(textwrap.fill(each, 100, break_on_hyphens=False) for each in paragraphs) + "\n")
