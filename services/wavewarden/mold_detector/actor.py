"""mold-detector's subscriptions and wiring."""

import time

from wavewarden.detection.arming import ArmedState
from wavewarden.detection.evidence import EvidencePublisher
from wavewarden.errors import WavewardenError
from wavewarden.home_assistant.publisher import DiscoveryPublisher
from wavewarden.mold_detector import methods, store
from wavewarden.mold_detector.entities import devices
from wavewarden.mold_detector.tag import TagDetector
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply, serve
from wavewarden.storage import files
from wavewarden.timing import Throttle
from wavewarden_schemas.messages.service import SILENCE_SECONDS
from wavewarden_schemas.messages.tags import Learn, TagTuple
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.tags import LEARN_TAG, TAG_MOLD, TAG_STATE, TAG_TUPLE

_SAVE_SECONDS = 600
"""What a power cut can take from an enrolment. Saving more often would wear out an SD card."""

_EAGER_MINUTES = 15  # at first, each minute is saved and drawn

_CHANGES = {
    "added": "the receiver is not in the mold, so it is left out; start learning to take it in",
    "moved": "the receiver seems to have been moved; start learning to relearn it",
    "lost": "the receiver no longer hears a tag where it used to; check that it works",
}


class MoldDetector(Actor):
    service = Service.MOLD_DETECTOR

    _watches: dict[str, TagDetector] = {}

    def start(self) -> None:
        self._witness = EvidencePublisher(self, "tag")
        self._arming = ArmedState(self, self._tell_all)
        self._states, self._notices, self._saves = Throttle(), Throttle(86_400), Throttle(_SAVE_SECONDS)
        self._heard: dict[str, float] = {}
        self._watches = {name: self._load(name) for name in self.assigned(self.config.tags)}
        DiscoveryPublisher(self, devices(self.config))
        for name, watch in self._watches.items():
            self.subscribe(TAG_TUPLE, self._on_tuple, tag=name)
            self._draw(watch)
        serve(self, LEARN_TAG, self._on_request)
        self._tell_all()
        self.every(1, self._notice_silence)

    def stop(self) -> None:
        for watch in self._watches.values():
            watch.mark_silent()  # what is retained must not go on saying that all is well
            self._tell(watch)
            if watch.accumulating:
                self._save(watch)

    def _load(self, name: str) -> TagDetector:
        tag, zone = self.config.tags[name], self.config.zone_info
        try:
            return TagDetector(name, tag, zone, store.load_tag(self.config, name))
        except WavewardenError as error:
            self.health.set_problem(name, f"tag {name}: {error}; fix the file and restart, or start learning")
            # No enrolment, which would hide the fault for a week and write over the file.
            watch = TagDetector(name, tag, zone, None)
            watch.stop()
            return watch

    def _on_tuple(self, sample: TagTuple) -> None:
        if not (watch := self._watches.get(sample.tag)):
            raise ValueError("it names another tag than its topic")
        self._heard[watch.name] = time.monotonic()
        enrolling, moved, learnt = bool(watch.enrolment), watch.moved, watch.model.seconds
        watch.update(sample, may_learn=self._arming.may_learn)
        if enrolling and not watch.enrolment:
            self.notice("tag_learnt", watch.name, "the enrolment is over; the tag is now judged")
        changed = (enrolling, moved) != (bool(watch.enrolment), watch.moved)
        if changed or (watch.model.seconds > learnt and self._save_due(watch)):
            self._save(watch)
        for receiver, change in watch.verdict.changes.items() if watch.verdict else ():
            if self._notices.due((receiver, change), time.monotonic()):
                self.notice(f"receiver_{change}", receiver, _CHANGES[change])
        self._tell(watch)

    def _on_request(self, request: Learn, reply: Reply) -> None:
        if request.tag not in self.config.tags:
            raise WavewardenError(f"no tag is named {request.tag}; there are {', '.join(self.config.tags)}")
        if not (watch := self._watches.get(request.tag)):
            return  # another instance has it
        actions = {
            "start": watch.start,
            "stop": watch.stop,
            "that_was_me": watch.that_was_me,
            "forget": watch.forget,
        }
        try:
            if request.action != "stop" and (refusal := self._arming.refusal):
                raise WavewardenError(refusal)
            outcome = actions[request.action]()
        except WavewardenError as error:
            # A button in Home Assistant reads no response.
            self.notice("tag_request_refused", watch.name, f"{request.action} was refused: {error}")
            raise
        self.notice("tag_learning_changed", watch.name, outcome)
        unsaved = self._save(watch)
        self._tell(watch)
        reply.done(f"{outcome}; but {unsaved}" if unsaved else outcome)

    def _notice_silence(self) -> None:
        for name, watch in self._watches.items():
            if time.monotonic() - self._heard.get(name, -SILENCE_SECONDS) > SILENCE_SECONDS:
                watch.mark_silent()
                self._tell(watch)

    def _tell_all(self) -> None:
        for watch in self._watches.values():
            self._tell(watch)

    def _tell(self, watch: TagDetector) -> None:
        state = watch.state(round(time.time(), 3), may_learn=self._arming.may_learn)
        self._witness.report(
            watch.name,
            state.intruder,
            origins=[f"tag:{watch.name}"],
            score=state.anomaly,
            zone=state.room,
            detail=state.reason,
        )
        fingerprint = (
            state.present,
            state.room,
            state.intruder,
            state.reason,
            state.learning,
            state.progress == 0,
        )
        if self._states.due(watch.name, time.monotonic(), fingerprint):
            self.publish(TAG_STATE, state, tag=watch.name)

    def _save_due(self, watch: TagDetector) -> bool:
        minutes = min(watch.model.seconds // 60, _EAGER_MINUTES)
        return self._saves.due(watch.name, time.monotonic(), minutes)

    def _save(self, watch: TagDetector) -> str | None:
        """What went wrong, if anything. Judging goes on either way."""
        problem = None
        try:
            files.save(store.path_of(self.config, watch.name), watch.saved())
        except WavewardenError as error:
            problem = f"the learning of tag {watch.name} will not survive a restart: {error}"
        self.health.set_problem(watch.name, problem)
        self._draw(watch)
        return problem

    def _draw(self, watch: TagDetector) -> None:
        self.publish(TAG_MOLD, methods.mold_view(watch.name, watch.model), tag=watch.name)
