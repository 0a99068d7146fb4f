"""Noticing what keeps the alarm from doing its job. Silence is never taken for "clear"."""

import math
from collections.abc import Iterator, Mapping, Set
from itertools import pairwise
from typing import NamedTuple

from wavewarden.alarm_router.core.events import join_limited
from wavewarden.alarm_router.core.panel import Panel
from wavewarden.alarm_router.core.source_trackers import LinkTracker, SensorTracker, SourceTracker
from wavewarden.alarm_router.core.sources import Source
from wavewarden.runtime.registry import SERVICES, needed_services
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import EventType
from wavewarden_schemas.messages.service import SILENCE_SECONDS, Status
from wavewarden_schemas.names import AlarmState, Service

GRACE_SECONDS = 5.0
"""A fault that passes sooner, such as a restart, is no trouble."""

WARM_UP_SECONDS = 12.0
"""After an outage, the others get this long to come back."""

_TOGETHER_SECONDS = 10.0
_LINK_SERVICES = (Service.CSI_COLLECTOR, Service.FEATURE_SERVICE, Service.SVM_DETECTOR)
_JAMMING, _BROKER = "jamming", "broker"
_OWN_EVENTS = {
    _JAMMING: EventType.JAMMING,
    _BROKER: EventType.BROKER_LOST,
    "storage": EventType.STORAGE_FAILED,
}


class Fault(NamedTuple):
    subject: str
    detail: str
    grace: float = GRACE_SECONDS
    """How long it must last to be trouble."""


class Roster:
    """Which services are alive, from their heartbeats."""

    def __init__(self, config: Config) -> None:
        self._needed = {it: set(SERVICES[it].split_names(config)) for it in needed_services(config)}
        self._needed.pop(Service.ALARM_ROUTER, None)
        self._joined: dict[str, float] = {}
        self._heard: dict[tuple[str, str], tuple[float, Status]] = {}

    def take(self, status: Status, now: float) -> None:
        """A last will changes nothing: it may be an old one, and silence tells the same soon enough."""
        if status.state == "online" and status.service in self._needed:
            last = self._heard.get((status.service, status.instance))
            if last is None or last[1].run != status.run:
                self._joined[status.service] = now
            self._heard[status.service, status.instance] = now, status

    def lived_through(self, service: Service, time: float) -> bool:
        """Whether instances that cover all of its work ran before that time, and have been heard since."""
        whole = self._absence(service, self._instances(service, time)) is None
        return whole and self._joined[service] < time

    def faults(self, now: float, told: Set[str]) -> Iterator[Fault]:
        """Leaves out the problems that are `told` as a link's own trouble."""
        since = now - SILENCE_SECONDS
        self._heard = {key: entry for key, entry in self._heard.items() if entry[0] >= since}
        for service in self._needed:
            instances = self._instances(service, since)
            if absence := self._absence(service, instances):
                yield Fault(f"service:{service}", absence, grace=0)
            elif problems := sorted({problem for status in instances for problem in status.problems} - told):
                yield Fault(
                    f"service:{service}:problem",
                    f"{service}: {join_limited(problems, '; ')}",
                    SILENCE_SECONDS,
                )

    def _instances(self, service: Service, since: float) -> list[Status]:
        return [
            status for heard, status in self._heard.values() if status.service == service and heard >= since
        ]

    def _absence(self, service: Service, instances: list[Status]) -> str | None:
        if not instances:
            return f"{service} is not running"
        work = self._needed[service]
        unserved = work.difference(*(status.claims or work for status in instances))
        return f"{service} is not running for {join_limited(sorted(unserved))}" if unserved else None


