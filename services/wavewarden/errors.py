"""Errors that users can act on. The command line prints them without a traceback."""


class WavewardenError(Exception):
    """The job failed. The error names the cause and, where one is known, the fix."""

    exit_status = 1

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(cause, fix)
        self.cause, self.fix = cause, fix

    def __str__(self) -> str:
        return f"{self.cause}; {self.fix}" if self.fix else self.cause


class UsageError(WavewardenError):
    """The command or the configuration is wrong; the message names the fix."""

    exit_status = 2


class DeclinedError(WavewardenError):
    """The input is readable but unfit to learn from: too short, or not quiet."""

    exit_status = 3


def describe_invalid(error: ValueError) -> str:
    """Say what is wrong with a payload or a stored file, without quoting it: it may hold a code."""
    from pydantic import ValidationError  # here, so that `--help` need not load pydantic

    if not isinstance(error, ValidationError):
        return str(error)[:200]
    first = error.errors(include_input=False)[0]
    field = ".".join(map(str, first["loc"]))
    return f"{field}: {first['msg']}"[:200] if field else first["msg"][:200]
