"""A Zigbee keypad: its keys become commands, and its lights and beeps follow the panel.

The words are those of `command_arm_with_transaction` and `arm_mode` in zigbee-herdsman-converters.
"""

import json
import math
from collections.abc import Callable, Collection
from functools import partial

from wavewarden.alarm_router.core.commands import CommandHandler
from wavewarden.alarm_router.core.panel import Panel
from wavewarden.alarm_router.keypads.zigbee_actions import ZigbeeAction, follow_actions
from wavewarden.mqtt.client import Incoming
from wavewarden.runtime.actor import Actor
from wavewarden.sealing.receiver import Respond
from wavewarden.sensors.topics import possible_bases
from wavewarden.sensors.zigbee_bridges import Listing, ZigbeeBridges
from wavewarden_schemas.config.access import Keypad
from wavewarden_schemas.messages.access import Answer
from wavewarden_schemas.messages.alarm import Mode
from wavewarden_schemas.messages.commands import Action, Command
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import AlarmState
from wavewarden_schemas.topics.base import Delivery

_KEYS = {
    "disarm": Action.DISARM,
    "arm_day_zones": Action.ARM_HOME,
    "arm_night_zones": Action.ARM_NIGHT,
    "arm_all_zones": Action.ARM_AWAY,
    "panic": Action.PANIC,
    "emergency": Action.PANIC,
}
_LIGHTS = {None: "disarm", Mode.HOME: "arm_day_zones", Mode.NIGHT: "arm_night_zones"}  # the weakest first
_DELAYS = {AlarmState.PENDING: "entry_delay", AlarmState.ARMING: "exit_delay"}  # the more urgent first
_CODE_REFUSALS = ("wrong_code", "code_required", "locked_out", "not_allowed")
_LONGEST_DELAY = 255  # seconds; Zigbee gives it one byte, and the converter rejects more
_RESENT_SECONDS = 10  # a transaction that returns within this time is the keypad trying again

Status = tuple[str, float | None]  # the keypad's word, and when its delay ends


def _availability_topics(keypad: Keypad) -> list[str]:
    """The topics that say whether it is online. Zigbee2MQTT forgets a keypad's lights when it restarts."""
    bridges = (f"{base}/bridge/state" for base in possible_bases(keypad.device))
    return [f"{keypad.device}/availability", *bridges]


class ZigbeeKeypad:
    """Connects one keypad to the panels of its areas. Build it in the actor's `start`."""

    def __init__(
        self,
        actor: Actor,
        name: str,
        keypad: Keypad,
        panels: Collection[Panel],
        submit: Callable[[Command, Respond], object],
    ) -> None:
        self._actor, self._keypad, self._panels, self._submit = actor, keypad, panels, submit
        self._shown: Status | None = None
        self._last_press: tuple[ZigbeeAction | None, float] = None, -math.inf
        self._unanswered = 0
        self._name = name
        self._faults: dict[str, str | None] = {}
        """Why it cannot be heard, by who says so."""
        follow_actions(actor, keypad.device, self._on_press)
        for topic in _availability_topics(keypad):
            actor.subscribe_raw(topic, self._on_availability)

    def show(self, *, again: bool = False) -> None:
        """Send the panels' state if it has changed. A keypad that awaits an answer gets that first."""
        status = _status(self._panels)
        if self._unanswered or (status == self._shown and not again):
            return
        self._shown = word, ends = status
        seconds = None if ends is None else min(max(round(ends - self._actor.clock.now()), 0), _LONGEST_DELAY)
        self._send(mode=word, **({} if seconds is None else {"delay": seconds}))

    @property
    def problem(self) -> Problem | None:
        """A dead keypad should be known before somebody needs it in the entry delay."""
        if (fault := next(filter(None, self._faults.values()), None)) is None:
            return None
        cause, fix = (
            f"the keypad {self._name} cannot be used: {fault}",
            "check it, and its name in the settings",
        )
        return Problem(subject=f"keypad:{self._name}", code="unavailable", cause=cause, fix=fix)

    def on_listing(self, listing: Listing) -> None:
        renamed = f"it is now {listing.topic}" if listing.topic != self._keypad.device else None
        self._faults["list"] = listing.absence or renamed

    def _on_availability(self, message: Incoming) -> None:
        who = "Zigbee2MQTT" if message.topic.endswith("/bridge/state") else "it"
        self._faults[message.topic] = f"{who} is offline" if b"offline" in message.payload else None
        if b"online" in message.payload:
            self.show(again=True)

    def _on_press(self, press: ZigbeeAction) -> None:
        if (action := _KEYS.get(press.action or "")) is None:
            return
        now, (last, at) = self._actor.clock.now(), self._last_press
        if press.action_transaction is not None and press == last and now - at < _RESENT_SECONDS:
            return
        self._last_press, self._unanswered = (press, now), self._unanswered + 1
        # Under a flood of commands, refusals go unanswered. The lights must not wait for ever.
        give_up = self._actor.after(_RESENT_SECONDS, self._stop_waiting)
        command = Command(action=action, code=press.action_code, area=self._keypad.area)
        self._submit(command, partial(self._answer, press, give_up.cancel))

    def _answer(self, press: ZigbeeAction, cancel_timer: Callable[[], object], answer: Answer) -> None:
        cancel_timer()
        if press.action_transaction is not None and _KEYS[press.action or ""] is not Action.PANIC:
            refusal = "invalid_code" if answer.reason in _CODE_REFUSALS else "not_ready"
            word = press.action if answer.status == "done" else refusal
            self._send(transaction=press.action_transaction, mode=word)
        self._stop_waiting()

    def _stop_waiting(self) -> None:
        self._unanswered = max(self._unanswered - 1, 0)
        self.show(again=True)

    def _send(self, **arm_mode: object) -> None:
        payload = json.dumps({"arm_mode": arm_mode}).encode()
        self._actor.publish_raw(f"{self._keypad.device}/set", payload, Delivery.COMMAND)


def connect_keypads(
    actor: Actor, commands: CommandHandler, submit: Callable[[Command, Respond], object]
) -> dict[str, ZigbeeKeypad]:
    bridges, connected = ZigbeeBridges(actor), {}
    for name, keypad in actor.config.alarm.keypads.items() if actor.config.alarm else ():
        panels = [area.panel for area in commands.areas_named(keypad.area).values()]
        connected[name] = ZigbeeKeypad(actor, name, keypad, panels, submit)
        bridges.follow(keypad.device, connected[name].on_listing)
    return connected


def _status(panels: Collection[Panel]) -> Status:
    """A keypad that is `in_alarm` makes a noise, so an alarm without the siren shows as armed."""
    if any(panel.siren for panel in panels):
        return "in_alarm", None
    for state, word in _DELAYS.items():
        if deadlines := [it.data.deadline for it in panels if it.state is state and it.data.deadline]:
            return word, min(deadlines)
    modes = {panel.data.mode for panel in panels}
    return next((word for mode, word in _LIGHTS.items() if mode in modes), "arm_all_zones"), None
