"""The alarm's core in a house where time is a number, among detectors that keep their heartbeats."""

import itertools
import json

from wavewarden.alarm_router.core.commands import CodeOwner, CommandHandler
from wavewarden.alarm_router.core.engine import TICK_SECONDS, AlarmEngine
from wavewarden.alarm_router.core.events import EventLog
from wavewarden.alarm_router.core.state import PanelState
from wavewarden.runtime.registry import needed_services
from wavewarden.sensors.reader import SensorReader
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Command
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, Evidence, Status

HOLDERS = {
    "0123": CodeOwner("ann"),
    "1111": CodeOwner("cleaner", may_disarm=False),
    "2222": CodeOwner("guest", may_arm=False),
}
SENSORS = {
    "door": ("door", "hall"),
    "back_door": ("door", "kitchen"),
    "window": ("window", "study"),
    "box": ("tamper", "hall"),
    "pir": ("motion", "hall"),
    "garage_pir": ("motion", "garage"),
}
LINKS = {"hall": "hall", "study": "study", "landing": "hall"}


def configuration(away=None, **alarm):
    modes = {"away": {"exit_delay": 30, "entry_delay": 20, **(away or {})}, **alarm.pop("modes", {})}
    return Config.model_validate(
        {
            "sensors": {
                name: {"topic": f"z/{name}", "kind": kind, "zone": zone}
                for name, (kind, zone) in SENSORS.items()
            },
            "links": {name: {"source": f"serial:/dev/{name}", "zone": zone} for name, zone in LINKS.items()},
            "tags": {"keys": {"id": "c0:ff:ee:11:22:33"}},
            "walks": {},
            "alarm": {"modes": modes, **alarm},
        }
    )


class Rig:
    def __init__(self, config=None, **alarm):
        self.config = config or configuration(**alarm)
        self.now, self.events, self.incidents = 1000.0, [], {}
        self.services = {service: [] for service in needed_services(self.config)}
        self.verdicts = {("link", name): {"active": False} for name in self.config.links}
        self.readers = {name: SensorReader(name, sensor) for name, sensor in self.config.sensors.items()}
        self._sequence, self._beaten, self._supervised = itertools.count(), 0, 0
        self._start(PanelState(), EventLog(1_800_000_000))
        self.connection(True)

    @property
    def panel(self):
        return self.guard.panel

    @property
    def state(self):
        return self.panel.state

    @property
    def troubles(self):
        return self.guard.supervisor.troubles

    def said(self, event_type):
        return [event for event in self.events if event.event_type == event_type]

    def command(self, action, code="0123", **options):
        try:
            return self.keypad.obey(Command(action=action, code=code, **options), HOLDERS.get(code), self.now)
        finally:
            self._collect()

    def armed(self, mode="away"):
        self.command(f"ARM_{mode}", skip_delay=True)
        return self

    def sensor(self, name, active, *, retained=False):
        report = {"contact": not active, "occupancy": active, "linkquality": next(self._sequence)}
        report["tamper"] = active and name == "box"
        self.hear(name, json.dumps(report).encode(), retained=retained)

    def hear(self, name, payload, *, retained=False):
        self._change(self.readers[name].read(payload, retained=retained))

    def pulse(self, name):
        self.sensor(name, True)
        self.sensor(name, False)

    def available(self, name, online):
        self._change(
            self.readers[name].read_availability("availability", b"online" if online else b"offline")
        )

    def verdict(self, kind, source, active, **fields):
        self.verdicts[kind, source] = {"active": active, **fields}
        return self._testify(kind, source)

    def move(self, link, seconds, **fields):
        self.verdict("link", link, True, **fields)
        self.wait(seconds)
        self.verdict("link", link, False)

    def evidence(self, evidence):
        self.guard.evidence(evidence, self.now)
        self._collect()

    def connection(self, up):
        self.guard.connection(up, self.now)
        self._collect()

    def restart(self, down=0):
        """Keep only what the database would. The broker is then still to be connected."""
        kept, old = PanelState.model_validate_json(self.panel.kept.model_dump_json()), self.guard.journal
        kept.shift(down)
        self.now += down
        self.readers = {
            name: SensorReader(name, self.config.sensors[name], it.state) for name, it in self.readers.items()
        }
        self._start(kept, EventLog(old.epoch, old.incident))

    def wait(self, seconds, step=TICK_SECONDS):
        end = self.now + seconds
        while self.now < end:
            self.now = min(self.now + step, end)
            if self.panel.connected and self.now - self._beaten >= HEARTBEAT_SECONDS - 1e-6:
                self._beat()
            self.guard.tick(self.now)
            if self.now - self._supervised >= 1 - 1e-6:
                self._supervised = self.now
                self.guard.supervise(self.now)
            self._collect()

    def beat(self, service, instance="main", claims=()):
        status = Status(
            service=service,
            instance=instance,
            state="online",
            run="r",
            claims=list(claims),
            problems=self.services.get(service, []),
        )
        self.guard.supervisor.roster.take(status, self.now)

    def _start(self, kept, journal):
        remembered = {name: reader.state for name, reader in self.readers.items()}
        self.guard = AlarmEngine(self.config, kept, journal, remembered, self.now)
        self.keypad = CommandHandler(self.guard)
        self.keypad.has_users = True

    def _beat(self):
        self._beaten = self.now
        for service in self.services:
            self.beat(service)
        for kind, source in self.verdicts:
            self._testify(kind, source)

    def _testify(self, kind, source):
        evidence = Evidence(
            kind=kind, source=source, run="r", sequence=next(self._sequence), **self.verdicts[kind, source]
        )
        self.evidence(evidence)
        return evidence

    def _change(self, change):
        if change:
            self.guard.sensor(change, self.now)
            self._collect()

    def _collect(self):
        events, incidents = self.guard.journal.take()
        self.events += events
        self.incidents.update((incident.id, incident) for incident in incidents)
