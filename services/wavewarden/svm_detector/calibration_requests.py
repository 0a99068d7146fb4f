"""Serving requests to calibrate a link or set its sensitivity, and keeping the results."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from wavewarden.detection.requests import DetectorRequests
from wavewarden.detection.training import TrainingJob, in_subprocess
from wavewarden.errors import WavewardenError
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply
from wavewarden.storage.files import load
from wavewarden.storage.json_store import JsonStore
from wavewarden.svm_detector.calibration import CalibrationResult, calibrate, train_guided
from wavewarden.svm_detector.calibration_session import CalibrationSession
from wavewarden.svm_detector.link import LinkDetector
from wavewarden.svm_detector.model import MotionModel, load_model
from wavewarden.svm_detector.stored import LinkCalibration
from wavewarden_schemas.messages.motion import Calibrate, SetSensitivity, Tuning
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import SourceId
from wavewarden_schemas.topics.motion import CALIBRATE, SET_SENSITIVITY, TUNING

TRAINING_DEADLINE_SECONDS = 180  # a guard against a stuck process; training takes a few seconds
FLOOR_SAVE_SECONDS = 120  # the most learning that a power cut can undo


class CalibrationManager:
    """Loads one link's calibration, runs the requests that change it, and publishes their progress."""

    def __init__(self, actor: Actor, name: str, training_lock: asyncio.Lock) -> None:
        self._actor, self._training_lock, self._detail = actor, training_lock, "idle"
        settings, source = actor.config.links[name], SourceId.of("link", name)
        try:
            model, self._model_problem = load_model(settings.model), None
        except WavewardenError as error:  # trouble, but the link is still watched
            model, fix = MotionModel(), f"{name} uses the built-in model"
            self._model_problem = Problem(subject=source, code="model_unreadable", cause=str(error), fix=fix)
        actor.health.set_problem(f"{name} model", self._model_problem)
        path = actor.config.data_dir / "motion" / f"{name}.json"
        read = partial(load, kind=LinkCalibration, what="a calibration")
        fix = f"{name} is uncalibrated until you calibrate or reset it"
        self._store = JsonStore(actor.health, path, read, default=LinkCalibration(), subject=source, fix=fix)
        self.link = LinkDetector(name, settings, model, self._store.value)
        self.session: CalibrationSession | None = None
        actor.every(1, self._advance)
        actor.every(FLOOR_SAVE_SECONDS, self.save_floor)
        self.publish_tuning()

    @property
    def file_problem(self) -> Problem | None:
        """Why the configured model or the stored calibration is not in use."""
        return self._model_problem or self._store.problem

    def on_calibrate(self, request: Calibrate, reply: Reply) -> None:
        if request.action == "cancel":
            self.abort("cancelled")
            reply.done("no calibration is running now")
        elif self.session:
            raise WavewardenError("a calibration is running", "wait for it or cancel it")
        elif request.action == "reset":
            self._adopt(LinkCalibration(), afresh=True)
            self._succeed(reply, "calibration_reset", "calibration and sensitivity were reset")
        else:
            self.session = CalibrationSession(request, self._actor.clock.now())
            self._reply = replace(reply, on_refusal=None)  # from here on, `abort` announces a failure
            lock = self._training_lock if request.action == "guided" else None
            self._training = TrainingJob[CalibrationResult](
                self._actor, deadline_seconds=TRAINING_DEADLINE_SECONDS, lock=lock
            )
            self._advance()

    def on_sensitivity(self, request: SetSensitivity, reply: Reply) -> None:
        self._adopt(self._store.value.with_sensitivity(request.sensitivity, self.link.settings.sensitivity))
        self._succeed(reply, "sensitivity_changed", f"sensitivity was set to {request.sensitivity}")

    def abort(self, reason: str) -> None:
        """End the running calibration as failed, if there is one."""
        if self.session:
            self.session = None
            self._training.cancel()
            self._actor.notice("calibration_failed", self.link.name, reason)
            self.publish_tuning(f"failed: {reason}")
            self._reply.refused(reason)

    def save_floor(self) -> None:
        """Keep what the link has learnt by itself. An unreadable file is left for its owner to see."""
        unreadable = self._store.problem and self._store.problem.code == "file_unreadable"
        if not unreadable and (calibration := self.link.with_learnt_floor()):
            self._store.save_or_report(calibration, f"{self.link.name} will learn its quiet floor anew")
            self.link.apply(self._store.value)

    def publish_tuning(self, detail: str | None = None) -> None:
        self._detail = detail or self._detail
        tuning = Tuning(
            link=self.link.name,
            sensitivity=self.link.detector.sensitivity,
            model=self.link.detector.model.kind,
            calibrating=self.session is not None,
            progress=round(100 * self.session.progress(self._actor.clock.now())) if self.session else 0,
            detail=self._detail,
        )
        self._actor.publish(TUNING, tuning, link=self.link.name)

    def _advance(self) -> None:
        if not (session := self.session):
            return
        instruction = session.instruction(now := self._actor.clock.now())
        self._reply.working(instruction or "learning", session.progress(now))
        self.publish_tuning(instruction or "learning")
        if not instruction and not self._training.running:
            self._training.start(partial(self._train, session), self._on_trained, self._on_error)

    async def _train(self, session: CalibrationSession) -> CalibrationResult:
        model, (quiet, *walks) = self.link.detector.model, session.runs()
        self._transmitter = quiet[0].transmitter or ""
        return await in_subprocess(train_guided, model, quiet, walks) if walks else calibrate(model, [quiet])

    def _on_trained(self, result: CalibrationResult) -> None:
        old = self._store.value
        self._adopt(old.with_model(self._transmitter, result.model) if result.model else old)
        self.session = None
        self._succeed(self._reply, "calibrated", result.detail)

    def _on_error(self, error: WavewardenError) -> None:
        self.abort(f"{error}{self.link.reception}")

    def _adopt(self, calibration: LinkCalibration, *, afresh: bool = False) -> None:
        self._store.save(calibration)
        self.link.apply(calibration, afresh=afresh)

    def _succeed(self, reply: Reply, event_type: str, detail: str) -> None:
        self._actor.notice(event_type, self.link.name, detail)
        self.publish_tuning(detail)
        reply.done(detail)


def serve_calibration(requests: DetectorRequests, managers: Mapping[str, CalibrationManager]) -> None:
    """Pass each request to its link's manager. Only cancelling is allowed while armed."""
    serve = partial(
        requests.serve_named,
        field="link",
        assigned=managers,
        on_refusal=lambda manager, reason: manager.publish_tuning(f"refused: {reason}"),
    )
    serve(CALIBRATE, CalibrationManager.on_calibrate, refused_when_armed=lambda it: it.action != "cancel")
    serve(SET_SENSITIVITY, CalibrationManager.on_sensitivity, refused_when_armed=True)
