"""`wavewarden walk`."""

import sys
from collections.abc import Collection, Mapping, Sequence
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, AsJson, ConfigFile, TimeZone
from wavewarden_schemas.method import Method

if TYPE_CHECKING:
    from wavewarden.offline.walks.scores import WalkResult
    from wavewarden.trajectory_identifier.walks import SensorEvent
    from wavewarden_schemas.config.walks import Resident

commands = typer.Typer(no_args_is_help=True, help="Who is walking: learn, detect and evaluate.")

Files = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE...", help="CSV files of time,sensor,state,person, or Home Assistant's history download."
    ),
]
ReportFile = Annotated[Path, typer.Option(metavar="OUT", help="Where to write the HTML report.")]


@commands.command()
def learn(
    files: Files,
    model: Annotated[Path, typer.Option(metavar="OUT", help="Where to write the model.")],
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="`paper` is the self-organising map as published.")
    ] = Method.DEFAULT,
    positions: Annotated[Path | None, typer.Option(metavar="FILE", help="A CSV of sensor,x,y.")] = None,
    timezone: TimeZone = None,
) -> None:
    """Learn the residents and the household's habits. Each file is a recording of its own."""
    from wavewarden.offline.walks.files import read_positions
    from wavewarden.storage.files import save
    from wavewarden.tables.cells import time_zone
    from wavewarden.trajectory_identifier.habits import MIN_DAYS
    from wavewarden.trajectory_identifier.learning import Learner
    from wavewarden.trajectory_identifier.walks import WalkRecording

    tz = time_zone(timezone)
    learner = Learner(method, tz, read_positions(positions) if positions else {})
    learnt = learner.learn([WalkRecording(events) for events in _read(files, tz)])
    save(model, learnt)
    typer.echo(f"{model}: {learnt.summary}")
    if method is Method.DEFAULT and not learnt.habits:
        typer.echo(f"Note: it cannot tell strangers, which takes events on {MIN_DAYS} days or more", err=True)


@commands.command()
def detect(
    files: Files,
    model: Annotated[Path, typer.Option(metavar="FILE", help="A model from `walk learn`.")],
    timezone: TimeZone = None,
    as_json: AsJson = False,
) -> None:
    """Say who is walking at each event, and whether it is a stranger."""
    from wavewarden.offline.walks import detect as offline
    from wavewarden.tables.cells import time_zone
    from wavewarden.trajectory_identifier.model import load_model

    chosen = load_model(model)
    tz = time_zone(timezone or chosen.timezone)
    for file in files:
        (events,) = _read([file], tz)
        unknown = offline.unknown_sensors(file, events, chosen, model)
        rows = offline.detect(events, chosen, tz)
        lines = offline.json_lines(file, rows) if as_json else offline.summary(file, rows, tz)
        sys.stdout.writelines(f"{line}\n" for line in lines)
        _note(f"{file}: not learnt, and so not judged", unknown)


@commands.command()
def evaluate(
    files: Files,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score this model on all the days, and learn none.")
    ] = None,
    stranger: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="A stranger's visit, or a folder of them.")
    ] = None,
    report: ReportFile = Path("walk-report.html"),
    timezone: TimeZone = None,
    as_json: AsJson = False,
) -> None:
    """Measure the error rates of both methods.

    They are learnt from the first two thirds of the days, and scored on the rest.
    """
    from wavewarden.offline.walks.evaluate import compare_methods, score
    from wavewarden.offline.walks.files import csv_files
    from wavewarden.tables.cells import time_zone
    from wavewarden.trajectory_identifier.model import load_model

    chosen = load_model(model) if model else None
    tz = time_zone(timezone or (chosen and chosen.timezone) or None)
    recordings = _read(files, tz)
    strangers = _read([file for path in stranger or () for file in csv_files(path)], tz)
    if chosen:
        results = {str(model): score(chosen, recordings, strangers, tz)}
        how = "Scored on all the days."
    else:
        results = compare_methods(recordings, strangers, tz)
        how = "Learnt from the first two thirds of the days, and scored on the rest."
    _show(results, report, "Who is walking", f"{how} A walk is ten moves by one person.", as_json=as_json)


@commands.command()
def reproduce(
    report: ReportFile = Path("walk-report.html"),
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives other simulated volunteers.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Run the paper's two experiments on simulated walkers."""
    from wavewarden.offline.walks.experiments import identify_people, identify_situations
    from wavewarden.simulation.paper_walks import TRAINING_VOLUNTEERS, Volunteers

    drawn = Volunteers(seed)
    people = identify_people(drawn.walks(TRAINING_VOLUNTEERS), drawn.walks(6))
    situations = identify_situations(drawn.scenes(TRAINING_VOLUNTEERS), drawn.scenes(7))
    results = {"Five people (simulated)": people, "Four situations (simulated)": situations}
    how = (
        "Every walker here is simulated. The figures show the method at work, and say nothing of a real home."
    )
    _show(results, report, "The paper's experiments, simulated", how, as_json=as_json)


@commands.command("import")
def import_(files: Files, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Have the running service learn from past events."""
    from wavewarden.cli.requests import send_request
    from wavewarden.config.loader import load_config
    from wavewarden.offline.walks.importing import batches
    from wavewarden_schemas.topics.walks import IMPORT_WALKS

    settings = load_config(config)
    recordings = _read(files, settings.zone_info, settings.walks.residents if settings.walks else {})
    requests, skipped = batches([event for events in recordings for event in events], settings)
    _note("not configured, and so left out", skipped)
    for request in requests:
        send_request(settings.mqtt, IMPORT_WALKS, request)


@commands.command()
def forget(person: str, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Delete a person from the service's history and model."""
    from wavewarden.cli.requests import send_request
    from wavewarden.config.loader import load_config
    from wavewarden.offline.walks.importing import require_name
    from wavewarden_schemas.messages.walks import ForgetPerson
    from wavewarden_schemas.topics.walks import FORGET_PERSON

    send_request(load_config(config).mqtt, FORGET_PERSON, ForgetPerson(person=require_name(person)))


def _read(
    files: Sequence[str | Path], tz: tzinfo | None, residents: Mapping[str, "Resident"] = {}
) -> list[list["SensorEvent"]]:
    from wavewarden.offline.walks.files import EventReader

    reader = EventReader(tz, residents)
    recordings = [reader.read(Path(file)) for file in files]
    _note("readings are not on or off, and so are left out", reader.meters)
    return recordings


def _note(what: str, sensors: Collection[str]) -> None:
    if sensors:
        typer.echo(f"Note: {what}: {', '.join(sorted(sensors)[:10])}", err=True)


def _show(results: Mapping[str, "WalkResult"], report: Path, title: str, how: str, *, as_json: bool) -> None:
    from wavewarden.offline.report import text_table
    from wavewarden.offline.walks.report import json_lines, overview, write_report

    typer.echo("\n".join(json_lines(results)) if as_json else text_table(*overview(results)))
    write_report(report, title, how, results)
    typer.echo(f"The figures are in {report}", err=True)
