"""The doctor's report, and its lines."""

import json
from collections import Counter
from typing import Literal, NamedTuple

import typer

from wavewarden.cli.guide.overheard import printable

_MARKS = {"ok": ("ok  ", "green"), "note": ("note", "yellow"), "fail": ("FAIL", "red")}


class Finding(NamedTuple):
    subject: str
    verdict: Literal["ok", "note", "fail"]
    """A note is what could not be checked, or may be as intended."""
    detail: str
    mend: str | None = None


def ok(subject: str, detail: str) -> Finding:
    return Finding(subject, "ok", detail)


def note(subject: str, detail: str, mend: str) -> Finding:
    return Finding(subject, "note", detail, mend)


def fail(subject: str, detail: str, mend: str) -> Finding:
    return Finding(subject, "fail", detail, mend)


def reported(subject: str, problem: str, otherwise: str) -> Finding:
    """A failure in the words of a service, which puts its mend, if it has one, after a semicolon."""
    cause, _, mend = problem.partition("; ")
    return fail(subject, cause, mend or otherwise)


def show(findings: list[Finding], *, as_json: bool) -> None:
    if as_json:
        typer.echo("\n".join(json.dumps(finding._asdict()) for finding in findings))
        return
    width = max(len(finding.subject) for finding in findings)
    for subject, verdict, detail, mend in findings:
        typer.echo(f"{typer.style(*_MARKS[verdict])}  {subject:{width}}  {printable(detail)}")
        if mend:
            typer.echo(f"{'':{width + 8}}-> {printable(mend)}")
    counts = Counter[str](finding.verdict for finding in findings)
    left = [f"{counts[it]} to {verb}" for it, verb in (("fail", "mend"), ("note", "look into")) if counts[it]]
    typer.echo(f"\n{', '.join(left) or 'All is well'}.")
