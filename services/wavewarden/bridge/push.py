"""Notifications as Home Assistant's phone apps take them, and the presses of their buttons."""

import base64
from typing import Any

from pydantic import BaseModel

from wavewarden_schemas.messages.bridge import Push, PushButton
from wavewarden_schemas.messages.commands import Action, Command
from wavewarden_schemas.names import Name

# Android plays this channel at the volume of an alarm clock, also on a silenced phone.
_URGENT = {
    "channel": "alarm_stream",
    "importance": "max",
    "push": {"interruption-level": "critical", "sound": {"name": "default", "critical": 1, "volume": 1.0}},
}
# Android fixes a channel's importance at its first use, so this is not the blueprint's old channel.
_ORDINARY = {
    "channel": "Wavewarden alerts",
    "importance": "high",
    "push": {"interruption-level": "time-sensitive"},
}
_AT_ONCE = {"ttl": 0, "priority": "high"}  # or a dozing Android phone holds it back for minutes
_BUTTON_MARK = "WAVEWARDEN_COMMAND_"


class PushAction(BaseModel, defer_build=True, hide_input_in_errors=True):
    """What a button stands for. The phone hands it back, so a button still works after a restart."""

    prefix: str
    """Which installation sent it, where several share one Home Assistant."""
    phone: Name
    command: dict[str, str | bool | list[str]]

    @property
    def encoded(self) -> str:
        """In capitals, which every version of the apps leaves as they are."""
        return _BUTTON_MARK + base64.b32encode(self.model_dump_json().encode()).decode().rstrip("=")

    @classmethod
    def decode(cls, action: str) -> "PushAction | None":
        """None for somebody else's button. Raises ValueError for one of ours that is damaged."""
        if not action.startswith(_BUTTON_MARK):
            return None
        encoded = action.removeprefix(_BUTTON_MARK)
        return cls.model_validate_json(base64.b32decode(encoded + "=" * (-len(encoded) % 8)))


def notification(push: Push, prefix: str, page: str, *, takes_codes: bool) -> dict[str, Any]:
    """The data of the notify action. Unless `takes_codes`, a button that needs a code opens `page`."""

    def action(button: PushButton) -> dict[str, Any]:
        # Any client of the usual broker can send a push, and must not get a code for disarming by a trick.
        title = "Disarm" if _disarms(button) else button.title
        if button.asks_code and not takes_codes:
            return {"action": "URI", "title": title, "uri": page}
        press = PushAction(prefix=prefix, phone=push.phone, command=button.command)
        field = {
            "behavior": "textInput",
            "textInputButtonTitle": title,
            "textInputPlaceholder": "Code",
        }
        guard = field if button.asks_code else {"authenticationRequired": True}  # the phone must be unlocked
        return {"action": press.encoded, "title": title, **guard}

    data = {
        **_AT_ONCE,
        **(_URGENT if push.urgent else _ORDINARY),
        **({"tag": push.tag} if push.tag else {}),
        "clickAction": page,  # Android
        "url": page,  # iOS
        "actions": [action(button) for button in push.buttons],
    }
    # The apps obey a message that is one word, such as `command_screen_on`, and Android reads HTML.
    message = push.body if " " in push.body.strip() else f"{push.body.strip() or push.title}."
    return {"title": _without_markup(push.title), "message": _without_markup(message), "data": data}


def _disarms(button: PushButton) -> bool:
    return Command.model_validate(button.command).action is Action.DISARM


def _without_markup(text: str) -> str:
    return text.replace("<", "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}")
