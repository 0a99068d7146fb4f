"""trajectory-identifier: sensor events in; who is walking, strangers and situations out."""

import math
from functools import partial

from wavewarden.detection.arming import ArmedState
from wavewarden.detection.evidence import EvidencePublisher
from wavewarden.detection.requests import DetectorRequests
from wavewarden.home_assistant.publisher import DiscoveryPublisher
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply
from wavewarden.runtime.state_publisher import StatePublisher
from wavewarden.sensors.state import SensorChange
from wavewarden.sensors.subscriptions import follow_sensors
from wavewarden.trajectory_identifier.activity import HeldActivity
from wavewarden.trajectory_identifier.babysitter.service import BabysitterMonitor
from wavewarden.trajectory_identifier.entities import devices
from wavewarden.trajectory_identifier.household import person_is_home
from wavewarden.trajectory_identifier.labelling import WalkLabeller
from wavewarden.trajectory_identifier.live import LiveWalk
from wavewarden.trajectory_identifier.retraining import WalkTrainer
from wavewarden.trajectory_identifier.sensor_map import SensorMap, source_id
from wavewarden.trajectory_identifier.walks import SensorEvent
from wavewarden_schemas.config.walks import Walks
from wavewarden_schemas.messages.bridge import ForwardedState
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, SILENCE_SECONDS, Evidence
from wavewarden_schemas.messages.tags import TagState
from wavewarden_schemas.messages.walks import DrawnTrace, IdentifyDrawing, WalkerLearning, WalkLearning
from wavewarden_schemas.names import WALKER, AlarmState, Service, SourceId
from wavewarden_schemas.topics import walks as topics
from wavewarden_schemas.topics.bridge import FORWARDED
from wavewarden_schemas.topics.service import LINK_EVIDENCE
from wavewarden_schemas.topics.tags import TAG_STATE


