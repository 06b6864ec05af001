"""Why a kernel gets no verdict. A missing compiler, and each thing that is not supported, has its own."""

from consistency_lint.findings import Cause

NO_RULE = Cause("not covered by a rule", "pin it, or pass --discover")
UNKNOWN_FORMAT = Cause("in a format that is not known", "describe the format in a [[format]], and pin the kernel")
NOT_COMPILED = Cause("in a source that does not compile", "pin it, with its `include`, `defines` or `prelude`")
NOT_ALLOWED = Cause("made or served by the project's own code", "pass --allow-commands if you trust this checkout")
NO_INSTANCE = Cause("a template with no instance, or in a false #if", "pin an instance, with its `defines`")
ANOTHER_JOB = Cause("no plain GEMV, dequantiser or quantiser", "pin it with `same-as`, against a kernel that you trust")
NO_LAUNCH = Cause("no launch was found", "pin it, with its `args`, `grid` and `block`")
GUESSED = Cause("compiled with constants that were guessed", "pin it, with those in `specialize`")
BAD_REFERENCE = Cause("in a format whose reference does not work", "mend the `reference` of its [[format]]")
IS_THE_REFERENCE = Cause("the reference of its own format", "only a `value` formula or another decoder can judge it")
NOT_RUN = Cause("could not be run", "see its own reason")
