"""The sirens and the recipients: whether anybody would learn of an alarm."""

from collections.abc import Iterator

from wavewarden.alarm_router.outputs.sounder_topics import all_sirens
from wavewarden.alarm_router.outputs.zigbee_sirens import siren_control
from wavewarden.setup.doctor.checks.panel import PanelCheck
from wavewarden.setup.doctor.checks.zigbee import ZigbeeCheck
from wavewarden.setup.doctor.results import CheckResult, fail, note, ok
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.config.outputs import SirenOutput
from wavewarden_schemas.config.root import Config

_CONNECT = "set home_assistant.url and token"


class OutputsCheck:
    """Checks the outputs by the settings, by Zigbee2MQTT's list and by the router's troubles."""

    def __init__(self, config: Config, panel: PanelCheck, zigbee: ZigbeeCheck) -> None:
        self._config, self._panel, self._zigbee = config, panel, zigbee

    def results(self) -> Iterator[CheckResult]:
        if alarm := self._config.alarm:
            yield from map(self._siren, all_sirens(alarm))
            yield from self._recipients(alarm)

    def _siren(self, siren: SirenOutput) -> CheckResult:
        subject, detail = f"siren {siren.name}", self._panel.detail
        troubles = (
            (it for it in detail.troubles if f"{it.subject}:".startswith(f"siren:{siren.name}:"))
            if detail
            else ()
        )
        if trouble := next(iter(troubles), None):
            cause = trouble.detail.removesuffix(f"; {trouble.fix}")
            return fail(subject, cause, trouble.fix or "check its power, its range and its name")
        if siren.entity and not self._config.home_assistant.url:
            return fail(subject, "Wavewarden is not connected to Home Assistant", _CONNECT)
        if siren.device and not detail:  # a running router follows a rename, and speaks for it
            if misnamed := self._zigbee.misnamed(subject, siren.device, "device"):
                return misnamed
            if (device := self._zigbee.listed(siren.device)) is None:
                return fail(
                    subject, "no sign of Zigbee2MQTT", "start its `device` with the bridge's base topic"
                )
            if not siren_control(device, 1):
                return fail(
                    subject, "it has no controls that are known as a siren's", "give its topic and payloads"
                )
        return ok(subject, "no fault is known; only the siren test shows that it sounds")

    def _recipients(self, alarm: Alarm) -> Iterator[CheckResult]:
        for name, recipient in alarm.notify.items():
            if recipient.phone and not (self._config.home_assistant.url or self._panel.detail):
                yield fail(f"recipient {name}", "a phone is reached through Home Assistant", _CONNECT)
        if any(all_sirens(alarm)) and not alarm.notify:
            detail = "nobody is notified, so unconfirmed alarms and trouble go unseen"
            yield note("recipients", detail, "add a phone or a URL under alarm.notify")
