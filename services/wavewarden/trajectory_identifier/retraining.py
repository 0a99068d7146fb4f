"""Keeping the live model up to date from the history, in the background."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from wavewarden.detection.arming import ArmedState
from wavewarden.detection.training import TrainingJob, in_subprocess
from wavewarden.errors import DeclinedError, WavewardenError
from wavewarden.runtime.actor import Actor
from wavewarden.storage.files import StoredModel, load
from wavewarden.storage.json_store import JsonStore
from wavewarden.trajectory_identifier.habits import MIN_DAYS
from wavewarden.trajectory_identifier.history import WalkHistory
from wavewarden.trajectory_identifier.learning import Learner
from wavewarden.trajectory_identifier.model import WalkModel, load_model
from wavewarden.trajectory_identifier.sensor_map import SensorMap
from wavewarden.trajectory_identifier.walks import WalkRecording
from wavewarden_schemas.config.walks import Walks
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import WALKER

_RETRAIN_SECONDS = 6 * 3600  # by judgement: habits change slowly, and each try starts a process


class RetrainResult(NamedTuple):
    """Whether the model is to be replaced, by what (None removes it), and why in plain words."""

    changed: bool
    model: WalkModel | None
    detail: str


def retrain(
    history: WalkHistory, learner: Learner, old: WalkModel | None, sensors: Collection[str], *, asked: bool
) -> RetrainResult:
    """Learn from the history. `asked` says that a user has changed it, which outdates the old model."""
    lived, drawn = history.read()
    lived = [event for event in lived if event.sensor in sensors]
    relearnable = bool(old and old.from_history)
    outdated = not old or (relearnable and (asked or old.method != learner.method or old.days < MIN_DAYS))
    try:
        new = learner.learn([WalkRecording(lived), *drawn]) if outdated or asked else None
        if old and not outdated and not (new and new.events >= old.events):
            new = learner.challenge(old, lived, drawn)
    except DeclinedError as error:
        return RetrainResult(relearnable and asked, None, f"there is nothing to learn yet: {error}")
    if new is None:
        detail = "kept the model in use, since no new one has done better on later days"
        return RetrainResult(False, None, detail)
    if not old and not asked and new.days < MIN_DAYS:
        return RetrainResult(False, None, f"{new.days} of {MIN_DAYS} days are collected")
    return RetrainResult(True, new.model_copy(update={"from_history": True}), new.summary)


class LearningSettings(StoredModel):
    """What users have asked for, which must outlast a restart."""

    format: Literal["wavewarden-walk-switches"] = "wavewarden-walk-switches"
    version: Literal[1] = 1
    guest_mode: bool = False
    relearn: bool = False


class WalkTrainer:
    """Owns the history, the model and the learning settings, and retrains when `refresh` finds it due."""

    def __init__(
        self, actor: Actor, sensor_map: SensorMap, arming: ArmedState, on_change: Callable[[], object]
    ) -> None:
        self._actor, self._sensor_map, self._arming, self._on_change = actor, sensor_map, arming, on_change
        folder, walks = actor.config.data_dir / "walks", actor.config.walks or Walks()
        self._learner = Learner(walks.method, actor.config.zone_info, sensor_map.places)
        self.history = WalkHistory(folder)
        self.trim_history = partial(self.history.trim, walks.history_days)
        self._settings = JsonStore(
            actor.health,
            folder / "switches.json",
            lambda path: load(path, LearningSettings, "a file of learning settings"),
            default=LearningSettings(),
            subject=WALKER,
            fix="guest mode is off until it is set again",
        )
        fix = "walks are being learnt afresh"
        self._model = JsonStore[WalkModel | None](
            actor.health, folder / "model.json", self._read_model, default=None, subject=WALKER, fix=fix
        )
        self.job = TrainingJob[RetrainResult](actor)
        self._due = self.history.exists
        actor.every(_RETRAIN_SECONDS, lambda: self.refresh(due=True))

    @property
    def model(self) -> WalkModel | None:
        return self._model.value

    @property
    def settings(self) -> LearningSettings:
        return self._settings.value

    def take_over(self, before: "WalkTrainer") -> None:
        """A change of settings is a reason to train only if it changes the method."""
        if self._learner.method == before._learner.method:
            self._due = before._due

    def save_settings(self, **changes: bool) -> None:
        self._settings.save(self.settings.model_copy(update=changes))

    def relearn(self) -> None:
        """Train anew, because a user has changed the history."""
        self.save_settings(relearn=True)
        self.job.cancel()
        self.refresh()

    def forget(self, person: str) -> None:
        """Remove a person. Their walks go last, since nothing can bring them back after a refusal."""
        self.save_settings(relearn=True)
        self.job.cancel()
        if self.model:
            self._model.save(self.model.without(person))
        self.history.forget(person)
        self.refresh()

    def refresh(self, *, due: bool = False) -> None:
        """Start training if it is due. An armed system keeps the model that it was armed with."""
        self._due |= due
        if self._arming.armed and self.model:
            self.job.cancel()
        elif not self.job.running and (self._due or self.settings.relearn):
            inputs = self.history, self._learner, self.model, set(self._sensor_map.zones)
            train = partial(retrain, *inputs, asked=self.settings.relearn)
            self.job.start(lambda: in_subprocess(train), self._on_result, self._on_finished)
        self._on_change()

    def _read_model(self, path: Path) -> WalkModel:
        model = load_model(path)
        names = [self._sensor_map.resolve(name) or name for name in model.sensors]
        if self._sensor_map.zones.keys().isdisjoint(names):
            raise WavewardenError(f"{path} knows none of the configured sensors and links")
        return model.model_copy(update={"sensors": names})

    def _on_result(self, result: RetrainResult) -> None:
        if result.changed:
            self._model.save(result.model)
        if result.changed or self.settings.relearn:
            self._actor.notice("walks_learnt", WALKER.name, result.detail)
            self.save_settings(relearn=False)
        self._on_finished(None)

    def _on_finished(self, error: WavewardenError | None) -> None:
        self._due = False
        cause = f"learning walks failed: {error}"[:2000]
        problem = Problem(subject=WALKER, code="training_failed", cause=cause) if error else None
        self._actor.health.set_problem("training", problem)
        self._on_change()
