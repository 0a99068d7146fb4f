"""Errors that users can act on. The command line prints them without a traceback."""


class WavewardenError(Exception):
    """The job failed; the message names the cause."""

    exit_status = 1


class UsageError(WavewardenError):
    """The command or the configuration is wrong; the message names the mend."""

    exit_status = 2


class DeclinedError(WavewardenError):
    """The input is readable but unfit to learn from: too short, or not quiet."""

    exit_status = 3
