"""Serving requests to calibrate a link or set its sensitivity, none of which may weaken an armed system."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from wavewarden.detection.arming import ArmedState
from wavewarden.detection.training import in_subprocess
from wavewarden.errors import DeclinedError, WavewardenError
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply, serve
from wavewarden.storage.files import save
from wavewarden.svm_detector.calibration import CalibrationResult, calibrate, train_guided
from wavewarden.svm_detector.calibration_session import CalibrationSession
from wavewarden.svm_detector.link import LinkDetector
from wavewarden.svm_detector.stored import LinkCalibration, Override, memory_file
from wavewarden_schemas.messages.motion import Calibrate, Features, SetSensitivity, Tuning
from wavewarden_schemas.topics.motion import CALIBRATE, SET_SENSITIVITY, TUNING

TRAINING_DEADLINE_SECONDS = 180


@dataclass
class _Job:
    session: CalibrationSession
    reply: Reply
    learning: asyncio.Future[CalibrationResult] | None = None


class CalibrationManager:
    """Build it in `start`."""

    def __init__(self, actor: Actor, watches: Mapping[str, LinkDetector]) -> None:
        self._actor, self._watches = actor, watches
        self._jobs: dict[str, _Job] = {}
        self._details = dict.fromkeys(watches, "idle")
        self._one_training = asyncio.Lock()  # each takes a process with scikit-learn in it
        self._arming = ArmedState(actor, self._on_panel)
        serve(actor, CALIBRATE, partial(self._serve, self._on_calibrate))
        serve(actor, SET_SENSITIVITY, partial(self._serve, self._on_sensitivity))
        actor.every(1, self._advance)
        for watch in watches.values():
            self.show(watch)

    def record(self, features: Features, now: float) -> None:
        if job := self._jobs.get(features.link):
            job.session.add(features, now)

    def abort_all(self, reason: str) -> None:
        for link in list(self._jobs):
            self._fail(self._watches[link], reason)

    def show(self, watch: LinkDetector, detail: str | None = None) -> None:
        self._details[watch.name] = detail or self._details[watch.name]
        job = self._jobs.get(watch.name)
        tuning = Tuning(
            link=watch.name,
            sensitivity=watch.detector.sensitivity,
            model=watch.detector.model.kind,
            calibrating=job is not None,
            progress=round(100 * job.session.progress(time.monotonic())) if job else 0,
            detail=self._details[watch.name],
        )
        self._actor.publish(TUNING, tuning, link=watch.name)

    def _serve(
        self, handler: Callable[..., object], request: Calibrate | SetSensitivity, reply: Reply
    ) -> None:
        if request.link not in self._actor.config.links:
            raise WavewardenError(f"no link is named {request.link}")
        if watch := self._watches.get(request.link):  # or else it is another instance's
            try:
                handler(watch, request, reply)
            except WavewardenError as error:
                self.show(watch, f"refused: {error}")  # Home Assistant does not show responses
                raise

    def _on_calibrate(self, watch: LinkDetector, request: Calibrate, reply: Reply) -> None:
        if request.action == "cancel":
            if watch.name in self._jobs:
                self._fail(watch, "cancelled")
            reply.done("no calibration is running now")
            return
        self._require_disarmed()
        if watch.name in self._jobs:
            raise WavewardenError("a calibration is running; wait for it or cancel it")
        if request.action == "reset":
            self._keep(watch, LinkCalibration())
            self._succeed(watch, reply, "calibration_reset", "calibration and sensitivity were reset")
        else:
            self._jobs[watch.name] = _Job(CalibrationSession(request, time.monotonic()), reply)
            self._advance()

    def _on_sensitivity(self, watch: LinkDetector, request: SetSensitivity, reply: Reply) -> None:
        self._require_disarmed()
        override = Override(sensitivity=request.sensitivity, configured=watch.link.sensitivity)
        self._keep(watch, LinkCalibration(override=override, models=watch.memory.models))
        self._succeed(watch, reply, "sensitivity_changed", f"sensitivity was set to {request.sensitivity}")

    def _require_disarmed(self) -> None:
        if refusal := self._arming.refusal:
            raise WavewardenError(refusal)

    def _on_panel(self) -> None:
        if refusal := self._arming.refusal:
            self.abort_all(refusal)

    def _advance(self) -> None:
        now = time.monotonic()
        for link, job in self._jobs.items():
            watch, instruction = self._watches[link], job.session.instruction(now)
            job.reply.working(instruction or "learning", job.session.progress(now))
            self.show(watch, instruction or "learning")
            if not instruction and not job.learning:
                job.learning = self._actor.offload(
                    self._learn(watch, job.session), partial(self._learnt, watch, job)
                )

    async def _learn(self, watch: LinkDetector, session: CalibrationSession) -> CalibrationResult:
        quiet, *walks = session.runs()
        if not walks:
            return calibrate(watch.detector.model, [quiet])
        try:
            async with self._one_training, asyncio.timeout(TRAINING_DEADLINE_SECONDS):
                return await in_subprocess(train_guided, watch.detector.model, quiet, walks)
        except TimeoutError:
            raise DeclinedError(f"training took over {TRAINING_DEADLINE_SECONDS} s") from None

    def _learnt(self, watch: LinkDetector, job: _Job, learning: asyncio.Future[CalibrationResult]) -> None:
        if self._jobs.get(watch.name) is not job:  # aborted while the outcome waited in the inbox
            learning.exception()
            return
        try:
            model, detail = learning.result()
            transmitter = job.session.runs()[0][0].transmitter or ""
            self._keep(watch, watch.memory.with_model(transmitter, model) if model else watch.memory)
        except WavewardenError as error:
            self._fail(watch, f"{error}{_link_condition(watch)}")
        else:
            del self._jobs[watch.name]
            self._succeed(watch, job.reply, "calibrated", detail)

    def _keep(self, watch: LinkDetector, memory: LinkCalibration) -> None:
        """Saved first, so that what is in force is never lost at the next restart."""
        save(memory_file(self._actor.config.data_dir, watch.name), memory)
        watch.remember(memory)
        if watch.faults.pop("memory", None):
            self._actor.health.set_problem(f"{watch.name} memory", None)

    def _succeed(self, watch: LinkDetector, reply: Reply, event_type: str, detail: str) -> None:
        self._actor.notice(event_type, watch.name, detail)
        self.show(watch, detail)
        reply.done(detail)

    def _fail(self, watch: LinkDetector, reason: str) -> None:
        job = self._jobs.pop(watch.name)
        if job.learning:
            job.learning.cancel()
        self._actor.notice("calibration_failed", watch.name, reason)
        self.show(watch, f"failed: {reason}")
        job.reply.refused(reason)


def _link_condition(watch: LinkDetector) -> str:
    """What the collector knows of a link that gives no verdict."""
    if not watch.reason or not (health := watch.health):
        return ""
    dropped = [f"{count} dropped ({cause})" for cause, count in health.rejected.items() if count]
    counts = ", ".join((f"{health.rate:.0f} packets a second", *dropped[:5]))
    return f"; the link has {counts}; {watch.reason}"[:1000]
