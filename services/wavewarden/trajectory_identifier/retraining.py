"""Keeping the live model up to date from the history, in the background."""

import asyncio
from collections.abc import Callable, Collection
from typing import Literal, NamedTuple

from wavewarden.detection.arming import ArmedState
from wavewarden.detection.training import in_subprocess
from wavewarden.errors import DeclinedError, WavewardenError
from wavewarden.runtime.actor import Actor
from wavewarden.storage.files import StoredModel, load, save
from wavewarden.trajectory_identifier.habits import MIN_DAYS
from wavewarden.trajectory_identifier.history import WalkHistory
from wavewarden.trajectory_identifier.learning import Learner
from wavewarden.trajectory_identifier.model import WalkModel, load_model
from wavewarden.trajectory_identifier.sensor_map import SensorMap
from wavewarden.trajectory_identifier.walks import WalkRecording
from wavewarden_schemas.config.walks import Walks

_RETRAIN_SECONDS = 6 * 3600


class RetrainResult(NamedTuple):
    changed: bool
    model: WalkModel | None
    detail: str


def retrain(
    history: WalkHistory, learner: Learner, old: WalkModel | None, sensors: Collection[str], *, asked: bool
) -> RetrainResult:
    """`asked` says that a user has changed the history, which the old model then no longer stands for."""
    lived, drawn = history.read()
    lived = [event for event in lived if event.sensor in sensors]
    outdated = not old or (
        old.from_history and (asked or old.method != learner.method or old.days < MIN_DAYS)
    )
    try:
        new = learner.learn([WalkRecording(lived), *drawn]) if outdated or asked else None
        if old and not outdated and not (new and new.events >= old.events):
            new = learner.challenge(old, lived, drawn)
    except DeclinedError as error:
        return RetrainResult(
            bool(old and old.from_history and asked), None, f"there is nothing to learn yet: {error}"
        )
    if new is None:
        return RetrainResult(
            False, None, "kept the model in use, since no new one has done better on later days"
        )
    if not old and not asked and new.days < MIN_DAYS:
        return RetrainResult(False, None, f"{new.days} of {MIN_DAYS} days are collected")
    return RetrainResult(True, new.model_copy(update={"from_history": True}), new.summary)


class LearningSettings(StoredModel):
    """What users have asked for, which must outlast a restart."""

    format: Literal["wavewarden-walk-switches"] = "wavewarden-walk-switches"
    version: Literal[1] = 1
    guest_mode: bool = False
    relearn: bool = False


class Trainer:
    """Owns the files of the service. Build it in `start`, and then call `refresh`."""

    def __init__(
        self,
        actor: Actor,
        walks: Walks,
        layout: SensorMap,
        arming: ArmedState,
        on_change: Callable[[], object],
    ) -> None:
        self._actor, self._walks, self._layout, self._arming = actor, walks, layout, arming
        self._on_change = on_change
        folder = actor.config.data_dir / "walks"
        self.history = WalkHistory(folder)
        self._model_file, self._switches_file = folder / "model.json", folder / "switches.json"
        self.model: WalkModel | None = None
        self.switches = LearningSettings()
        self._training: asyncio.Future[RetrainResult] | None = None
        self._due = (folder / "history.sqlite").exists()
        self._load()
        actor.every(_RETRAIN_SECONDS, self._fall_due)

    @property
    def training(self) -> bool:
        return self._training is not None

    def switch(self, **changes: bool) -> None:
        switches = self.switches.model_copy(update=changes)
        save(self._switches_file, switches)
        self.switches = switches
        self._actor.health.set_problem("switches", None)

    def relearn(self) -> None:
        """A user has changed the history."""
        self.switch(relearn=True)
        self._abort()
        self.refresh()

    def forget(self, person: str) -> None:
        self.history.forget(person)
        if self.model:
            self._adopt(self.model.without(person))
        self.relearn()

    def refresh(self) -> None:
        """Start training if it is due. An armed system keeps the model that it was armed with."""
        if self._arming.armed and self.model:
            self._abort()
        elif not self._training and (self._due or self.switches.relearn):
            learner = Learner(self._walks.method, self._actor.config.zone_info, self._layout.places)
            sensors, asked = set(self._layout.zones), self.switches.relearn
            work = in_subprocess(retrain, self.history, learner, self.model, sensors, asked=asked)
            self._training = self._actor.offload(work, self._trained)
        self._on_change()

    def _load(self) -> None:
        try:
            if self._switches_file.exists():
                self.switches = load(self._switches_file, LearningSettings, "a file of switches")
        except WavewardenError as error:
            self._actor.health.set_problem("switches", f"{error}; guest mode is off until it is set again")
        try:
            if self._model_file.exists():
                model = load_model(self._model_file)
                names = [self._layout.resolve(name) or name for name in model.sensors]
                if self._layout.zones.keys().isdisjoint(names):
                    raise WavewardenError(
                        f"{self._model_file} knows none of the configured sensors and links"
                    )
                self.model = model.model_copy(update={"sensors": names})
        except WavewardenError as error:
            self._actor.health.set_problem("model", f"{error}; walks are being learnt afresh")

    def _fall_due(self) -> None:
        self._due = True
        self.refresh()

    def _abort(self) -> None:
        if self._training:
            self._training.cancel()
            self._training = None

    def _trained(self, training: asyncio.Future[RetrainResult]) -> None:
        if training is not self._training:  # aborted after it had finished
            return
        self._training, self._due = None, False
        try:
            outcome = training.result()
            if outcome.changed:
                self._adopt(outcome.model)
            if outcome.changed or self.switches.relearn:
                self._actor.notice("walks_learnt", "walker", outcome.detail)
                self.switch(relearn=False)
            self._actor.health.set_problem("training", None)
        except WavewardenError as error:
            self._actor.health.set_problem("training", f"learning walks failed: {error}")
        self._on_change()

    def _adopt(self, model: WalkModel | None) -> None:
        if model:
            save(self._model_file, model)
        else:
            self._model_file.unlink(missing_ok=True)
        self.model = model
        self._actor.health.set_problem("model", None)
