"""NFC tags and buttons that act for a user, with no code."""

import hmac
import math
from collections.abc import Callable, Collection
from functools import partial

from wavewarden.alarm_router.access.users import Users
from wavewarden.alarm_router.core.area import Area
from wavewarden.alarm_router.core.commands import CommandHandler
from wavewarden.alarm_router.core.permissions import CommandRefusedError
from wavewarden.alarm_router.keypads.zigbee_actions import ZigbeeAction, follow_actions
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.config.access import AlarmButton
from wavewarden_schemas.messages.access import ButtonPress
from wavewarden_schemas.messages.commands import Action, Command
from wavewarden_schemas.messages.service import Problem

_BOUNCE_SECONDS = 5  # a phone held to a tag reads it again and again, which would toggle back


class Buttons:
    """Turns presses into commands. Build it in the actor's `start`."""

    def __init__(
        self, actor: Actor, commands: CommandHandler, on_zigbee_press: Callable[[str], object]
    ) -> None:
        self._actor, self._commands, self._on_zigbee_press = actor, commands, on_zigbee_press
        self._buttons = actor.config.alarm.buttons if actor.config.alarm else {}
        self._pressed: dict[str, float] = {}
        for name, button in self._buttons.items():
            if button.device:
                follow_actions(actor, button.device, partial(self._on_action, name))

    def verify(self, press: ButtonPress, now: float) -> None:
        """Refuse a press that did not come from the bridge. Guessing a tag counts like guessing a code."""
        button = self._buttons.get(press.button)
        if button and button.action == "panic":
            return
        secret = button.secret(self._actor.config.home_assistant) if button else ""
        if button and button.entity and not secret:
            raise CommandRefusedError(
                "not_allowed", f"give the router home_assistant.token, to verify {press.button}"
            )
        self._commands.guard.refuse_while_locked(press.secret or "none", now)
        if not (secret and hmac.compare_digest(secret.encode(), press.secret.encode())):
            self._commands.guard.check(press.secret or "none", None, now)

    def command(self, name: str, users: Users, now: float) -> tuple[Command | None, str | None]:
        """What a press asks for, or None if it only bounced, and the user whom it acts for."""
        button, last = self._buttons[name], self._pressed.get(name, -math.inf)
        if name in users.revoked:
            raise CommandRefusedError("revoked", f"{name} was used, but it is revoked")
        if button.action != "panic" and not users.named(button.user or ""):
            raise CommandRefusedError("not_allowed", f"{name} acts for {button.user}, who is not a user")
        self._pressed[name] = now
        if button.action == "toggle" and now - last < _BOUNCE_SECONDS:
            return None, button.user
        action = _action(button, self._commands.areas_named(button.area).values())
        return Command(action=action, area=button.area), button.user

    def problem(self, users: Users) -> Problem | None:
        """A button that cannot work should be known before somebody stands at the door with it."""
        for name, button in self._buttons.items():
            if button.action != "panic" and name not in users.revoked and not users.named(button.user or ""):
                cause, fix = (
                    f"{name} acts for {button.user}, who is not a user",
                    "add the user, or remove the button",
                )
                return Problem(subject="buttons", code="unknown_user", cause=cause, fix=fix)
        return None

    def _on_action(self, name: str, report: ZigbeeAction) -> None:
        press = self._buttons[name].press
        if press is None or press.casefold() == (report.action or "").casefold():
            self._on_zigbee_press(name)


def _action(button: AlarmButton, areas: Collection[Area]) -> Action:
    """With only some areas armed, and no alarm, whoever toggles is taken to be leaving."""
    if button.action != "toggle":
        return Action(button.action.upper())
    disarms = any(it.panel.data.alert for it in areas) or all(it.panel.data.mode for it in areas)
    return Action.DISARM if disarms else Action.ARM_AWAY
