"""The panel: its users, its sources and its own trouble; or the other panel that the detectors follow."""

import os
from collections.abc import Iterator

from wavewarden.alarm_router.access.users import read_users
from wavewarden.alarm_router.outputs.sounder_topics import all_sirens
from wavewarden.errors import WavewardenError
from wavewarden.mqtt.client import Incoming
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.doctor.checks.services import RESTART, ServicesCheck
from wavewarden.setup.doctor.results import CheckResult, fail, note, ok, reported
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import EventType, PanelDetail, SourceStatus
from wavewarden_schemas.names import AlarmState, Service, SourceId
from wavewarden_schemas.topics.alarm import ALARM_DETAIL, ALARM_SOURCES

_ADD_USER = "add one with `wavewarden user add NAME`"
_OWN_TROUBLES = {
    "users": _ADD_USER,
    "storage": "free some space in data_dir, and check the disk",
    "notify": "check that recipient's URL, and this machine's way to it",
    "router": "only one alarm-router may run",
    "settings": "correct the file, or disarm so that it can be applied",
    "jamming": "check the power of those links' radios, and look for what disturbs them",
}


class PanelCheck:
    """Checks the panel, and tells the other checks what a running router knows."""

    def __init__(self, config: Config, snapshot: BrokerSnapshot, services: ServicesCheck) -> None:
        self._config, self._services = config, services
        self._detail, self._sources = snapshot.latest(ALARM_DETAIL), snapshot.latest(ALARM_SOURCES)
        self._other_state: str | None = None
        if config.armed_topic:
            snapshot.follow(config.armed_topic, self._on_other_panel)

    @property
    def detail(self) -> PanelDetail | None:
        """What is retained outlives the router, so it counts only while the router is there."""
        return self._detail.get() if self._services.online(Service.ALARM_ROUTER) else None

    @property
    def sources(self) -> dict[str, SourceStatus]:
        told = self._sources.get() if self.detail else None
        return {it.source: it for it in told.sources} if told else {}

    def results(self) -> Iterator[CheckResult]:
        if self._config.armed_topic:
            yield self._other_panel(self._config.armed_topic)
        if self._config.alarm:
            if not (self._config.links or self._config.sensors):
                yield fail("alarm", "nothing can set it off", "add a door or motion sensor, or a link")
            if self._config.alarm.trial:
                fix = "remove alarm.trial when you are satisfied"
                yield note("alarm", "it is only on trial: nothing sounds and nothing is sent", fix)
            elif not self._is_heard:
                fix = "add a siren under alarm.sirens, or a phone or URL under alarm.notify"
                yield fail(
                    "alarm", "nobody would learn of an alarm: there is no siren and nobody to notify", fix
                )
            yield from self._running(detail) if (detail := self.detail) else ()

    def stored_results(self) -> Iterator[CheckResult]:
        """Running services may have their data on another machine, and speak for it themselves."""
        folder = self._config.data_dir
        if not any(map(self._services.online, Service)):
            nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
            if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)):  # noqa: PTH112  # never raises
                yield fail("data", f"cannot write to {nearest}", "let this user do so, or change data_dir")
        if self._config.alarm and not self.detail:
            yield self._users()

    @property
    def _is_heard(self) -> bool:
        if (alarm := self._config.alarm) is None:
            return False
        wishes = (recipient.events for recipient in alarm.notify.values())
        return any(all_sirens(alarm)) or any(it is None or EventType.TRIGGERED in it for it in wishes)

    def _users(self) -> CheckResult:
        try:
            users = read_users(self._config.data_dir)
        except WavewardenError as error:
            return reported("users", error, "run this as the user that the services run as")
        if not users.can_disarm:
            return fail("users", "no user can disarm, so the panel will not arm", _ADD_USER)
        return ok("users", ", ".join(user.name for user in users.users))

    def _running(self, detail: PanelDetail) -> Iterator[CheckResult]:
        for trouble in detail.troubles:
            if fix := _OWN_TROUBLES.get(SourceId(trouble.subject).family):
                yield fail("alarm", trouble.detail, fix)
        if changed := sorted(self.sources.keys() ^ self._config.alarm_sources.keys()):
            yield fail("alarm", f"the router and the file disagree on {', '.join(changed)}", RESTART)
        if detail.state is AlarmState.DISARMED and detail.not_ready:
            for reason in dict.fromkeys(detail.not_ready.values()):
                yield note("alarm", f"not ready to arm: {reason}", "see to that, or bypass it when arming")
        elif self._is_heard:
            yield ok("alarm", f"{detail.state}, ready to arm" if detail.state == "disarmed" else detail.state)

    def _on_other_panel(self, message: Incoming) -> None:
        self._other_state = message.payload[:50].decode(errors="replace").strip().lower()

    def _other_panel(self, topic: str) -> CheckResult:
        if self._other_state:
            return ok("panel", f"{topic} says {self._other_state}")
        fix = (
            "turn on MQTT in that panel, such as Alarmo, then arm and disarm it once; or correct armed_topic"
        )
        return fail("panel", f"{topic} holds no state, so the detectors take it as armed", fix)
