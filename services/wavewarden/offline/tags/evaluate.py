"""`tag evaluate`: error rates on recordings of the owner and of others."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from wavewarden.errors import UsageError, WavewardenError
from wavewarden.mold_detector import methods
from wavewarden.mold_detector.tracks import Floats
from wavewarden.offline.tags.detect import verdicts
from wavewarden.offline.tags.learn import Models, tracks
from wavewarden.rssi_collector.rssi_file import RssiFile
from wavewarden_schemas.config.tags import identity


@dataclass
class TagResult:
    """What a model makes of some recordings of its tag. Moments without a verdict are left out."""

    anomalies: list[float] = field(default_factory=list)
    flagged: int = 0
    transitions: Floats = field(default_factory=lambda: np.zeros((1, 1)))
    samples: list[Floats] = field(default_factory=list)
    """Some of the tuples, in the model's order of receivers."""

    @property
    def flagged_percent(self) -> float:
        return 100 * self.flagged / len(self.anomalies)


def choose_tag(models: Models, tag: str | None) -> str:
    chosen = identity(tag) if tag else next(iter(models))
    if chosen not in models or (not tag and len(models) > 1):
        raise UsageError(f"choose a --tag from {', '.join(models)}")
    return chosen


def observe(recordings: Iterable[RssiFile], tag: str, model: methods.Model) -> TagResult:
    outcome = TagResult()
    for recording in recordings:
        if tag not in recording.names:
            raise WavewardenError(f"{recording.path} has no readings of {tag}")
        for verdict in verdicts(recording, tag, {tag: model}):
            if verdict.anomaly is not None:
                outcome.anomalies.append(verdict.anomaly)
                outcome.flagged += bool(verdict.intruder)
        observed = model.transitions_of(tracks(recording, tag, model.receivers))
        outcome.transitions = outcome.transitions + observed
        outcome.samples += [track.among(model.receivers)[::5].copy() for track in tracks(recording, tag)]
    if not outcome.anomalies:
        raise WavewardenError(f"{tag} is never heard for long enough by the model's receivers to be judged")
    return outcome


def equal_error(owner: TagResult, other: TagResult) -> float:
    """The least that the larger of the two error rates can be, over all thresholds, in percent."""
    own, foreign = np.sort(owner.anomalies), np.sort(other.anomalies)
    cuts = np.concatenate([own, foreign, [np.inf]])
    false, missed = 1 - np.searchsorted(own, cuts) / len(own), np.searchsorted(foreign, cuts) / len(foreign)
    return 100 * float(np.maximum(false, missed).min())


def figures(owner: TagResult, other: TagResult) -> dict[str, float]:
    return {
        "equal_error": round(equal_error(owner, other), 2),
        "owner_flagged": round(owner.flagged_percent, 2),
        "others_caught": round(other.flagged_percent, 2),
    }
