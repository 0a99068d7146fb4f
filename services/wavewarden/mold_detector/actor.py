"""mold-detector's subscriptions and wiring."""

from wavewarden.detection.arming import ArmedState
from wavewarden.detection.evidence import EvidencePublisher
from wavewarden.detection.requests import DetectorRequests
from wavewarden.home_assistant.publisher import DiscoveryPublisher
from wavewarden.mold_detector.arming_watcher import ArmingWatcher
from wavewarden.mold_detector.entities import devices
from wavewarden.mold_detector.methods import mold_view
from wavewarden.mold_detector.store import open_store
from wavewarden.mold_detector.tag import LEFT_UNUSUALLY, TagDetector
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply
from wavewarden.runtime.state_publisher import StatePublisher
from wavewarden.timing import RECORDER_SECONDS, Throttle
from wavewarden_schemas.messages.service import SILENCE_SECONDS
from wavewarden_schemas.messages.tags import Learn, TagTuple
from wavewarden_schemas.names import Service, SourceId
from wavewarden_schemas.topics.tags import LEARN_TAG, TAG_MOLD, TAG_STATE, TAG_TUPLE

_ENROLMENT_SAVE_SECONDS = 600  # what a power cut can take; saving more often would wear out an SD card
_EAGER_MINUTES = 15  # at first each minute is saved and drawn, so that users see the mold grow

_RECEIVER_NOTICES = {
    "added": "the receiver is not in the mold, so it is left out; start learning to take it in",
    "moved": "the receiver seems to have been moved; start learning to relearn it",
}


class MoldDetector(Actor):
    """Feeds each tag's tuples to its `TagDetector`, saves what is learnt, and publishes the verdicts."""

    service = Service.MOLD_DETECTOR

    _detectors: dict[str, TagDetector] = {}

    def start(self) -> None:
        self._evidence = EvidencePublisher(self, "tag")
        self._armed = ArmedState(self, self._publish_all)
        self._states = StatePublisher(self, repeat_seconds=RECORDER_SECONDS)
        self._notices, self._saves = Throttle(86_400), Throttle(_ENROLMENT_SAVE_SECONDS)
        self._heard: dict[str, float] = {}
        self._stores = {name: open_store(self, name) for name in self.assigned(self.config.tags)}
        self._detectors = {name: self._load(name) for name in self._stores}
        if self.predecessor:
            self._take_over(self.predecessor)
        ArmingWatcher(self, self._on_armed)
        DiscoveryPublisher(self, devices(self.config))
        for name, detector in self._detectors.items():
            self.subscribe(TAG_TUPLE, self._on_tuple, tag=name)
            self._publish_mold(detector)
        DetectorRequests(self, self._armed, "tag_request_refused").serve_named(
            LEARN_TAG,
            self._on_request,
            field="tag",
            assigned=self._detectors,
            refused_when_armed=lambda request: request.action != "stop",
        )
        self._publish_all()
        self.every(1, self._check_silence)

    def stop(self) -> None:
        for detector in self._detectors.values():
            if not self.has_successor:  # what is retained must not go on saying that all is well
                detector.mark_silent()
                self._publish_state(detector)
            if detector.accumulating:
                self._save(detector)

    def _take_over(self, before: "MoldDetector") -> None:
        """Go on with each tag whose settings and model are as they were, so that its verdict stands."""
        self._notices = before._notices
        if self._armed.state is None and self.config.armed_topic == before.config.armed_topic:
            self._armed.state = before._armed.state
        for name in self._detectors.keys() & before._detectors.keys():
            old, problems = (
                before._detectors[name],
                (self._stores[name].problem, before._stores[name].problem),
            )
            same_file = old.origin == self._detectors[name].origin and not any(problems)
            if same_file and old.reconfigure(self.config.tags[name], self.config.zone_info):
                self._detectors[name] = old
                self._heard[name] = before._heard.get(name, -SILENCE_SECONDS)

    def _on_armed(self) -> None:
        for detector in self._detectors.values():
            detector.assume_still()

    def _load(self, name: str) -> TagDetector:
        detector = TagDetector(name, self.config.tags[name], self.config.zone_info, self._stores[name].value)
        if self._stores[name].problem:
            detector.stop()  # an enrolment would hide the fault for a week, and write over the file
        return detector

    def _on_tuple(self, sample: TagTuple) -> None:
        if not (detector := self._detectors.get(sample.tag)):
            raise ValueError("it names another tag than its topic")
        now = self._heard[sample.tag] = self.clock.now()
        enrolling, moved, learnt = bool(detector.enrolment), detector.moved, detector.model.seconds
        had_left = detector.left_unusually
        detector.update(sample, may_learn=self._armed.may_learn)
        if detector.left_unusually and not had_left:
            self.notice("tag_left_unusually", sample.tag, LEFT_UNUSUALLY)
        if enrolling and not detector.enrolment:
            self.notice("tag_learnt", sample.tag, "the enrolment is over; the tag is now judged")
        changed = (enrolling, moved) != (bool(detector.enrolment), detector.moved)
        minutes = min(detector.model.seconds // 60, _EAGER_MINUTES)
        if changed or (detector.model.seconds > learnt and self._saves.due(sample.tag, now, minutes)):
            self._save(detector)
        for receiver, change in detector.verdict.changes.items() if detector.verdict else ():
            if self._notices.due((receiver, change), now):
                self.notice(f"receiver_{change}", receiver, _RECEIVER_NOTICES[change])
        self._publish_state(detector)

    def _on_request(self, detector: TagDetector, request: Learn, reply: Reply) -> None:
        draft = detector.draft()
        outcome = getattr(draft, request.action)()
        self._stores[request.tag].save(draft.saved())  # a failure refuses the request, and changes nothing
        self._detectors[request.tag] = draft
        self.notice("tag_learning_changed", request.tag, outcome)
        self._publish_mold(draft)
        self._publish_state(draft)
        reply.done(outcome)

    def _check_silence(self) -> None:
        for name, detector in self._detectors.items():
            if self.clock.now() - self._heard.get(name, -SILENCE_SECONDS) > SILENCE_SECONDS:
                detector.mark_silent()
                self._publish_state(detector)

    def _save(self, detector: TagDetector) -> None:
        consequence = f"the learning of tag {detector.name} will not survive a restart"
        self._stores[detector.name].save_or_report(detector.saved(), consequence)
        self._publish_mold(detector)

    def _publish_all(self) -> None:
        for detector in self._detectors.values():
            self._publish_state(detector)

    def _publish_state(self, detector: TagDetector) -> None:
        state = detector.state(round(self.clock.wall(), 3), may_learn=self._armed.may_learn)
        name, origins = detector.name, [SourceId.of("tag", detector.name)]
        self._evidence.report(
            name, state.intruder, origins=origins, score=state.anomaly, zone=state.room, detail=state.reason
        )
        steady = state.present, state.room, state.intruder, state.reason, state.learning, state.progress == 0
        self._states.publish(TAG_STATE, state, fingerprint=steady, tag=name)

    def _publish_mold(self, detector: TagDetector) -> None:
        self.publish(TAG_MOLD, mold_view(detector.name, detector.model), tag=detector.name)
