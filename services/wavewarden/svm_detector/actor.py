"""svm-detector: features in; scores, motion and evidence out."""

import asyncio

from wavewarden.detection.arming import ArmedState
from wavewarden.detection.evidence import EvidencePublisher
from wavewarden.detection.requests import DetectorRequests
from wavewarden.home_assistant.publisher import DiscoveryPublisher
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.state_publisher import StatePublisher
from wavewarden.svm_detector.calibration_requests import CalibrationManager, serve_calibration
from wavewarden.svm_detector.detector import link_problem
from wavewarden.svm_detector.entities import devices
from wavewarden.svm_detector.link import FILLING_SECONDS, LinkDetector
from wavewarden.timing import RECORDER_SECONDS
from wavewarden_schemas.messages.csi import LinkHealth
from wavewarden_schemas.messages.motion import Features, Motion, Score
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.csi import LINK_HEALTH
from wavewarden_schemas.topics.motion import FEATURES, MOTION, SCORE

_STOPPED = "svm-detector has stopped"


class SvmDetector(Actor):
    """The service that judges each link's windows for motion, and calibrates links on request."""

    service = Service.SVM_DETECTOR

    _managers: dict[str, CalibrationManager] = {}

    def start(self) -> None:
        self._states = StatePublisher(self, repeat_seconds=RECORDER_SECONDS)
        self._evidence = EvidencePublisher(self, "link")
        self._armed_state = ArmedState(self, self._on_panel)
        DiscoveryPublisher(self, devices(self.config))
        training_lock, names = asyncio.Lock(), self.assigned(self.config.links)
        self._managers = {name: CalibrationManager(self, name, training_lock) for name in names}
        serve_calibration(DetectorRequests(self, self._armed_state, "link_request_refused"), self._managers)
        for name in names:
            self.subscribe(FEATURES, self._on_features, link=name)
            self.subscribe(LINK_HEALTH, self._on_health, link=name)
        # After a reload each link's retained state stands until its first window has filled.
        self._settling = set(names) if self.reloaded else set()
        self.after(FILLING_SECONDS, self._settling.clear)
        self._check_silence()
        self.every(0.5, self._check_silence)

    def stop(self) -> None:
        self._settling = set()
        for manager in self._managers.values():
            manager.abort(_STOPPED)
            manager.save_floor()
            stopped = link_problem(manager.link.name, "stopped", _STOPPED)
            manager.link.verdict, manager.link.health = manager.link.detector.unknown(stopped), None
            self._report(manager.link)

    def _on_panel(self) -> None:
        if refusal := self._armed_state.refusal:
            for manager in self._managers.values():
                manager.abort(refusal)

    def _on_features(self, features: Features) -> None:
        if not (manager := self._managers.get(features.link)):
            raise ValueError("it names another link than its topic")
        link, model, now = manager.link, manager.link.detector.model, self.clock.now()
        if not link.update(features, now):
            self.health.count("late")
            return
        self._report(link)
        motion, score, threshold, *_ = link.verdict
        judged = Score(link=link.name, time=features.time, motion=motion, score=score, threshold=threshold)
        self.publish(SCORE, judged, link=link.name)
        if manager.session:
            manager.session.add(features, now)
        if link.detector.model is not model:
            manager.publish_tuning()

    def _on_health(self, health: LinkHealth) -> None:
        if manager := self._managers.get(health.link):
            manager.link.health = health

    def _check_silence(self) -> None:
        for manager in self._managers.values():
            manager.link.check_silence(self.clock.now())
            self._report(manager.link)

    def _report(self, link: LinkDetector) -> None:
        motion, score, threshold, *_ = link.verdict
        if motion is None and link.name in self._settling:
            return
        self._settling.discard(link.name)
        problem = link.problem or self._managers[link.name].file_problem
        self._evidence.report(link.name, **link.reading())
        state = Motion(
            link=link.name,
            time=self.clock.wall(),
            motion=motion,
            score=score,
            threshold=threshold,
            problem=problem.text if problem else None,
            problem_detail=problem,
        )
        self._states.publish(MOTION, state, fingerprint=(motion, problem), link=link.name)
