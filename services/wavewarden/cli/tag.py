"""`wavewarden tag`, and its commands on recordings."""

import sys
from collections.abc import Collection, Iterable, Iterator
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wavewarden.cli import tag_live
from wavewarden.cli.options import AsJson, Method, TimeZone
from wavewarden.errors import UsageError

if TYPE_CHECKING:
    from wavewarden.offline.tags.learn import Models
    from wavewarden.rssi_collector.rssi_file import RssiFile
    from wavewarden_schemas.config.tags import Paper

commands = typer.Typer(
    no_args_is_help=True, help="BLE tags: learn an owner's places, and notice other carriers."
)
commands.add_typer(tag_live.commands)

Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="CSV files of time,tag,receiver,rssi.")]
Tags = Annotated[
    list[str] | None, typer.Option("--tag", metavar="TAG", help="Use only this tag of the files.")
]
ReportFile = Annotated[
    Path | None, typer.Option(metavar="OUT", help="Write an HTML report with the mold and the tables.")
]


@commands.command()
def learn(
    files: Files,
    model: Annotated[Path, typer.Option(metavar="OUT", help="Where to write the model.")],
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="`paper` is the method as published.")
    ] = Method.DEFAULT,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            help="The paper's psi, epsilon, delta, zeta, kappa, mu, tau or window.",
        ),
    ] = None,
    base: Annotated[Path | None, typer.Option(metavar="FILE", help="A model to add the files to.")] = None,
    tags: Tags = None,
    timezone: TimeZone = None,
    report: ReportFile = None,
) -> None:
    """Learn where each tag's owner goes.

    It takes three minutes of readings or more.
    """
    from wavewarden.offline.tags import learn as offline
    from wavewarden.tables.cells import time_zone

    if settings and (base or method is not Method.PAPER):
        raise UsageError("--set is for a new model by the paper's method; give --method paper and no --base")
    if model.exists() and any(model.resolve() == Path(file).resolve() for file in files):
        raise UsageError(f"--model would write over the recording {model}; name another file")
    tz, parameters = time_zone(timezone), _parameters(settings or [])
    start = offline.load_models(base, tz) if base else {}
    models, faults = offline.learn(_recordings(files, tz, tags), start, method.value, parameters, tz)
    offline.save_models(model, models)
    for fault in faults:
        typer.echo(f"Left out: {fault}", err=True)
    for tag, learnt in models.items():
        typer.echo(offline.summary(tag, learnt))
    if report:
        _report(report, models, [], tz)


@commands.command()
def detect(
    files: Files,
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="A model from `tag learn`.")] = None,
    tags: Tags = None,
    timezone: TimeZone = None,
    report: ReportFile = None,
    as_json: AsJson = False,
) -> None:
    """Find unusual carriers in recordings."""
    from wavewarden.offline.tags import detect as offline
    from wavewarden.offline.tags.learn import load_models
    from wavewarden.tables.cells import time_zone

    if report and not model:
        raise UsageError("--report draws a model; give one with --model")
    tz = time_zone(timezone)
    models = load_models(model, tz) if model else {}
    judged: Models = {}
    for file, recording in zip(files, _recordings(files, tz, tags or models), strict=True):
        ours = {tag: models[tag] for tag in recording.names if tag in models}
        if not ours:
            fix = f"the model knows {', '.join(models)}" if models else "give a --model from `tag learn`"
            typer.echo(f"{file}: no tag in it can be judged; {fix}", err=True)
        lines = (
            offline.json_lines(file, recording, ours)
            if as_json
            else offline.summary(file, recording, ours, tz)
        )
        sys.stdout.writelines(f"{line}\n" for line in lines)
        judged |= ours
    if report:
        _report(report, judged, files, tz)


@commands.command()
def evaluate(
    model: Annotated[Path, typer.Option(metavar="FILE", help="A model from `tag learn`.")],
    owner: Annotated[
        list[str], typer.Option(metavar="FILE", help="A recording of the owner; may be repeated.")
    ],
    other: Annotated[list[str], typer.Option(metavar="FILE", help="One of someone else; may be repeated.")],
    tag: Annotated[str | None, typer.Option(help="Which of the model's tags, if it has several.")] = None,
    timezone: TimeZone = None,
    report: Annotated[Path, typer.Option(metavar="OUT", help="Where to write the HTML report.")] = Path(
        "tag-report.html"
    ),
    as_json: AsJson = False,
) -> None:
    """Measure and plot error rates on unseen recordings."""
    import json

    from wavewarden.offline.report import HtmlReport, text_table
    from wavewarden.offline.tags import evaluate as offline
    from wavewarden.offline.tags.learn import load_models
    from wavewarden.offline.tags.report import draw
    from wavewarden.tables.cells import time_zone
    from wavewarden_schemas.config.tags import identity

    tz = time_zone(timezone)
    models = load_models(model, tz)
    chosen = identity(tag) if tag else next(iter(models))
    if chosen not in models or (not tag and len(models) > 1):
        raise UsageError(f"choose a --tag from {', '.join(models)}")
    outcomes = {
        name: offline.observe(_recordings(files, tz, [chosen]), chosen, models[chosen])
        for name, files in (("the owner", owner), ("others", other))
    }
    figures = offline.figures(*outcomes.values())
    table = (
        ("Measure", "%"),
        [(name.replace("_", " ").capitalize(), value) for name, value in figures.items()],
    )
    page = HtmlReport(f"Tag model {model.name}")
    page.table(*table)
    draw(page, chosen, models[chosen], outcomes)
    page.save(report)
    typer.echo(json.dumps({"tag": chosen, **figures}) if as_json else text_table(*table))
    typer.echo(f"The report is in {report}", err=True)


def _recordings(
    files: Iterable[str], tz: tzinfo | None, tags: Collection[str] | None
) -> "Iterator[RssiFile]":
    from wavewarden.rssi_collector.rssi_file import RssiFile
    from wavewarden_schemas.config.tags import identity

    for file in files:
        recording = RssiFile(Path(file), tz, set(map(identity, tags)) if tags else None)
        for note in recording.notes:
            typer.echo(note, err=True)
        yield recording


def _parameters(settings: list[str]) -> "Paper":
    from wavewarden.errors import describe_invalid
    from wavewarden_schemas.config.tags import Paper

    pairs = (setting.partition("=") for setting in settings)
    try:
        return Paper.model_validate({name.strip().lower(): value for name, _, value in pairs})
    except ValueError as error:
        raise UsageError(f"--set: {describe_invalid(error)}") from None


def _report(path: Path, models: "Models", files: list[str], tz: tzinfo | None) -> None:
    from wavewarden.offline.report import HtmlReport
    from wavewarden.offline.tags.evaluate import observe
    from wavewarden.offline.tags.report import draw

    page = HtmlReport("Tags")
    for tag, model in models.items():
        recordings = (recording for recording in _recordings(files, tz, [tag]) if recording.names)
        draw(page, tag, model, {"the recordings": observe(recordings, tag, model)} if files else {})
    page.save(path)
