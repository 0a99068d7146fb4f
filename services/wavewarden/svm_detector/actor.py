"""svm-detector's wiring."""

import time

from wavewarden.detection.evidence import EvidencePublisher
from wavewarden.errors import WavewardenError
from wavewarden.home_assistant.publisher import DiscoveryPublisher
from wavewarden.runtime.actor import Actor
from wavewarden.storage.files import load
from wavewarden.svm_detector.calibration_requests import CalibrationManager
from wavewarden.svm_detector.entities import devices
from wavewarden.svm_detector.link import LinkDetector
from wavewarden.svm_detector.model import MotionModel, load_model
from wavewarden.svm_detector.stored import LinkCalibration, memory_file
from wavewarden.timing import Throttle
from wavewarden_schemas.config.links import Link
from wavewarden_schemas.messages.csi import LinkHealth
from wavewarden_schemas.messages.motion import Features, Motion, Score
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.csi import LINK_HEALTH
from wavewarden_schemas.topics.motion import FEATURES, MOTION, SCORE

_STOPPED = "svm-detector has stopped"


class SvmDetector(Actor):
    service = Service.SVM_DETECTOR

    _tuner: CalibrationManager | None = None

    def start(self) -> None:
        self._pacer = Throttle()
        self._witness = EvidencePublisher(self, "link")
        self._watches = {
            name: self._load(name, link) for name, link in self.assigned(self.config.links).items()
        }
        DiscoveryPublisher(self, devices(self.config))
        self._tuner = CalibrationManager(self, self._watches)
        for name in self._watches:
            self.subscribe(FEATURES, self._on_features, link=name)
            self.subscribe(LINK_HEALTH, self._on_health, link=name)
        self._check_silence()
        self.every(0.5, self._check_silence)

    def stop(self) -> None:
        if self._tuner:
            self._tuner.abort_all(_STOPPED)
            for watch in self._watches.values():
                watch.verdict, watch.health = watch.detector.unknown(_STOPPED), None
                self._report(watch, time.monotonic())

    def _load(self, name: str, link: Link) -> LinkDetector:
        """A file that cannot be used is trouble, but the link is still watched."""
        base, memory, faults = MotionModel(), LinkCalibration(), {}
        try:
            base = load_model(link.model)
        except WavewardenError as error:
            faults["model"] = f"{error}; {name} uses the built-in model"
        try:
            if (file := memory_file(self.config.data_dir, name)).exists():
                memory = load(file, LinkCalibration, "a calibration")
        except (WavewardenError, OSError) as error:
            faults["memory"] = f"{error}; {name} is uncalibrated until you calibrate or reset it"
        for part, fault in faults.items():
            self.health.set_problem(f"{name} {part}", fault)
        return LinkDetector(name, link, base, memory, faults)

    def _on_features(self, features: Features) -> None:
        if not (watch := self._watches.get(features.link)) or not self._tuner:
            raise ValueError("it names another link than its topic")
        now, model = time.monotonic(), watch.detector.model
        if not watch.see(features, now):
            self.health.count("late")
            return
        self._report(watch, now)
        motion, score, threshold, _ = watch.verdict
        judged = Score(link=watch.name, time=features.time, motion=motion, score=score, threshold=threshold)
        self.publish(SCORE, judged, link=watch.name)
        self._tuner.record(features, now)
        if watch.detector.model is not model:
            self._tuner.show(watch)

    def _on_health(self, health: LinkHealth) -> None:
        if watch := self._watches.get(health.link):
            watch.health = health

    def _check_silence(self) -> None:
        now = time.monotonic()
        for watch in self._watches.values():
            watch.check_silence(now)
            self._report(watch, now)

    def _report(self, watch: LinkDetector, now: float) -> None:
        name, problem = watch.name, watch.problem
        motion, score, threshold, _ = watch.verdict
        self._witness.report(
            name, motion, origins=watch.origins, score=score, zone=watch.link.zone, detail=watch.reason
        )
        if self._pacer.due(name, now, fingerprint=(motion, problem)):
            state = Motion(
                link=name, time=time.time(), motion=motion, score=score, threshold=threshold, problem=problem
            )
            self.publish(MOTION, state, link=name)
