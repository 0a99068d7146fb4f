"""The trial: arming along with the user's present panel or their presence, and keeping a report."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal

from wavewarden.errors import WavewardenError
from wavewarden.mqtt.client import Incoming
from wavewarden.runtime.actor import Actor
from wavewarden.storage.files import StoredModel, load, save
from wavewarden_schemas.config.access import Trial
from wavewarden_schemas.messages.access import TrialAlarm, TrialReport
from wavewarden_schemas.messages.alarm import Event, EventType
from wavewarden_schemas.messages.bridge import AskStates, ForwardedState
from wavewarden_schemas.messages.commands import Action, Command
from wavewarden_schemas.topics.access import TRIAL_REPORT
from wavewarden_schemas.topics.base import Delivery
from wavewarden_schemas.topics.bridge import ASK_STATES, FORWARDED

_FOLLOWED = {
    "disarmed": Action.DISARM,
    **{f"armed_{mode}": Action(f"ARM_{mode.upper()}") for mode in ("away", "home", "night", "vacation")},
    "armed_custom_bypass": Action.ARM_AWAY,
}
_PRESENCE_LAG_SECONDS = 300  # a phone may report its return minutes after its owner has opened the door
_MAX_LISTED_ALARMS = 100  # keeps the retained report small
_DAY_SECONDS = 86_400


class _StoredTrial(StoredModel):
    format: Literal["wavewarden-trial"] = "wavewarden-trial"
    version: Literal[1] = 1
    started: float
    armings: int = 0
    armed_seconds: float = 0
    armed_since: float | None = None
    alarms: list[TrialAlarm] = []
    told: bool = False


class TrialRun:
    """Follows what `alarm.trial` names, and counts what would have happened. Build it in `start`."""

    def __init__(
        self, actor: Actor, trial: Trial, follow: Callable[[Command], bool], tell: Callable[[str], object]
    ) -> None:
        self._actor, self._trial, self._follow, self._tell = actor, trial, follow, tell
        self._path = actor.config.data_dir / "alarm" / "trial.json"
        try:
            self._stored = load(self._path, _StoredTrial, "a trial")
        except WavewardenError:
            self._stored = _StoredTrial(started=actor.clock.wall())
        self._people = dict.fromkeys(trial.person_entity, "unknown")
        self._wanted: Action | None = None
        self._followed = True
        for person in trial.person_entity:
            actor.subscribe(FORWARDED, partial(self._on_person, person), entity=person)
        if trial.panel_entity:
            actor.subscribe(FORWARDED, lambda it: self._on_panel(it.state), entity=trial.panel_entity)
        if trial.panel_topic:
            actor.subscribe_raw(trial.panel_topic, self._on_panel_topic)
        actor.every(10, self._review)
        self._save()

    @staticmethod
    def forget(actor: Actor) -> None:
        """Drop the report of a trial that has ended, so that a later one starts afresh."""
        with suppress(OSError):
            (actor.config.data_dir / "alarm" / "trial.json").unlink()
            actor.publish_raw(TRIAL_REPORT.path(actor.prefix), b"", Delivery.STATE)

    def on_connection(self) -> None:
        if self._trial.panel_entity or self._people:
            self._actor.publish(ASK_STATES, AskStates())

    def on_events(self, events: list[Event], *, armed: bool) -> None:
        stored, wall, before = self._stored, self._actor.clock.wall(), self._stored.model_copy()
        if armed and stored.armed_since is None:
            stored.armed_since, stored.armings = wall, stored.armings + 1
        elif not armed and stored.armed_since is not None:
            stored.armed_seconds += wall - stored.armed_since
            stored.armed_since = None
        for event in events:
            if event.event_type is EventType.TRIGGERED:
                alarm = TrialAlarm(time=event.time, cause=event.detail, sources=event.sources, siren=False)
                stored.alarms = [*stored.alarms, alarm]
            elif event.event_type is EventType.SIREN_ON and stored.alarms:
                stored.alarms = [*stored.alarms[:-1], stored.alarms[-1].model_copy(update={"siren": True})]
        if stored != before:
            self._save()

    def _on_panel_topic(self, message: Incoming) -> None:
        self._on_panel(message.payload.decode(errors="replace").strip().lower())

    def _on_panel(self, state: str) -> None:
        if action := _FOLLOWED.get(state):
            self._want(action)

    def _on_person(self, person: str, forwarded: ForwardedState) -> None:
        self._people[person] = forwarded.state
        if "home" in self._people.values():
            if self._wanted is Action.ARM_AWAY:  # what they set off by coming home is no false alarm
                since = self._actor.clock.wall() - _PRESENCE_LAG_SECONDS
                self._stored.alarms = [alarm for alarm in self._stored.alarms if alarm.time < since]
            self._want(Action.DISARM)
        elif not {"unknown", "unavailable"} & set(self._people.values()):
            self._want(Action.ARM_AWAY)

    def _want(self, action: Action) -> None:
        if action is not self._wanted:
            self._wanted, self._followed = action, False
            self._review()

    def _review(self) -> None:
        """A change of mode is refused during an alarm, so it is tried until it works."""
        if self._wanted and not self._followed:
            # The other panel's exit delay has run by the time that it says `armed`.
            command = Command(action=self._wanted, bypass_open_sensors=True, skip_delay=not self._people)
            self._followed = self._follow(command)
        if not self._stored.told and self._actor.clock.wall() >= (report := self._report()).ends:
            self._stored.told = True
            self._save()
            self._tell(f"{report.summary} It stays silent until you end the trial in the settings.")

    def _report(self) -> TrialReport:
        stored, wall = self._stored, self._actor.clock.wall()
        seconds = stored.armed_seconds + (0 if stored.armed_since is None else wall - stored.armed_since)
        alarms, sirens = len(stored.alarms), sum(alarm.siren for alarm in stored.alarms)
        outcome = f"{_count(alarms, 'alarm')}, {sirens or 'none'} with the siren" if alarms else "no alarm"
        return TrialReport(
            started=stored.started,
            ends=stored.started + self._trial.days * _DAY_SECONDS,
            armings=stored.armings,
            armed_seconds=round(seconds),
            alarm_count=alarms,
            siren_count=sirens,
            alarms=stored.alarms[-_MAX_LISTED_ALARMS:],
            summary=f"On trial, Wavewarden was armed {_count(stored.armings, 'time')}, for "
            f"{_hours(seconds)} in all, and would have raised {outcome}.",
        )

    def _save(self) -> None:
        with suppress(WavewardenError):  # the store tells of a folder that cannot be written
            save(self._path, self._stored)
        self._actor.publish(TRIAL_REPORT, self._report())


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _hours(seconds: float) -> str:
    return _count(round(seconds / 3600), "hour") if seconds >= 3600 else "under an hour"
