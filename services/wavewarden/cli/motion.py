"""`wavewarden motion`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wavewarden.cli.options import DEFAULT_CONFIG, AsJson, ConfigFile, Method
from wavewarden.errors import UsageError, WavewardenError

if TYPE_CHECKING:
    from wavewarden_schemas.config.broker import Mqtt

commands = typer.Typer(no_args_is_help=True, help="Wi-Fi motion: detect, calibrate, learn and evaluate.")

_REPORT = Path("motion-report.html")

Manifest = Annotated[Path, typer.Argument(help="A CSV of file,label,start,end, and optionally source,room.")]
LinkName = Annotated[str, typer.Argument(help="A link of the running system.")]
Model = Annotated[Path | None, typer.Option(metavar="FILE", help="A model in place of the built-in one.")]


@commands.command()
def detect(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Recordings of CSI, in any format.")],
    model: Model = None,
    sensitivity: Annotated[int, typer.Option(min=-3, max=3, help="As for a link.")] = 0,
    antenna: Annotated[int | None, typer.Option(min=0, help="Use only this antenna, counted from 0.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find motion in recordings."""
    from wavewarden.csi_collector.csi_file import CsiFile
    from wavewarden.feature_service.features import extract
    from wavewarden.offline.motion import detect as offline
    from wavewarden.svm_detector.model import load_model

    chosen, show = load_model(model), offline.json_lines if as_json else offline.summary
    failures = []
    for file in files:
        recording = CsiFile(Path(file))
        rows = offline.detect(map(extract, recording.windows(antenna)), chosen, sensitivity)
        try:
            sys.stdout.writelines(f"{line}\n" for line in show(file, rows))
        except WavewardenError as error:  # the other files are still worth reading
            failures.append(str(error))
            continue
        for note in recording.notes:
            _note(note)
    if failures:
        raise WavewardenError("\n".join(failures))


@commands.command()
def learn(
    manifest: Manifest,
    model: Annotated[Path, typer.Option(metavar="OUT", help="Where to write the model.")],
    base: Annotated[Path | None, typer.Option(metavar="FILE", help="The model to start from.")] = None,
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="`paper` is Wi-Alarm as published.")
    ] = Method.DEFAULT,
    without: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="Leave out this source.")
    ] = None,
    credit: Annotated[str, typer.Option(help="Whose recordings these are, to note in the model.")] = "",
) -> None:
    """Calibrate or train a model from recordings.

    `empty` rows alone calibrate one. With `moving` rows too, a new one is trained.
    """
    from wavewarden.offline.motion import learn as offline
    from wavewarden.offline.motion.corpus import read_segments
    from wavewarden.storage.files import save
    from wavewarden.svm_detector.model import load_model

    start = load_model(base) if base else None
    learnt, detail = offline.learn(read_segments(manifest, without or [], _note), method, start)
    learnt = learnt or load_model(base)
    save(model, learnt.model_copy(update={"credit": credit or learnt.credit}))
    typer.echo(f"{model}: {detail}")


@commands.command()
def evaluate(
    manifest: Manifest,
    report: Annotated[Path, typer.Option(metavar="OUT", help="Where to write the HTML report.")] = _REPORT,
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="Score this model too.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure error rates on labelled recordings.

    The paper's method is shown beside the default, and the report adds its studies.
    """
    from wavewarden.offline.motion.corpus import read_segments
    from wavewarden.offline.motion.evaluate import MotionEvaluation
    from wavewarden.offline.motion.report import write_report
    from wavewarden.svm_detector.model import load_model

    chosen = load_model(model) if model else None
    evaluation = MotionEvaluation(read_segments(manifest, note=_note), chosen)
    write_report(evaluation, f"Motion on {manifest.name}", report)
    typer.echo("\n".join(evaluation.json_lines()) if as_json else evaluation.summary())
    _note(f"The report is in {report}")


@commands.command()
def calibrate(
    link: LinkName,
    guided: Annotated[bool, typer.Option("--guided", help="Go on to slow, normal and fast walking.")] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Forget its calibration and sensitivity.")] = False,
    delay: Annotated[float, typer.Option(min=0, max=300, help="Seconds to leave the room.")] = 15,
    seconds: Annotated[float, typer.Option(min=5, max=300, help="How long each step records.")] = 30,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Teach a running link what its empty room looks like."""
    from wavewarden.cli.requests import send_request
    from wavewarden_schemas.messages.motion import Calibrate
    from wavewarden_schemas.topics.motion import CALIBRATE

    if guided and reset:
        raise UsageError("choose --guided or --reset, not both")
    mqtt = _broker_of(link, config_file)
    request = Calibrate(
        link=link, action="reset" if reset else "guided" if guided else "empty", delay=delay, seconds=seconds
    )
    try:
        send_request(mqtt, CALIBRATE, request)
    except KeyboardInterrupt:
        send_request(mqtt, CALIBRATE, Calibrate(link=link, action="cancel"))
        raise


@commands.command(context_settings={"ignore_unknown_options": True})  # so that -2 is a number
def sensitivity(
    link: LinkName,
    level: Annotated[
        int, typer.Argument(min=-3, max=3, help="From -3 (only strong motion) to 3 (the faintest).")
    ],
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Set a running link's sensitivity."""
    from wavewarden.cli.requests import send_request
    from wavewarden_schemas.messages.motion import SetSensitivity
    from wavewarden_schemas.topics.motion import SET_SENSITIVITY

    send_request(_broker_of(link, config_file), SET_SENSITIVITY, SetSensitivity(link=link, sensitivity=level))


def _broker_of(link: str, config_file: Path) -> "Mqtt":
    from wavewarden.config.loader import load_config

    config = load_config(config_file)
    if link not in config.links:
        raise UsageError(f"no link is named {link}; {config_file} has {', '.join(config.links) or 'none'}")
    return config.mqtt


def _note(text: str) -> None:
    typer.echo(text, err=True)
