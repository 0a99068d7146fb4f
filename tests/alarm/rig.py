"""The alarm's core in a house where time is a number, among detectors that keep their heartbeats."""

import itertools
import json

from wavewarden.alarm_router.core.commands import CodeOwner, CommandHandler
from wavewarden.alarm_router.core.engine import TICK_SECONDS, AlarmEngine, Restored
from wavewarden.alarm_router.core.state import EngineState
from wavewarden.alarm_router.outputs.state_messages import detail_view, sources_view
from wavewarden.runtime.registry import needed_services
from wavewarden.sensors.reader import SensorReader
from wavewarden.sensors.state import Unverified
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.commands import Command
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, Evidence, Status

OWNERS = {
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
AREAS = {"house": {"zones": ["hall", "kitchen", "study"]}, "garage": {"zones": ["garage"]}}


def configuration(away=None, sensors=None, **alarm):
    """`sensors` adds to the usual ones."""
    modes = {"away": {"exit_delay": 30, "entry_delay": 20, **(away or {})}, **alarm.pop("modes", {})}
    return Config.model_validate(
        {
            "sensors": {
                name: {"topic": f"z/{name}", "kind": kind, "zone": zone}
                for name, (kind, zone) in (SENSORS | (sensors or {})).items()
            },
            "links": {name: {"source": f"serial:/dev/{name}", "zone": zone} for name, zone in LINKS.items()},
            "tags": {"keys": {"id": "c0:ff:ee:11:22:33"}},
            "walks": {},
            "alarm": {"modes": modes, **alarm},
        }
    )


class Rig:
    def __init__(self, config=None, *, heard=True, **alarm):
        """With `heard`, every sensor has reported that it is closed or clear."""
        self.config = config or configuration(**alarm)
        self.now, self.events, self.incidents = 1000.0, [], {}
        self.services = {service: [] for service in needed_services(self.config)}
        self.verdicts = {("link", name): {"active": False} for name in self.config.links}
        self.readers = {name: SensorReader(name, sensor) for name, sensor in self.config.sensors.items()}
        self._sequence, self._beaten, self._supervised = itertools.count(), 0, 0
        self._start(EngineState(), [])
        self.connection(True)
        for name in self.readers if heard else ():
            self.sensor(name, False)

    @property
    def unix(self):
        return self.engine.log.unix(self.now)

    @property
    def area(self):
        return self.engine.main_area

    @property
    def panel(self):
        return self.area.panel

    @property
    def state(self):
        return self.panel.state

    @property
    def troubles(self):
        return {subject: problem.text for subject, problem in self.engine.faults.troubles.items()}

    def detail(self, area=None):
        return detail_view(self.engine, self.engine.areas.get(area), self.commands, self.now)

    def status(self, source):
        return next(it for it in sources_view(self.engine, self.now).sources if it.source == source)

    def mover(self, name, word):
        self.engine.on_mover(name, word, self.now)
        self._collect()

    def said(self, event_type):
        return [event for event in self.events if event.event_type == event_type]

    def command(self, action, code="0123", **options):
        try:
            return self.commands.execute(
                Command(action=action, code=code, **options), OWNERS.get(code), self.now
            )
        finally:
            self._collect()

    def armed(self, mode="away"):
        self.command(f"ARM_{mode}", skip_delay=True)
        return self

    def sensor(self, name, active, *, retained=False):
        report = {"contact": not active, "occupancy": active, "linkquality": next(self._sequence)}
        report["tamper"] = active and name == "box"
        report |= dict.fromkeys(("smoke", "gas", "water_leak", "vibration"), active)
        self.hear(name, json.dumps(report).encode(), retained=retained)

    def hear(self, name, payload, *, retained=False):
        self._change(self.readers[name].read(payload, self.unix, retained=retained))

    def pulse(self, name):
        self.sensor(name, True)
        self.sensor(name, False)

    def available(self, name, online):
        self._change(
            self.readers[name].read_availability(
                "availability", b"online" if online else b"offline", self.unix
            )
        )

    def verdict(self, kind, source, active, **fields):
        self.verdicts[kind, source] = {"active": active, **fields}
        return self._send_verdict(kind, source)

    def move(self, link, seconds, **fields):
        self.verdict("link", link, True, **fields)
        self.wait(seconds)
        self.verdict("link", link, False)

    def evidence(self, evidence):
        self.engine.on_evidence(evidence, self.now)
        self._collect()

    def connection(self, up):
        self.engine.on_connection(up, self.now)
        self._collect()

    def restart(self, down=0):
        """Keep only what the database would. The broker is then still to be connected."""
        state = EngineState.model_validate_json(self.engine.state.model_dump_json())
        state.shift(down)
        stopped, self.now = self.unix, self.now + down
        self.readers = {
            name: SensorReader(name, self.config.sensors[name], it.state.doubted(Unverified.GAP, stopped))
            for name, it in self.readers.items()
        }
        self._start(state, [it for area in self.engine.areas.values() if (it := area.recorder.incident)])

    def wait(self, seconds, step=TICK_SECONDS):
        end = self.now + seconds
        while self.now < end:
            self.now = min(self.now + step, end)
            if self.panel.connected and self.now - self._beaten >= HEARTBEAT_SECONDS - 1e-6:
                self._beat()
            self.engine.tick(self.now)
            if self.now - self._supervised >= 1 - 1e-6:
                self._supervised = self.now
                self.engine.review_faults(self.now)
            self._collect()

    def beat(self, service, instance="main", claims=None):
        status = Status(
            service=service,
            instance=instance,
            state="online",
            run=f"{service}-{instance}",
            claims=claims or self.engine.faults.services.needed[service],
            problem_details=self.services.get(service, []),
        )
        self.engine.faults.services.update(status, self.now)

    def _start(self, state, incidents):
        remembered = {name: reader.state for name, reader in self.readers.items()}
        self.engine = AlarmEngine(
            self.config, self.now, 1_800_000_000, Restored(state, remembered, incidents)
        )
        self.commands = CommandHandler(self.engine, has_users=True, find_incident=self.incidents.get)

    def _beat(self):
        self._beaten = self.now
        for service in self.services:
            self.beat(service)
        for kind, source in self.verdicts:
            self._send_verdict(kind, source)

    def _send_verdict(self, kind, source):
        evidence = Evidence(
            kind=kind, source=source, run="r", sequence=next(self._sequence), **self.verdicts[kind, source]
        )
        self.evidence(evidence)
        return evidence

    def _change(self, change):
        if change:
            self.engine.on_sensor(change, self.now)
            self._collect()

    def _collect(self):
        events, incidents = self.engine.log.drain()
        self.events += events
        self.incidents.update((incident.id, incident) for incident in incidents)
