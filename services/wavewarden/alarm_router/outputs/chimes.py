"""Delay beeps, door chimes and spoken warnings. One that is missed is not repeated."""

import math
from collections.abc import Callable, Iterable
from typing import Literal

from wavewarden.alarm_router.core.engine import AlarmEngine
from wavewarden.alarm_router.core.wording import spoken
from wavewarden.alarm_router.outputs.bridge_requests import BridgeRequests
from wavewarden.alarm_router.outputs.chime_signals import beep_period, speech
from wavewarden.alarm_router.outputs.siren_drivers import ZigbeeSiren
from wavewarden.mqtt.inbox import Timer
from wavewarden.runtime.actor import Actor
from wavewarden.sensors.state import SensorChange
from wavewarden.sensors.zigbee_bridges import ZigbeeBridges
from wavewarden_schemas.config.outputs import Chime
from wavewarden_schemas.messages.alarm import Event
from wavewarden_schemas.messages.bridge import EntityOrder
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import AlarmState, SourceId

_BEEP_SECONDS = 1  # the shortest that Home Assistant's sirens can be told
_STOP_MARGIN_SECONDS = 0.5  # so that a siren that stops by itself is not cut short
_BEEP_VOLUME = 0.2  # by judgement: heard in the hall, and not next door
_DOOR_SECONDS = 3.0  # a door that rattles chimes no more often than this
_ON_A_DELAY = (AlarmState.ARMING, AlarmState.PENDING)


class ChimePlayer:
    """Plays one chime's signals. Build it in the actor's `start`."""

    def __init__(
        self,
        actor: Actor,
        engine: AlarmEngine,
        chime: Chime,
        bridges: ZigbeeBridges,
        requests: BridgeRequests[EntityOrder],
        can_send: Callable[[], bool],
    ) -> None:
        self._actor, self._engine, self._chime = actor, engine, chime
        self._requests, self._can_send = requests, can_send
        self._device = ZigbeeSiren(actor, chime.device, bridges, _BEEP_SECONDS) if chime.device else None
        self._speaks = (chime.entity or "").startswith("media_player.")
        self._areas = [area for name, area in engine.areas.items() if chime.area in (None, name)]
        self._beeped = self._chimed = -math.inf
        self._stop: Timer | None = None

    def tick(self, now: float) -> None:
        if self._speaks or not self._chime.delays:
            return
        panels = (area.panel for area in self._areas if area.panel.state in _ON_A_DELAY)
        ends = min((panel.data.deadline for panel in panels if panel.data.deadline), default=None)
        # The last beep must be over before the same device is wanted as a siren.
        if ends and ends - now > 2 * _BEEP_SECONDS and now - self._beeped >= beep_period(ends - now):
            self._beeped = now
            self._beep()

    def on_events(self, events: Iterable[Event]) -> None:
        if self._speaks:
            ours = (
                it for it in events if self._chime.area in (None, it.area) or it.area is None or it.hazard
            )
            if sentences := dict.fromkeys(filter(None, (speech(it, self._chime) for it in ours))):
                self._order("speak", " ".join(sentences))

    def on_sensor(self, change: SensorChange, now: float) -> None:
        opened = change.state.active and change.edge and not change.found
        if not opened or change.name not in self._chime.doors or now - self._chimed < _DOOR_SECONDS:
            return
        areas = self._engine.areas_of(SourceId.of("sensor", change.name))
        if all(area.panel.state is AlarmState.DISARMED for area in areas):
            self._chimed = now
            if not self._speaks:
                self._beep()
            elif self._chime.sound:
                self._order("play", self._chime.sound)
            else:
                self._order("speak", f"{spoken(change.name).capitalize()} opened.")

    def _beep(self) -> None:
        if self._engine.siren:  # a beep would cut a siren's warning short
            return
        if self._device is None:
            self._order("play", self._chime.sound or "")
            if self._stop:
                self._stop.cancel()
            self._stop = self._actor.after(_BEEP_SECONDS + _STOP_MARGIN_SECONDS, self._stop_beep)
        elif not (control := self._device.control) or not control.beep:
            self._note_failure(next(iter(self._device.outages.values()), "it can give no short beep"))
        elif self._may_play():
            self._note_failure(None)
            self._device.send_order(control.beep)

    def _stop_beep(self) -> None:
        """A siren that takes no duration would sound on for good."""
        if self._may_play() and not self._engine.siren:
            self._requests.send(EntityOrder(entity=str(self._chime.entity), action="off"), self._note_failure)

    def _order(self, action: Literal["speak", "play"], text: str) -> None:
        volume, seconds = self._chime.volume, None if self._speaks else _BEEP_SECONDS
        volume = _BEEP_VOLUME if volume is None and not self._speaks else volume
        if self._may_play():
            entity = str(self._chime.entity)
            order = EntityOrder(
                entity=entity, action=action, text=text[:2000], seconds=seconds, volume=volume
            )
            self._requests.send(order, self._note_failure)

    def _may_play(self) -> bool:
        return self._can_send() and not self._engine.settings.trial

    def _note_failure(self, cause: str | None) -> None:
        """It is the router's problem and no trouble, since the house is guarded without a chime."""
        subject = f"chime:{self._chime.entity or self._chime.device}"
        text = f"the chime {self._chime.entity or self._chime.device} did not play: {cause}"
        problem = Problem(subject=subject, code="not_played", cause=text) if cause else None
        self._actor.health.set_problem(subject, problem)