class FaultMonitor:
    def __init__(
        self, config: Config, panel: Panel, watches: Mapping[str, SourceTracker], now: float
    ) -> None:
        self.roster = Roster(config)
        self.troubles: dict[str, str] = {}
        self._panel = panel
        self._links = [watch for watch in watches.values() if isinstance(watch, LinkTracker)]
        self._sensors = [watch for watch in watches.values() if isinstance(watch, SensorTracker)]
        self._onsets: dict[str, float] = {}
        self._reported: dict[str, str] = {}
        self._working: set[str] = set()
        self._switched = now

    def connection_changed(self, now: float) -> None:
        self._switched = now
        self._working.clear()

    def report(self, subject: str, detail: str | None) -> None:
        """Take the router's own trouble, or with None its end."""
        if detail:
            self._reported[subject] = detail
        else:
            self._reported.pop(subject, None)

    def review(self, now: float) -> list[str]:
        """Raise and clear troubles, and return the subjects of the new ones."""
        faults = list(self._faults(now))
        self._onsets = {fault.subject: self._onsets.get(fault.subject, now) for fault in faults}
        before = self.troubles
        self.troubles = {
            fault.subject: fault.detail[:1000]
            for fault in faults
            if fault.subject in before or now - self._onsets[fault.subject] >= fault.grace
        }
        cleared = {subject: detail for subject, detail in before.items() if subject not in self.troubles}
        if cleared.pop(_BROKER, None):
            self._panel.say(EventType.BROKER_RESTORED, "the broker is back", now)
        if cleared:
            detail = f"no longer so: {join_limited(cleared.values(), '; ')}"
            self._panel.say(EventType.TROUBLE_CLEARED, detail, now, sources=list(cleared))
        raised = [subject for subject in self.troubles if subject not in before]
        self.announce(raised, now)
        return raised

    def came_with_outage(self, subject: str) -> bool:
        """Whether a trouble was there as soon as the router or the broker came back."""
        return self._onsets[subject] - self._switched < WARM_UP_SECONDS

    def announce(self, subjects: list[str], now: float) -> None:
        """What fails together is told together, so that a dead bridge is one notification."""
        for subject in _OWN_EVENTS.keys() & subjects:
            self._panel.say(_OWN_EVENTS[subject], self.troubles[subject], now, sources=[subject])
        if rest := [subject for subject in subjects if subject not in _OWN_EVENTS]:
            detail = join_limited((self.troubles[subject] for subject in rest), "; ")
            self._panel.say(EventType.TROUBLE, detail, now, source=rest[0], sources=rest)

    def _faults(self, now: float) -> Iterator[Fault]:
        yield from (Fault(subject, detail, grace=0) for subject, detail in self._reported.items())
        if not self._panel.connected:  # nothing can be learnt, so other troubles stand as they are
            yield from (Fault(*it) for it in self.troubles.items() if not _is_own(it[0]))
            yield Fault(_BROKER, self._outage(), SILENCE_SECONDS)
            return
        yield from self._sensor_faults()
        warm = now - self._switched >= WARM_UP_SECONDS
        told = {f"{link.source.name}: {link.detail}" for link in self._links if link.active is None}
        for fault in (*self.roster.faults(now, told), *self._link_faults(now)):
            yield fault if warm else fault._replace(grace=math.inf)

    def _outage(self) -> str:
        alert = self._panel.kept.alert
        during = f"; the panel is {self._panel.state} because {alert.cause}" if alert else ""
        return f"the broker is lost, so no sensor or command reaches the alarm{during}"

    def _sensor_faults(self) -> Iterator[Fault]:
        # An open door is expected in the entry delay, and old news in an alarm.
        at_rest = self._panel.state not in (AlarmState.PENDING, AlarmState.TRIGGERED)
        for watch in self._sensors:
            source, state = watch.source, watch.state
            if state.unavailable:
                yield Fault(source.id, f"{source.name} is unavailable: {state.unavailable}")
            elif state.active and source.kind == "tamper":
                yield Fault(source.id, f"{source.name} is tampered with", grace=0)
            elif state.active and self._must_be_shut(source) and (at_rest or source.id in self.troubles):
                yield Fault(source.id, f"{source.name} is open, and is watched again once it closes")
            if state.warning:
                yield Fault(f"{source.id}:warning", f"{source.name}: {state.warning}")

    def _must_be_shut(self, source: Source) -> bool:
        return source.is_opening and not source.rules.allow_open and self._panel.watches(source)

    def _link_faults(self, now: float) -> Iterator[Fault]:
        fallen = []
        for link in self._links:
            source = link.source
            if link.is_silent(now):
                self._working.discard(source.id)
                yield Fault(source.id, f"link {source.name} is silent: its detector does not report", grace=0)
            elif link.active is None:
                yield Fault(source.id, f"link {source.name} is silent: {link.detail or 'no data'}")
                if source.id in self._working:
                    fallen.append(link)
            else:
                self._working.add(source.id)
        yield from self._jamming(fallen)

    def _jamming(self, fallen: list[LinkTracker]) -> Iterator[Fault]:
        """Links that fell silent together, although every service that serves them lives on."""
        fallen.sort(key=lambda link: link.changed)
        together = {
            link.source.name: link.changed
            for pair in pairwise(fallen)
            for link in pair
            if pair[1].changed - pair[0].changed <= _TOGETHER_SECONDS
        }
        if together:
            alive = all(
                self.roster.lived_through(service, max(together.values())) for service in _LINK_SERVICES
            )
            detail = f"possible jamming: links {join_limited(together)} went silent together"
            yield Fault(_JAMMING, detail, GRACE_SECONDS if alive else math.inf)


def _is_own(subject: str) -> bool:
    """Whether the router can judge it without the broker."""
    return subject.partition(":")[0] in (_BROKER, "storage", "users", "notify")
