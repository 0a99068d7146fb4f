"""The lines of the doctor's report."""

from typing import Literal, NamedTuple

from wavewarden.errors import WavewardenError
from wavewarden_schemas.messages.service import Problem


class CheckResult(NamedTuple):
    """What one check found. A `note` is what could not be checked, or may be as intended."""

    subject: str
    verdict: Literal["ok", "note", "fail"]
    detail: str
    fix: str | None = None


def ok(subject: str, detail: str) -> CheckResult:
    return CheckResult(subject, "ok", detail)


def note(subject: str, detail: str, fix: str) -> CheckResult:
    return CheckResult(subject, "note", detail, fix)


def fail(subject: str, detail: str, fix: str) -> CheckResult:
    return CheckResult(subject, "fail", detail, fix)


def reported(subject: str, problem: Problem | WavewardenError, fallback_fix: str) -> CheckResult:
    return fail(subject, problem.cause, problem.fix or fallback_fix)
