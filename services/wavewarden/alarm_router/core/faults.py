"""Noticing what keeps the alarm from doing its job. Silence is never taken for "clear"."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from wavewarden.alarm_router.core.area import Area, Trackers
from wavewarden.alarm_router.core.event_queue import Emit, join_limited
from wavewarden.alarm_router.core.source_trackers import LinkTracker, SensorTracker
from wavewarden.alarm_router.core.wording import spoken
from wavewarden.runtime.service_tracker import ServiceTracker
from wavewarden.sensors.state import STUCK_MARGIN_SECONDS, SensorWarning, Unverified
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import EventType
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, SILENCE_SECONDS, Problem
from wavewarden_schemas.names import AlarmState, ExternalClient, Participant, Service

GRACE_SECONDS = 5.0  # a fault that passes sooner is no trouble; it outlasts a service's restart
WARM_UP_SECONDS = 12.0  # after an outage, time for the others to reconnect and send a few heartbeats
_TOGETHER_SECONDS = 10.0  # links this close fell silent together, since a detector may take 8 s to tell
_ANSWERS_SECONDS = 60.0  # after a restart and an arming, by which every sensor that can be asked has answered
_LINK_SERVICES = (Service.CSI_COLLECTOR, Service.FEATURE_SERVICE, Service.SVM_DETECTOR)
_OWN_EVENTS = {
    "jamming": EventType.JAMMING,
    "broker": EventType.BROKER_LOST,
    "storage": EventType.STORAGE_FAILED,
}


class Fault(NamedTuple):
    """A problem that is seen now. It becomes trouble once it has lasted for `grace` seconds."""

    problem: Problem
    grace: float
    parts: tuple[str, ...] = ()
    """What it is made of, if it sums up several. A part that is new is told, as a new code is."""

    @property
    def keys(self) -> set[tuple[str, str]]:
        return {(self.problem.subject, part) for part in self.parts or (self.problem.code,)}


class FaultMonitor:
    """Finds the faults of sources, services and the broker, and raises and clears their troubles."""

    def __init__(self, config: Config, areas: Collection[Area], trackers: Trackers, emit: Emit, now: float):
        self.services = ServiceTracker(config)
        self.troubles: dict[str, Problem] = {}
        self.reported: dict[str, Problem | None] = {}
        """The router's own problems, which it sets by subject. None is one that is over."""
        self.of_outputs: Callable[[float], Iterable[Fault]] = lambda now: ()
        """Finds the sirens' faults."""
        self.connected, self._connection_changed = False, now
        self._areas, self._emit = areas, emit
        self._recipients = config.alarm.notify if config.alarm else {}
        self._links = [tracker for tracker in trackers.values() if isinstance(tracker, LinkTracker)]
        self._onsets: dict[tuple[str, str], float] = {}
        self._standing: dict[str, Fault] = {}
        self._last_absent: dict[Participant, float] = {}
        self._working_links: set[str] = set()
        self._told_armings = {area.name: area.panel.data.armed_at for area in areas}

    def on_connection(self, up: bool, now: float) -> None:
        self.connected, self._connection_changed = up, now
        self._working_links.clear()

    def take_over(self, predecessor: "FaultMonitor") -> None:
        """Go on after a reload, so that no standing trouble is told again."""
        self.troubles, self._standing = predecessor.troubles, predecessor._standing
        self._onsets = predecessor._onsets
        self.reported = {key: it for key, it in predecessor.reported.items() if self._still_applies(key)}

    def review(self, now: float) -> list[Problem]:
        """Raise and clear troubles, and return the new ones."""
        faults, before, raised = {it.problem.subject: it for it in self._faults(now)}, self.troubles, []
        self._onsets = {key: self._onsets.get(key, now) for it in faults.values() for key in it.keys}
        standing, self._standing = self._standing, {}
        for subject, found in faults.items():
            told = standing.get(subject)
            new = found.keys - told.keys if told else found.keys
            is_due = any(now - self._onsets[key] >= found.grace for key in new)
            if is_due:
                raised.append(found.problem)
            if shown := found if is_due or not new else told:  # the old one stands until the new is due
                self._standing[subject] = shown
        self.troubles = {subject: it.problem for subject, it in self._standing.items()}
        cleared = {subject: it.text for subject, it in before.items() if subject not in self.troubles}
        if cleared.pop("broker", None):
            self._emit(EventType.BROKER_RESTORED, "the broker is back", now)
        if cleared:
            detail = f"no longer so: {join_limited(cleared.values(), '; ')}"
            self._emit(EventType.TROUBLE_CLEARED, detail, now, sources=list(cleared))
        self.announce(raised, now)
        for area in self._areas if self.connected else ():
            self._tell_unverified(area, now)
        return raised

    def came_with_outage(self, subject: str) -> bool:
        """Whether a trouble was there as soon as the router or the broker came back."""
        return (
            min(self._onsets[key] for key in self._standing[subject].keys) - self._connection_changed
            < WARM_UP_SECONDS
        )

    def announce(self, troubles: list[Problem], now: float) -> None:
        """Emit events for troubles. What fails together is one event, so a dead bridge notifies once."""
        for trouble in troubles:
            if kind := _OWN_EVENTS.get(trouble.subject):
                self._emit(kind, trouble.text, now, sources=[trouble.subject])
            elif trouble.subject == "router":
                self._emit(EventType.TROUBLE, trouble.text, now, sources=["router"], reason=trouble.code)
        if rest := [it for it in troubles if it.subject not in (*_OWN_EVENTS, "router")]:
            detail, subjects = join_limited((it.text for it in rest), "; "), [it.subject for it in rest]
            self._emit(
                EventType.TROUBLE, detail, now, source=subjects[0], sources=subjects, reason=rest[0].code
            )

    def _tell_unverified(self, area: Area, now: float) -> None:
        """A keypad or an automation shows no list of unverified sensors, so each arming tells of them."""
        armed_at = area.panel.data.armed_at
        if armed_at is None or armed_at == self._told_armings[area.name]:
            return
        if area.recorder.log.unix(now) - armed_at < _ANSWERS_SECONDS or area.panel.data.alert:
            return
        self._told_armings[area.name] = armed_at
        watched = (it for it in area.sensors if area.panel.is_armed_for(it.source))
        if doubted := [it.source.id for it in watched if _may_be_open_unseen(it, armed_at)]:
            detail = (
                f"not known to be closed: {join_limited(spoken(it.name) for it in doubted)}. "
                "Until such a sensor is verified, opening it raises an alarm but by itself sounds no siren"
            )
            self._emit(EventType.TROUBLE, detail, now, area=area.name, sources=doubted, reason="unverified")

    def _still_applies(self, subject: str) -> bool:
        family, _, rest = subject.partition(":")
        return family != "notify" or rest.partition(":")[0] in self._recipients

    def _faults(self, now: float) -> Iterator[Fault]:
        """Of several on one subject, the last counts."""
        yield from (Fault(problem, grace=0) for problem in self.reported.values() if problem)
        if not self.connected:  # nothing can be learnt, so other troubles stand as they are
            own = {":".join(key.split(":")[:2]) for key in self.reported}
            yield from (it for subject, it in self._standing.items() if subject not in own)
            yield fault("broker", "no_connection", self._describe_outage(), SILENCE_SECONDS)
            return
        for area in self._areas:
            yield from self._sensor_faults(area)
        yield from self.of_outputs(now)
        of_services = [*self._service_faults(now), *self._link_faults(now)]
        if now - self._connection_changed >= WARM_UP_SECONDS:
            yield from of_services
            return
        if now - self._connection_changed < HEARTBEAT_SECONDS + 1:  # not all have been heard yet
            yield from (it for subject, it in self._standing.items() if subject.startswith("service:"))
        yield from (it._replace(grace=math.inf) for it in of_services)

    def _describe_outage(self) -> str:
        panels = [area.panel.data for area in self._areas]
        alarms = "".join(f"; the panel is {it.state} because {it.alert.cause}" for it in panels if it.alert)
        return f"the broker is lost, so no sensor or command reaches the alarm{alarms}"

    def _sensor_faults(self, area: Area) -> Iterator[Fault]:
        # An open door is expected in the entry delay, and old news in an alarm.
        at_rest = area.panel.state not in (AlarmState.PENDING, AlarmState.TRIGGERED)
        for tracker in area.sensors:
            source, state = tracker.source, tracker.state
            name, watched = spoken(source.name), state.active and area.panel.is_armed_for(source)
            if state.unavailable:
                yield fault(source.id, "unavailable", f"{name} is unavailable: {state.unavailable}")
            elif state.active and source.kind == "tamper":
                yield fault(source.id, "tampered", f"{name} is tampered with", grace=0)
            elif watched and source.kind in ("motion", "vibration"):
                cause = f"{name} has stayed on for longer than it should, and is blind until it clears"
                grace = source.rules.hold + STUCK_MARGIN_SECONDS if at_rest else math.inf
                yield fault(
                    source.id, "stuck", cause, grace, "walk past it, or set its `hold` if that is longer"
                )
            elif watched and source.kind in ("door", "window") and not source.rules.allow_open:
                how = "reads open in Zigbee2MQTT's cache" if state.doubt is Unverified.CACHED else "is open"
                if at_rest or source.id in self.troubles:
                    cause = f"{name} {how}, and is watched again once it closes"
                    yield fault(source.id, "open", cause, GRACE_SECONDS if at_rest else math.inf)
            if state.unreadable:
                yield fault(
                    f"{source.id}:unreadable", "unreadable", f"{name} cannot be read: {state.unreadable}"
                )
            yield from warning_faults(source.id, name, state.warnings)

    def _service_faults(self, now: float) -> Iterator[Fault]:
        """A last will changes nothing: it may be an old one, and silence tells the same soon enough."""
        since = now - SILENCE_SECONDS
        explained = {link.source.id for link in self._links if link.active is None and link.detail}
        for service in (it for it in self.services.needed if it != Service.ALARM_ROUTER):
            told: set[str] = (
                {*explained} if service == Service.CSI_COLLECTOR else set()
            )  # as the link's own trouble
            instances = self.services.heard_since(service, since)
            # A broken file is every service's problem, and is told once.
            told = {*told, *(["settings"] if self.reported.get("settings") else [])}
            problems = [it for status in instances for it in status.problem_details if it.subject not in told]
            if absence := self._absence(service, since):
                self._last_absent[service] = now
                yield fault(f"service:{service}", "not_running", absence, grace=0)
            elif problems:
                cause = f"{_named(service)}: {join_limited(sorted({it.text for it in problems}), '; ')}"
                found = fault(f"service:{service}:problem", "service_problem", cause, SILENCE_SECONDS)
                yield found._replace(parts=tuple(f"{it.subject} {it.code}" for it in problems))

    def _absence(self, service: Participant, since: float) -> str | None:
        if not (instances := self.services.heard_since(service, since)):
            return f"{_named(service)} is not running"
        unserved = self.services.unserved(service, instances)
        return f"{service} is not running for {join_limited(sorted(unserved))}" if unserved else None

    def _link_faults(self, now: float) -> Iterator[Fault]:
        fallen = []
        for link in self._links:
            source, silent = link.source, f"link {spoken(link.source.name)} is silent"
            if link.is_silent(now):
                self._working_links.discard(source.id)
                yield fault(source.id, "no_verdict", f"{silent}: its detector does not report", grace=0)
            elif link.active is None:
                yield fault(source.id, "no_data", f"{silent}: {link.detail or 'no data'}")
                if source.id in self._working_links:
                    fallen.append(link)
            else:
                self._working_links.add(source.id)
        yield from self._jamming(fallen, now)

    def _jamming(self, fallen: list[LinkTracker], now: float) -> Iterator[Fault]:
        """Links that fell silent together, although every service that serves them lives on."""
        pairs = pairwise(sorted(fallen, key=lambda link: link.changed))
        close = [pair for pair in pairs if pair[1].changed - pair[0].changed <= _TOGETHER_SECONDS]
        if together := {spoken(link.source.name): link.changed for pair in close for link in pair}:
            fell = max(together.values())
            alive = all(self._lived_through(service, fell, now) for service in _LINK_SERVICES)
            cause = f"possible jamming: links {join_limited(together)} went silent together"
            yield fault("jamming", "jamming", cause, GRACE_SECONDS if alive else math.inf)

    def _lived_through(self, service: Service, time: float, now: float) -> bool:
        whole = self._absence(service, max(time, now - SILENCE_SECONDS)) is None
        return whole and max(self.services.joined[service], self._last_absent.get(service, -math.inf)) < time


def fault(subject: str, code: str, cause: str, grace: float = GRACE_SECONDS, fix: str = "") -> Fault:
    return Fault(Problem(subject=subject, code=code, cause=cause[:1000], fix=fix), grace)


def warning_faults(subject: str, name: str, warnings: Iterable[SensorWarning]) -> Iterator[Fault]:
    """Each has a subject of its own, so that a low battery hides no open cover."""
    for warning in warnings:
        grace = 0 if warning is SensorWarning.COVER_OPEN else GRACE_SECONDS
        yield fault(f"{subject}:{warning}", warning, f"{name}: {warning.text}", grace)


def _may_be_open_unseen(tracker: SensorTracker, armed_at: float) -> bool:
    """An unavailable or unreadable sensor is left out, since it is trouble already."""
    source, state = tracker.source, tracker.state
    if source.kind not in ("door", "window") or source.rules.shadow or state.unavailable or state.unreadable:
        return False
    return not (state.verified or state.active or (state.inactive_until or -math.inf) >= armed_at)


def _named(service: Participant) -> str:
    return "the bridge to Home Assistant" if service == ExternalClient.BRIDGE else service
