"""trajectory-identifier: sensor events in; who is walking, strangers and situations out."""

import math
import time
from functools import partial

from wavewarden.detection.arming import ArmedState
from wavewarden.home_assistant.publisher import DiscoveryPublisher
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply, serve
from wavewarden.sensors.reader import SensorChange, follow_sensors
from wavewarden.trajectory_identifier.babysitter.service import BabysitterMonitor
from wavewarden.trajectory_identifier.entities import devices
from wavewarden.trajectory_identifier.household import Household, person_is_home
from wavewarden.trajectory_identifier.labelling import WalkLabeller
from wavewarden.trajectory_identifier.live import LiveWalk
from wavewarden.trajectory_identifier.retraining import Trainer
from wavewarden.trajectory_identifier.sensor_map import LINK, SensorMap
from wavewarden.trajectory_identifier.walks import SensorEvent
from wavewarden_schemas.config.walks import Walks
from wavewarden_schemas.messages.alarm import ForwardedState
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, SILENCE_SECONDS, Evidence
from wavewarden_schemas.messages.tags import TagState
from wavewarden_schemas.messages.walks import IdentifyDrawing, WalkerLearning, WalkLearning
from wavewarden_schemas.names import AlarmState, Service
from wavewarden_schemas.topics import walks as topics
from wavewarden_schemas.topics.alarm import FORWARDED
from wavewarden_schemas.topics.service import LINK_EVIDENCE
from wavewarden_schemas.topics.tags import TAG_STATE


class TrajectoryIdentifier(Actor):
    service = Service.TRAJECTORY_IDENTIFIER

    _started = False

    def start(self) -> None:
        walks = self.config.walks or Walks()
        self._layout = layout = SensorMap(self.config, walks)
        self._household = household = Household.of(self.config)
        self._arming = arming = ArmedState(self, self._on_panel)
        self._occupied = arming.may_learn
        """Whether the panel expects people indoors, if only on their way out."""
        self._trainer = trainer = Trainer(self, walks, layout, arming, self._report)
        self._watch = LiveWalk(self, layout, household.residents)
        self._supervisor = BabysitterMonitor(self, walks.supervision, layout, arming, self._report)
        self._teaching = WalkLabeller(
            self, trainer, household, layout, arming, walks.history_days, self._report
        )
        self._announcer = DiscoveryPublisher(self, ())
        self._working_until: dict[str, float] = {}
        self._links: dict[str, Evidence] = {}
        self._people: list[str] | None = None
        self._learning: WalkerLearning | None = None
        self._subscribe(walks)
        self.every(1, self._report)
        trainer.refresh()
        self._started = True

    def stop(self) -> None:
        if self._started:
            self._teaching.store(math.inf)
            self._watch.blind = True  # what is retained must not go on saying that all is well
            self._watch.report(time.time())

    def _subscribe(self, walks: Walks) -> None:
        follow_sensors(self, self._on_sensor)
        self.subscribe(LINK_EVIDENCE, self._on_link)
        self.subscribe(TAG_STATE, self._on_tag)
        for entity in {resident.entity for resident in walks.residents.values() if resident.entity}:
            self.subscribe(FORWARDED, partial(self._on_person, entity), entity=entity)
        for track in (walks.supervision.carer, walks.supervision.child) if walks.supervision else ():
            self.subscribe(topics.POSITION, partial(self._supervisor.on_position, track), track=track)
        serve(self, topics.LEARN_AS, self._teaching.on_learn_as)
        serve(self, topics.GUEST_MODE, self._teaching.on_guest_mode)
        serve(self, topics.FORGET_PERSON, self._teaching.on_forget)
        serve(self, topics.IMPORT_WALKS, self._teaching.on_import)
        serve(self, topics.TEACH_WALK, self._teaching.on_teach)
        serve(self, topics.TEACH_SITUATION, self._supervisor.on_teach)
        serve(self, topics.IDENTIFY_DRAWING, self._on_drawing)

    def _on_sensor(self, change: SensorChange) -> None:
        if change.name in self._layout.zones:
            works = change.state.active is not None and not change.state.unavailable
            self._working_until[change.name] = math.inf if works else -math.inf
            if change.happened and change.state.active:
                self._on_event(change.name)

    def _on_link(self, evidence: Evidence) -> None:
        name = LINK + evidence.source
        last = self._links.get(name)
        if name not in self._layout.zones or (
            last and last.run == evidence.run and last.sequence >= evidence.sequence
        ):
            return
        self._links[name] = evidence
        self._working_until[name] = (
            -math.inf if evidence.active is None else time.monotonic() + SILENCE_SECONDS
        )
        if evidence.active and not (last and last.active) and evidence.held < HEARTBEAT_SECONDS:
            self._on_event(name)

    def _on_event(self, sensor: str) -> None:
        event = SensorEvent(time.time(), sensor)
        self._watch.blind = False
        self._watch.see(event)
        self._teaching.observe(event, stranger=bool(self._watch.state.stranger))

    def _on_tag(self, state: TagState) -> None:
        if state.tag in self.config.tags:
            self._household.hear(state.tag, state.time, state.present, suspect=bool(state.intruder))
            self._supervisor.on_tag(state)

    def _on_person(self, entity: str, forwarded: ForwardedState) -> None:
        self._household.hear(entity, time.time(), person_is_home(forwarded.state))

    def _on_drawing(self, request: IdentifyDrawing, reply: Reply) -> None:
        (self._supervisor if request.child else self._watch).on_drawing(request, reply)

    def _on_panel(self) -> None:
        if self._occupied and self._arming.state in (AlarmState.ARMED_AWAY, AlarmState.ARMED_VACATION):
            self._watch.end_visit()
        self._occupied = self._arming.may_learn or self._arming.state is AlarmState.ARMING
        self._teaching.panel_changed()
        self._trainer.refresh()

    def _report(self) -> None:
        watch = self._watch
        watch.use(self._trainer.model)
        watch.blind = max(self._working_until.values(), default=-math.inf) < time.monotonic()
        # A switch left on must not hide a burglar once everyone is out.
        watch.guests = self._trainer.switches.guest_mode and self._occupied
        watch.report(time.time())
        self._supervisor.report()
        self._report_learning()

    def _report_learning(self) -> None:
        model, learn_as = self._trainer.model, self._teaching.learn_as
        people = model.people if model else []
        if (choices := [*people, *filter(None, [learn_as])]) != self._people:
            self._people = choices
            for device in devices(self.config, choices):
                self._announcer.announce(device)
        lesson = self._teaching.lesson(stranger=bool(self._watch.state.stranger))
        doing: WalkLearning = "labelling" if lesson.person else "collecting" if lesson.keep else "paused"
        learning = WalkerLearning(
            learning="training" if self._trainer.training else doing,
            reason=lesson.reason,
            learn_as=learn_as,
            guest_mode=self._trainer.switches.guest_mode,
            people=people,
            situations=self._supervisor.situations.names,
            days=model.days if model else 0,
        )
        if learning != self._learning:
            self._learning = learning
            self.publish(topics.WALKER_LEARNING, learning)
