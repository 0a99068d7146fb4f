"""`tag learn`: a model for each tag in some recordings."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import tzinfo
from pathlib import Path

from wavewarden.errors import DeclinedError, UsageError, describe_invalid
from wavewarden.mold_detector import methods
from wavewarden.mold_detector.default_model import DefaultModel
from wavewarden.mold_detector.store import read_models
from wavewarden.mold_detector.stored import ModelFile
from wavewarden.mold_detector.tracks import SHORTEST_ENROLMENT_SECONDS, Track
from wavewarden.rssi_collector.rssi_file import RssiFile
from wavewarden.storage.files import save
from wavewarden_schemas.config.tags import Paper, identity
from wavewarden_schemas.method import Method

Models = dict[str, methods.Model]
"""By the tag's identity."""


def read_recordings(
    files: Iterable[str], tz: tzinfo | None, tags: Collection[str] | None, on_note: Callable[[str], object]
) -> Iterator[RssiFile]:
    """Read one file at a time, keeping only `tags` if any are given. `on_note` is told what is left out."""
    for file in files:
        recording = RssiFile(Path(file), tz, set(map(identity, tags)) if tags else None)
        for note in recording.notes:
            on_note(note)
        yield recording


def parse_parameters(settings: Iterable[str]) -> Paper:
    pairs = (setting.partition("=") for setting in settings)
    try:
        return Paper.model_validate({name.strip().lower(): value for name, _, value in pairs})
    except ValueError as error:
        raise UsageError(f"--set: {describe_invalid(error)}") from None


def tracks(recording: RssiFile, tag: str, enrolled: Iterable[str] = ()) -> Iterator[Track]:
    """A tag's tracks. An `enrolled` receiver that the file lacks counts as not hearing, not as offline."""
    receivers = sorted({*enrolled, *recording.receivers})
    for start, levels in recording.tuples(tag):
        yield Track(start, receivers, Track(start, recording.receivers, levels).among(receivers))


def load_models(path: Path, tz: tzinfo | None) -> Models:
    return {identity(tag): methods.restore(model, tz) for tag, model in read_models(path).tags.items()}


def save_models(path: Path, models: Mapping[str, methods.Model]) -> None:
    stored = {tag: model.stored() for tag, model in models.items()}
    save(path, ModelFile(format="wavewarden-tag-model", version=1, tags=stored))


def learn(
    recordings: Iterable[RssiFile], base: Models, method: Method, parameters: Paper, tz: tzinfo | None
) -> tuple[Models, list[str]]:
    """The models, grown from `base`, and why any tag has none."""
    if method == Method.PAPER and any(isinstance(model, DefaultModel) for model in base.values()):
        raise UsageError("the base model has the default method, and cannot go on by the paper's")
    models = dict(base)
    for recording in recordings:
        for tag in recording.names:
            model = models.setdefault(tag, methods.blank(method, parameters, tz))
            model.admit(sorted(recording.receivers))
            for track in tracks(recording, tag, model.receivers):
                model.learn(track)
    faults = {tag: fault for tag, model in models.items() if (fault := _fault(tag, model))}
    if len(faults) == len(models):
        raise DeclinedError("; ".join(list(faults.values())[:5]) or "the files name none of the chosen tags")
    return {tag: model for tag, model in models.items() if tag not in faults}, list(faults.values())


def summary(tag: str, model: methods.Model) -> str:
    return f"{tag}: learnt {model.seconds / 60:,.0f} minutes at receivers {', '.join(model.receivers)}"


def _fault(tag: str, model: methods.Model) -> str | None:
    if model.seconds < SHORTEST_ENROLMENT_SECONDS:
        return f"{tag} is heard for {model.seconds} s, and learning needs three minutes"
    if not model.usable:
        return f"no reading of {tag} recurs often enough to make a mold; record for longer"
    return None
