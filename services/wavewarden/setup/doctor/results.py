"""The doctor's report, and its lines."""

import json
from collections import Counter
from typing import Literal, NamedTuple

import typer

from wavewarden.setup.broker_snapshot import printable

_JSON_KEYS = ("subject", "verdict", "detail", "mend")
_MARKS = {"ok": ("ok  ", "green"), "note": ("note", "yellow"), "fail": ("FAIL", "red")}


class CheckResult(NamedTuple):
    subject: str
    verdict: Literal["ok", "note", "fail"]
    """A note is what could not be checked, or may be as intended."""
    detail: str
    fix: str | None = None


def ok(subject: str, detail: str) -> CheckResult:
    return CheckResult(subject, "ok", detail)


def note(subject: str, detail: str, fix: str) -> CheckResult:
    return CheckResult(subject, "note", detail, fix)


def fail(subject: str, detail: str, fix: str) -> CheckResult:
    return CheckResult(subject, "fail", detail, fix)


def reported(subject: str, problem: str, otherwise: str) -> CheckResult:
    """A failure in the words of a service, which puts its fix, if it has one, after a semicolon."""
    cause, _, fix = problem.partition("; ")
    return fail(subject, cause, fix or otherwise)


def show(findings: list[CheckResult], *, as_json: bool) -> None:
    if as_json:
        typer.echo("\n".join(json.dumps(dict(zip(_JSON_KEYS, finding, strict=True))) for finding in findings))
        return
    width = max(len(finding.subject) for finding in findings)
    for subject, verdict, detail, fix in findings:
        typer.echo(f"{typer.style(*_MARKS[verdict])}  {subject:{width}}  {printable(detail)}")
        if fix:
            typer.echo(f"{'':{width + 8}}-> {printable(fix)}")
    counts = Counter[str](finding.verdict for finding in findings)
    left = [f"{counts[it]} to {verb}" for it, verb in (("fail", "mend"), ("note", "look into")) if counts[it]]
    typer.echo(f"\n{', '.join(left) or 'All is well'}.")
