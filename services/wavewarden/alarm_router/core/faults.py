"""Noticing what keeps the alarm from doing its job. Silence is never taken for "clear"."""

import math
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from wavewarden.alarm_router.core.area import Area, Trackers
from wavewarden.alarm_router.core.events import Emit, join_limited
from wavewarden.alarm_router.core.source_trackers import LinkTracker
from wavewarden.runtime.service_tracker import ServiceTracker
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import EventType
from wavewarden_schemas.messages.service import SILENCE_SECONDS, Problem
from wavewarden_schemas.names import AlarmState, Participant, Service

GRACE_SECONDS = 5.0  # a fault that passes sooner is no trouble; it outlasts a service's restart
WARM_UP_SECONDS = 12.0  # after an outage, time for the others to reconnect and send a few heartbeats
_TOGETHER_SECONDS = 10.0  # links this close fell silent together, since a detector may take 8 s to tell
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


class FaultMonitor:
    """Finds the faults of sources, services and the broker, and raises and clears their troubles."""

    def __init__(self, config: Config, areas: Collection[Area], trackers: Trackers, emit: Emit, now: float):
        self.services = ServiceTracker(config)
        self.troubles: dict[str, Problem] = {}
        self.reported: dict[str, Problem | None] = {}
        """The router's own problems, which it sets by subject. None is one that is over."""
        self.connected, self._connection_changed = False, now
        self._areas, self._emit = areas, emit
        self._links = [tracker for tracker in trackers.values() if isinstance(tracker, LinkTracker)]
        self._onsets: dict[str, float] = {}
        self._last_absent: dict[Participant, float] = {}
        self._working_links: set[str] = set()

    def on_connection(self, up: bool, now: float) -> None:
        self.connected, self._connection_changed = up, now
        self._working_links.clear()

    def review(self, now: float) -> list[Problem]:
        """Raise and clear troubles, and return the new ones."""
        faults, before = {fault.problem.subject: fault for fault in self._faults(now)}, self.troubles
        self._onsets = {subject: self._onsets.get(subject, now) for subject in faults}
        self.troubles = {
            subject: problem
            for subject, (problem, grace) in faults.items()
            if subject in before or now - self._onsets[subject] >= grace
        }
        cleared = {subject: it.text for subject, it in before.items() if subject not in self.troubles}
        if cleared.pop("broker", None):
            self._emit(EventType.BROKER_RESTORED, "the broker is back", now)
        if cleared:
            detail = f"no longer so: {join_limited(cleared.values(), '; ')}"
            self._emit(EventType.TROUBLE_CLEARED, detail, now, sources=list(cleared))
        raised = [problem for subject, problem in self.troubles.items() if subject not in before]
        self.announce(raised, now)
        return raised

    def came_with_outage(self, subject: str) -> bool:
        """Whether a trouble was there as soon as the router or the broker came back."""
        return self._onsets[subject] - self._connection_changed < WARM_UP_SECONDS

    def announce(self, troubles: list[Problem], now: float) -> None:
        """Emit events for troubles. What fails together is one event, so a dead bridge notifies once."""
        for trouble in troubles:
            if kind := _OWN_EVENTS.get(trouble.subject):
                self._emit(kind, trouble.text, now, sources=[trouble.subject])
        if rest := {it.subject: it.text for it in troubles if it.subject not in _OWN_EVENTS}:
            detail, subjects = join_limited(rest.values(), "; "), list(rest)
            self._emit(EventType.TROUBLE, detail, now, source=subjects[0], sources=subjects)

    def _faults(self, now: float) -> Iterator[Fault]:
        yield from (Fault(problem, grace=0) for problem in self.reported.values() if problem)
        if not self.connected:  # nothing can be learnt, so other troubles stand as they are
            yield from (Fault(it, 0) for it in self.troubles.values() if it.subject not in self.reported)
            yield _fault("broker", "no_connection", self._describe_outage(), SILENCE_SECONDS)
            return
        for area in self._areas:
            yield from self._sensor_faults(area)
        warm = now - self._connection_changed >= WARM_UP_SECONDS
        for fault in (*self._service_faults(now), *self._link_faults(now)):
            yield fault if warm else fault._replace(grace=math.inf)

    def _describe_outage(self) -> str:
        panels = [area.panel.data for area in self._areas]
        alarms = "".join(f"; the panel is {it.state} because {it.alert.cause}" for it in panels if it.alert)
        return f"the broker is lost, so no sensor or command reaches the alarm{alarms}"

    def _sensor_faults(self, area: Area) -> Iterator[Fault]:
        # An open door is expected in the entry delay, and old news in an alarm.
        at_rest = area.panel.state not in (AlarmState.PENDING, AlarmState.TRIGGERED)
        for tracker in area.sensors:
            source, state = tracker.source, tracker.state
            is_open = state.active and source.is_opening and not source.rules.allow_open
            if state.unavailable:
                yield _fault(source.id, "unavailable", f"{source.name} is unavailable: {state.unavailable}")
            elif state.active and source.kind == "tamper":
                yield _fault(source.id, "tampered", f"{source.name} is tampered with", grace=0)
            elif is_open and area.panel.is_armed_for(source) and (at_rest or source.id in self.troubles):
                yield _fault(source.id, "open", f"{source.name} is open, and is watched again once it closes")
            for warning in state.warnings:
                yield _fault(f"{source.id}:{warning}", warning, f"{source.name}: {warning}")

    def _service_faults(self, now: float) -> Iterator[Fault]:
        """A last will changes nothing: it may be an old one, and silence tells the same soon enough."""
        since = now - SILENCE_SECONDS
        explained = {link.source.id for link in self._links if link.active is None and link.detail}
        for service in (it for it in self.services.needed if it != Service.ALARM_ROUTER):
            told = explained if service == Service.CSI_COLLECTOR else ()  # as the link's own trouble
            instances = self.services.heard_since(service, since)
            problems = (problem for status in instances for problem in status.problem_details)
            if absence := self._absence(service, since):
                self._last_absent[service] = now
                yield _fault(f"service:{service}", "not_running", absence, grace=0)
            elif texts := sorted({problem.text for problem in problems if problem.subject not in told}):
                cause = f"{service}: {join_limited(texts, '; ')}"
                yield _fault(f"service:{service}:problem", "service_problem", cause, SILENCE_SECONDS)

    def _absence(self, service: Participant, since: float) -> str | None:
        if not (instances := self.services.heard_since(service, since)):
            return f"{service} is not running"
        unserved = self.services.unserved(service, instances)
        return f"{service} is not running for {join_limited(sorted(unserved))}" if unserved else None

    def _link_faults(self, now: float) -> Iterator[Fault]:
        fallen = []
        for link in self._links:
            source, silent = link.source, f"link {link.source.name} is silent"
            if link.is_silent(now):
                self._working_links.discard(source.id)
                yield _fault(source.id, "no_verdict", f"{silent}: its detector does not report", grace=0)
            elif link.active is None:
                yield _fault(source.id, "no_data", f"{silent}: {link.detail or 'no data'}")
                if source.id in self._working_links:
                    fallen.append(link)
            else:
                self._working_links.add(source.id)
        yield from self._jamming(fallen, now)

    def _jamming(self, fallen: list[LinkTracker], now: float) -> Iterator[Fault]:
        """Links that fell silent together, although every service that serves them lives on."""
        pairs = pairwise(sorted(fallen, key=lambda link: link.changed))
        close = [pair for pair in pairs if pair[1].changed - pair[0].changed <= _TOGETHER_SECONDS]
        if together := {link.source.name: link.changed for pair in close for link in pair}:
            fell = max(together.values())
            alive = all(self._lived_through(service, fell, now) for service in _LINK_SERVICES)
            cause = f"possible jamming: links {join_limited(together)} went silent together"
            yield _fault("jamming", "jamming", cause, GRACE_SECONDS if alive else math.inf)

    def _lived_through(self, service: Service, time: float, now: float) -> bool:
        whole = self._absence(service, max(time, now - SILENCE_SECONDS)) is None
        return whole and max(self.services.joined[service], self._last_absent.get(service, -math.inf)) < time


def _fault(subject: str, code: str, cause: str, grace: float = GRACE_SECONDS) -> Fault:
    return Fault(Problem(subject=subject, code=code, cause=cause[:1000]), grace)
