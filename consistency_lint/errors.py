"""The ways in which a run ends without a verdict."""


class CannotRun(Exception):
    """The job could not be done. The message is for the user."""

    status = 2


class NoDevice(CannotRun):
    """A GPU was asked for and there is none."""

    status = 77


class Unreadable(Exception):
    """One file, table or expression could not be read; the rest of the run goes on."""


class Missing(Unreadable):
    """A file or symbol that was named does not exist."""


class NotAllowed(Exception):
    """A rule needs a command of the project's, and commands may not run."""
