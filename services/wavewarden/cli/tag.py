"""`wavewarden tag`, and its commands on recordings."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from wavewarden.cli import tag_live
from wavewarden.cli.options import AsJson, TimeZone
from wavewarden.errors import UsageError
from wavewarden_schemas.method import Method

commands = typer.Typer(
    no_args_is_help=True, help="BLE tags: learn an owner's places, and notice other carriers."
)
commands.add_typer(tag_live.commands)

TagCsvs = Annotated[list[str], typer.Argument(metavar="FILE...", help="CSV files of time,tag,receiver,rssi.")]
Tags = Annotated[
    list[str] | None, typer.Option("--tag", metavar="TAG", help="Use only this tag of the files.")
]
MoldReport = Annotated[
    Path | None, typer.Option(metavar="OUT", help="Write an HTML report with the mold and the tables.")
]

_SET_HELP = "The paper's psi, epsilon, delta, zeta, kappa, mu, tau or window."
_warn = partial(typer.echo, err=True)


@commands.command()
def learn(
    files: TagCsvs,
    model: Annotated[Path, typer.Option(metavar="OUT", help="Where to write the model.")],
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="`paper` is the method as published.")
    ] = Method.DEFAULT,
    settings: Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help=_SET_HELP)] = None,
    base: Annotated[Path | None, typer.Option(metavar="FILE", help="A model to add the files to.")] = None,
    tags: Tags = None,
    timezone: TimeZone = None,
    report: MoldReport = None,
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
    tz, parameters = time_zone(timezone), offline.parse_parameters(settings or [])
    start = offline.load_models(base, tz) if base else {}
    recordings = offline.read_recordings(files, tz, tags, _warn)
    models, faults = offline.learn(recordings, start, method, parameters, tz)
    offline.save_models(model, models)
    for fault in faults:
        _warn(f"Left out: {fault}")
    for tag, learnt in models.items():
        typer.echo(offline.summary(tag, learnt))
    if report:
        from wavewarden.offline.tags.report import write

        write(report, models)


@commands.command()
def detect(
    files: TagCsvs,
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="A model from `tag learn`.")] = None,
    tags: Tags = None,
    timezone: TimeZone = None,
    report: MoldReport = None,
    as_json: AsJson = False,
) -> None:
    """Find unusual carriers in recordings."""
    from wavewarden.offline.tags.detect import json_lines, summary
    from wavewarden.offline.tags.learn import load_models, read_recordings
    from wavewarden.tables.cells import time_zone

    if report and not model:
        raise UsageError("--report draws a model; give one with --model")
    tz = time_zone(timezone)
    models = load_models(model, tz) if model else {}
    scored = {}
    for file, recording in zip(files, read_recordings(files, tz, tags or models, _warn), strict=True):
        ours = {tag: models[tag] for tag in recording.names if tag in models}
        if not ours:
            fix = f"the model knows {', '.join(models)}" if models else "give a --model from `tag learn`"
            _warn(f"{file}: no tag in it can be judged; {fix}")
        lines = json_lines(file, recording, ours) if as_json else summary(file, recording, ours, tz)
        sys.stdout.writelines(f"{line}\n" for line in lines)
        scored.update(ours)
    if report:
        from wavewarden.offline.tags.report import write

        write(report, scored, lambda tag: read_recordings(files, tz, [tag], _warn))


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
    from wavewarden.offline.report import HtmlReport, text_table
    from wavewarden.offline.tags import evaluate as offline
    from wavewarden.offline.tags.learn import load_models, read_recordings
    from wavewarden.offline.tags.report import draw
    from wavewarden.tables.cells import time_zone

    tz = time_zone(timezone)
    models = load_models(model, tz)
    chosen = offline.choose_tag(models, tag)
    outcomes = {
        name: offline.observe(read_recordings(files, tz, [chosen], _warn), chosen, models[chosen])
        for name, files in (("the owner", owner), ("others", other))
    }
    figures = offline.figures(*outcomes.values())
    table = ("Measure", "%"), [(name.replace("_", " ").capitalize(), it) for name, it in figures.items()]
    page = HtmlReport(f"Tag model {model.name}")
    page.table(*table)
    draw(page, chosen, models[chosen], outcomes)
    page.save(report)
    typer.echo(json.dumps({"tag": chosen, **figures}) if as_json else text_table(*table))
    _warn(f"The report is in {report}")
