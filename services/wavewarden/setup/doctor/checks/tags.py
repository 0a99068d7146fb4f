"""Each BLE receiver, and whether any of them hears each tag."""

from collections.abc import Iterator

from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.doctor.checks.services import ServicesCheck
from wavewarden.setup.doctor.results import CheckResult, fail, note, ok
from wavewarden.setup.receivers import Receivers
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.tags import identity
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.tags import TAG_RECEIVERS, TAG_STATE

_THEENGS_DEFAULT = "theengsgateway"


class TagsCheck:
    """Checks receivers and tags. It also asks rssi-collector, which has listened for longer."""

    def __init__(self, config: Config, snapshot: BrokerSnapshot, services: ServicesCheck) -> None:
        self._config, self._services = config, services
        self._receivers = Receivers(config, snapshot) if config.tags else None
        self._states, self._counts = snapshot.latest(TAG_STATE), snapshot.latest(TAG_RECEIVERS)

    def results(self) -> Iterator[CheckResult]:
        if self._receivers:
            yield from self._of_receivers(self._receivers)
            yield from (self._of_tag(name, self._receivers) for name in self._config.tags)

    def _of_receivers(self, receivers: Receivers) -> Iterator[CheckResult]:
        for name, readings in sorted(receivers.online.items()):
            yield ok(f"receiver {name}", f"online, {readings} readings")
        if _THEENGS_DEFAULT in receivers.online:
            cause = "every Theengs Gateway has this name at first, so several would pass for one receiver"
            fix = "put its room in place of TheengsGateway in its `publish_topic` and `lwt_topic`"
            yield note(f"receiver {_THEENGS_DEFAULT}", cause, fix)
        for name in sorted(receivers.offline):
            fix = "check its power and Wi-Fi; if it is gone for good, list it in scanners.ignore"
            yield fail(f"receiver {name}", "it is offline", fix)
        for pattern, fault in receivers.unreadable.items():
            yield fail("receivers", f"a message on {pattern} cannot be read: {fault}", "check its sender")
        collected = self._services.claims(Service.RSSI_COLLECTOR)
        if receivers.online or any((it := self._counts.get(tag=tag)) and it.working for tag in collected):
            return
        if not collected and (self._config.scanners.adapters or self._config.scanners.file):
            fix = "start `wavewarden run`, and look again"
            yield note("receivers", "local ones are not checked yet", fix)
        else:
            fix = "connect a scanner to this broker, and check `scanners`; a slow one needs --listen 70"
            yield fail("receivers", "none is heard", fix)

    def _of_tag(self, name: str, receivers: Receivers) -> CheckResult:
        subject = f"tag {name}"
        if heard := receivers.strongest.get(identity(self._config.tags[name].id)):
            return ok(subject, f"heard best by {heard.receiver}, at {heard.rssi:.0f} dBm")
        state = self._states.get(tag=name) if name in self._services.claims(Service.MOLD_DETECTOR) else None
        if state and state.present:
            return ok(subject, "at home")
        nearest = ", ".join(receivers.nearest()[:3])
        others = f"; the nearest devices are {nearest}" if nearest else ""
        fix = f"if it is at home, check its battery and its `id`{others}"
        return note(subject, "no receiver hears it", fix)