class TrajectoryIdentifier(Actor):
    """The service that names the walker, reports strangers and supervises a baby-sitter."""

    service = Service.TRAJECTORY_IDENTIFIER
    _started = False

    def start(self) -> None:
        walks = self.config.walks or Walks()
        self._sensor_map = sensor_map = SensorMap(self.config, walks)
        arming = ArmedState(self, self._on_panel)
        self._arming: ArmedState = arming
        self._occupied: bool = arming.may_learn
        """Whether the panel expects people indoors, if only on their way out."""
        self._trainer = trainer = WalkTrainer(self, sensor_map, arming, self._report)
        self._labeller = WalkLabeller(self, trainer, sensor_map, arming, self._report)
        self._walk = LiveWalk(sensor_map, self._labeller.household.residents, self.config.zone_info)
        self._babysitter = BabysitterMonitor(self, sensor_map, self._report)
        self._states, self._evidence = StatePublisher(self), EvidencePublisher(self, "walk")
        self._discovery = DiscoveryPublisher(self, ())
        self._activity = HeldActivity(sensor_map.motion_sensors)
        self._working_until: dict[str, float] = {}
        self._links: dict[str, Evidence] = {}
        self._people: list[str] | None = None
        if self.predecessor:
            self._take_over(self.predecessor)
        self._subscribe(walks)
        self.every(1, self._tick)
        trainer.refresh()
        self._started = True

    def stop(self) -> None:
        if self._started:
            self._labeller.store()
        if self._started and not self.has_successor:
            self._walk.blind = True  # what is retained must not go on saying that all is well
            self._report_walk()

    def _take_over(self, before: "TrajectoryIdentifier") -> None:
        """Keep all that the new settings leave true. Many sensors tell their state only when it changes."""
        if self._arming.state is None and self.config.armed_topic == before.config.armed_topic:
            self._arming.state, self._occupied = before._arming.state, before._occupied
        sensors = self.config.sensors
        kept = {it for it in self._sensor_map.zones if sensors.get(it) == before.config.sensors.get(it)}
        self._working_until = {it: until for it, until in before._working_until.items() if it in kept}
        self._links = {it: evidence for it, evidence in before._links.items() if it in kept}
        self._activity.take_over(before._activity, kept)
        self._trainer.take_over(before._trainer)
        self._labeller.take_over(before._labeller)
        self._walk.use(self._trainer.model)
        self._walk.take_over(before._walk)
        self._babysitter.take_over(before._babysitter)

    def _subscribe(self, walks: Walks) -> None:
        follow_sensors(self, self._on_sensor)
        self.subscribe(LINK_EVIDENCE, self._on_link)
        self.subscribe(TAG_STATE, self._on_tag)
        for entity in {resident.entity for resident in walks.residents.values() if resident.entity}:
            self.subscribe(FORWARDED, partial(self._on_person, entity), entity=entity)
        for track in self._babysitter.tracks:
            self.subscribe(topics.POSITION, partial(self._babysitter.on_position, track), track=track)
        serve, labeller = DetectorRequests(self, self._arming, "walk_request_refused").serve, self._labeller
        serve(topics.LEARN_AS, labeller.on_learn_as, refused_when_armed=lambda it: it.person is not None)
        serve(topics.GUEST_MODE, labeller.on_guest_mode, refused_when_armed=lambda it: it.on)
        serve(topics.FORGET_PERSON, labeller.on_forget, refused_when_armed=True)
        serve(topics.IMPORT_WALKS, labeller.on_import, refused_when_armed=True)
        serve(topics.TEACH_WALK, labeller.on_teach, refused_when_armed=True)
        serve(topics.TEACH_SITUATION, self._babysitter.on_teach, refused_when_armed=True)
        serve(topics.IDENTIFY_DRAWING, self._on_drawing, refused_when_armed=False)

    def _on_sensor(self, change: SensorChange) -> None:
        if change.name in self._sensor_map.zones:
            works = change.state.active is not None and not change.state.unavailable
            self._working_until[change.name] = math.inf if works else -math.inf
            if change.happened or not (works and change.state.active):
                self._on_change(change.name, change.state.active if works and change.happened else None)

    def _on_link(self, evidence: Evidence) -> None:
        name = SourceId.of("link", evidence.source)
        last = self._links.get(name)
        repeated = last and last.run == evidence.run and last.sequence >= evidence.sequence
        if repeated or name not in self._sensor_map.zones:
            return
        self._links[name] = evidence
        expiry = self.clock.now() + SILENCE_SECONDS
        self._working_until[name] = -math.inf if evidence.active is None else expiry
        if not evidence.active or (not (last and last.active) and evidence.held < HEARTBEAT_SECONDS):
            self._on_change(name, evidence.active)

    def _on_change(self, sensor: str, active: bool | None) -> None:
        for event in self._activity.update(SensorEvent(self.clock.wall(), sensor), active=active):
            self._on_event(event)

    def _tick(self) -> None:
        for link in self._links:
            if self._working_until[link] < self.clock.now():
                self._on_change(link, None)
        for event in self._activity.until(self.clock.wall()):
            self._on_event(event)
        self._report()

    def _on_event(self, event: SensorEvent) -> None:
        if self._walk.update(event):
            self._report_walk()
        else:
            self.health.count("chatter")
        self._labeller.observe(event, stranger=bool(self._walk.state.stranger))

    def _on_tag(self, state: TagState) -> None:
        if state.tag in self.config.tags:
            self._labeller.household.update(
                state.tag, state.time, state.present, suspect=bool(state.intruder)
            )
            self._babysitter.on_tag(state)

    def _on_person(self, entity: str, forwarded: ForwardedState) -> None:
        self._labeller.household.update(entity, self.clock.wall(), person_is_home(forwarded.state))

    def _on_drawing(self, request: IdentifyDrawing, reply: Reply) -> None:
        if request.child:
            points = self._babysitter.identify_drawing(request)
        else:
            points = list(self._walk.identify_drawing(request.points, self.clock.wall()))
        self.publish(topics.DRAWN_TRACE, DrawnTrace(id=request.id, points=points))
        reply.done(points[-1].guess or ("a stranger" if points[-1].stranger else "unknown"))

    def _on_panel(self) -> None:
        if self._occupied and self._arming.state in (AlarmState.ARMED_AWAY, AlarmState.ARMED_VACATION):
            self._walk.end_walk()
        self._occupied = self._arming.may_learn or self._arming.state is AlarmState.ARMING
        self._labeller.panel_changed()
        self._trainer.refresh()

    def _report(self) -> None:
        self._walk.use(self._trainer.model)
        self._walk.blind = max(self._working_until.values(), default=-math.inf) < self.clock.now()
        # A switch left on must not hide a burglar once everyone is out.
        self._walk.guests = self._trainer.settings.guest_mode and self._occupied
        self._walk.guarding = not self._occupied
        self._report_walk()
        self._babysitter.report()
        self._report_learning()

    def _report_walk(self) -> None:
        self._walk.refresh(self.clock.wall())
        state, zone, origins = self._walk.state, self._walk.zone, list(map(source_id, self._walk.origins))
        self._states.publish(topics.WALKER_STATE, state)
        self._evidence.report(
            WALKER.name, state.stranger, origins=origins, score=state.anomaly, zone=zone, detail=state.reason
        )
        self._states.publish(topics.WALK_TRACE, self._walk.trace)

    def _report_learning(self) -> None:
        model, learn_as = self._trainer.model, self._labeller.learn_as
        people = model.people if model else []
        if (choices := [*people, *filter(None, [learn_as])]) != self._people:
            self._people = choices
            for device in devices(self.config, choices):
                self._discovery.announce(device)
        label = self._labeller.decide(stranger=bool(self._walk.state.stranger))
        doing: WalkLearning = "labelling" if label.person else "collecting" if label.keep else "paused"
        learning = WalkerLearning(
            learning="training" if self._trainer.job.running else doing,
            reason=label.reason,
            learn_as=learn_as,
            guest_mode=self._trainer.settings.guest_mode,
            people=people,
            taught=self._labeller.taught,
            situations=self._babysitter.situations.value.names,
            days=model.days if model else 0,
        )
        self._states.publish(topics.WALKER_LEARNING, learning)
