"""Seeing whether Home Assistant's recorder would store a code that is typed into it."""

import asyncio
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from wavewarden.home_assistant.websocket import HomeAssistantApi, HomeAssistantError
from wavewarden_schemas.messages.base import new_id

PHONE_EVENTS = ("mobile_app_notification_action", "ios.notification_action_fired")
EXCLUSION = "\n      - ".join(("recorder:\n  exclude:\n    event_types:", "call_service", *PHONE_EVENTS))
"""What a user adds to `configuration.yaml` to keep codes out of the recorder."""

_NAME = "Wavewarden"
_LOOK_SECONDS = 2.0
_LOOKS = 45  # the recorder writes every 5 s by default; users with an SD card set up to a minute
_CLOCK_SLACK = timedelta(hours=1)  # between our clock and Home Assistant's


class Exclusions(NamedTuple):
    """Where a code can be typed without being recorded. What has not been seen counts as recorded."""

    panel: bool = False
    phone: bool = False


async def recorder_exclusions(api: HomeAssistantApi, panel: str) -> Exclusions:
    """Try the recorder with harmless events. It leaves a line or two in the logbook of the entity `panel`."""
    if "recorder" not in (await api.command("get_config"))["components"]:
        return Exclusions(panel=True, phone=True)
    call = {"action": "persistent_notification.dismiss", "data": {"notification_id": "wavewarden_check"}}
    if not await _is_excluded(api, panel, [call], "the panel"):
        return Exclusions()
    presses = [{"event": event, "event_data": {"action": "WAVEWARDEN_CHECK"}} for event in PHONE_EVENTS]
    return Exclusions(panel=True, phone=await _is_excluded(api, panel, presses, "a phone"))


async def _is_excluded(api: HomeAssistantApi, panel: str, steps: list[dict[str, Any]], place: str) -> bool:
    """No API shows the recorder's settings. But the logbook gives as the cause of an entry the first recorded
    event of the same script. That is our marker only if the steps before the marker were not recorded.
    """
    message = f"checked whether codes from {place} are recorded ({new_id()})"
    marker = {"event": "script_started", "event_data": {"name": _NAME}}
    entry = {"event": "logbook_entry", "event_data": {"name": _NAME, "message": message, "entity_id": panel}}
    since = (datetime.now(UTC) - _CLOCK_SLACK).isoformat()
    try:
        await api.command("execute_script", sequence=[*steps, marker, entry])
        for _ in range(_LOOKS):
            await asyncio.sleep(_LOOK_SECONDS)
            for row in await api.command("logbook/get_events", start_time=since, entity_ids=[panel]):
                if row.get("message") == message:
                    return bool(row.get("context_event_type") == marker["event"])
    except HomeAssistantError:  # there is no logbook, or it is too slow
        pass
    return False
