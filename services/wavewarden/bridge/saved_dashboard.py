"""Keeping our dashboard in Home Assistant up to date, for as long as nobody else has changed it."""

import hashlib
import json
from typing import Any

from wavewarden.home_assistant.discovery import slug
from wavewarden.home_assistant.websocket import CommandFailedError, HomeAssistantApi

_CHECKSUM = "wavewarden_checksum"  # the editor keeps this key, and so leaves it wrong
_LOOKS = {"title": "Alarm", "icon": "mdi:shield-home-outline"}


def dashboard_path(prefix: str) -> str:
    """Home Assistant wants a hyphen in it."""
    return "-".join([*filter(None, slug(prefix).lower().replace("_", "-").split("-")), "alarm"])


async def save_dashboard(api: HomeAssistantApi, prefix: str, document: dict[str, Any]) -> bool:
    """Create or replace it. False if the dashboard at its path was made or edited by the user."""
    path = dashboard_path(prefix)
    listed = next(
        (it for it in await api.command("lovelace/dashboards/list") if it["url_path"] == path), None
    )
    signed = document | {_CHECKSUM: _checksum(document)}
    if listed is None:
        await api.command("lovelace/dashboards/create", url_path=path, **_LOOKS)
    else:
        try:
            stored = await api.command("lovelace/config", url_path=path)
        except CommandFailedError:  # nothing is saved in it: the user's, or we were cut off half-way
            if not _LOOKS.items() <= listed.items():
                return False
        else:
            if stored == signed:
                return True
            if stored.pop(_CHECKSUM, None) != _checksum(stored):
                return False
    await api.command("lovelace/config/save", url_path=path, config=signed)
    return True


def _checksum(document: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:16]
