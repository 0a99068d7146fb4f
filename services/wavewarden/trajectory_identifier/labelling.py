"""Which live walks are kept and under whose name, and the requests that steer it."""

import time
from collections import deque
from collections.abc import Callable

from wavewarden.detection.arming import ArmedState
from wavewarden.errors import WavewardenError
from wavewarden.mqtt.inbox import Timer
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply
from wavewarden.trajectory_identifier.household import Household, LabelDecision, spelt_as
from wavewarden.trajectory_identifier.retraining import Trainer
from wavewarden.trajectory_identifier.sensor_map import SensorMap
from wavewarden.trajectory_identifier.walks import SensorEvent
from wavewarden_schemas.messages.walks import (
    MAX_PEOPLE,
    ForgetPerson,
    GuestMode,
    ImportWalks,
    LearnAs,
    TeachWalk,
)

_HOLD_SECONDS = 60.0  # so that the steps which lead to an incident are not learnt
_TRIM_SECONDS = 3600.0


class WalkLabeller:
    """Build it in `start`."""

    def __init__(
        self,
        actor: Actor,
        trainer: Trainer,
        household: Household,
        layout: SensorMap,
        arming: ArmedState,
        history_days: int,
        on_change: Callable[[], object],
    ) -> None:
        self._actor, self._trainer, self._household = actor, trainer, household
        self._layout, self._arming, self._on_change = layout, arming, on_change
        self._history_days = history_days
        self._held: deque[SensorEvent] = deque()
        self.learn_as: str | None = None
        self._lesson_ends: Timer | None = None
        actor.every(_HOLD_SECONDS, lambda: self.store(time.time() - _HOLD_SECONDS))
        actor.every(_TRIM_SECONDS, lambda: self._write(lambda: trainer.history.trim(history_days)))

    def lesson(self, *, stranger: bool) -> LabelDecision:
        if not self._arming.may_learn:
            return LabelDecision(False, None, f"the panel is {self._arming.state or 'in an unknown state'}")
        if self._trainer.switches.guest_mode:
            return LabelDecision(False, None, "guest mode is on")
        if self.learn_as:
            return LabelDecision(True, self.learn_as, f"learning as {self.learn_as}")
        return self._household.lesson(time.time(), stranger=stranger)

    def observe(self, event: SensorEvent, *, stranger: bool) -> None:
        if (lesson := self.lesson(stranger=stranger)).keep:
            self._held.append(event._replace(person=lesson.person))

    def store(self, before: float) -> None:
        events = []
        while self._held and self._held[0].time < before:
            events.append(self._held.popleft())
        if events:
            self._write(lambda: self._trainer.history.add(events))

    def panel_changed(self) -> None:
        if self._arming.armed:
            self._end_lesson()
        if not self._arming.may_learn:
            self._held.clear()

    def on_learn_as(self, request: LearnAs, reply: Reply) -> None:
        if request.person is None:
            self._end_lesson()
            reply.done("walks are labelled by who is home")
            return
        self._require_disarmed()
        if self._trainer.switches.guest_mode:
            raise WavewardenError("guest mode is on; turn it off first")
        person = self._admit(request.person, self._people())
        self._end_lesson()
        self.learn_as = person
        self._lesson_ends = self._actor.after(request.minutes * 60, self._end_lesson)
        self._tell(reply, "learn_as", person, f"learning walks as {person} for {request.minutes:g} minutes")

    def on_guest_mode(self, request: GuestMode, reply: Reply) -> None:
        if request.on:
            self._require_disarmed()
            self._end_lesson()
            self._held.clear()  # the guests came in before someone reached the switch
        self._trainer.switch(guest_mode=request.on)
        self._tell(reply, "guest_mode", "walker", f"guest mode is {'on' if request.on else 'off'}")

    def on_forget(self, request: ForgetPerson, reply: Reply) -> None:
        self._require_disarmed()
        people = self._people()
        if (person := spelt_as(request.person, people)) not in people:
            raise WavewardenError(f"nobody is named {person}; there are {', '.join(people) or 'none'}")
        if self.learn_as == person:
            self._end_lesson()
        self.store(float("inf"))
        self._trainer.forget(person)
        self._tell(reply, "person_forgotten", person, f"forgot the walks of {person}")

    def on_import(self, request: ImportWalks, reply: Reply) -> None:
        self._require_disarmed()
        if any(event.time > time.time() + 86_400 for event in request.events):
            raise WavewardenError("an event lies in the future; check the times")
        people = self._people()
        names = {name: self._admit(name, people) for event in request.events if (name := event.person)}
        sensors = {name: self._layout.resolve(name) for name in {event.sensor for event in request.events}}
        if unknown := sorted(name for name, sensor in sensors.items() if not sensor):
            raise WavewardenError(
                f"no motion sensor, door or link is configured as {', '.join(unknown[:10])}"
            )
        self._trainer.history.add(
            SensorEvent(event.time, str(sensors[event.sensor]), names.get(event.person or ""))
            for event in request.events
        )
        self._trainer.history.trim(self._history_days)
        if request.last:
            self._trainer.relearn()
            self._tell(reply, "walks_imported", "walker", "walks were imported; learning from them")
        else:
            reply.done(f"added {len(request.events)} events")

    def on_teach(self, request: TeachWalk, reply: Reply) -> None:
        self._require_disarmed()
        person = self._admit(request.person, self._people())
        retraced = self._layout.retrace(request.points, time.time())
        events = [event._replace(person=person) for _, event in retraced if event]
        if len(events) < 2:
            raise WavewardenError("the walk passes only one sensor; draw a longer one")
        self._trainer.history.add_drawing(events)
        self._trainer.relearn()
        self._tell(reply, "walk_taught", person, f"saved a walk past {len(events)} sensors as {person}'s")

    def _end_lesson(self) -> None:
        if self._lesson_ends:
            self._lesson_ends.cancel()
            self.learn_as = self._lesson_ends = None
            self.store(float("inf"))
            self._write(self._trainer.relearn)

    def _people(self) -> list[str]:
        model = self._trainer.model
        held = [event.person for event in self._held if event.person]
        named = [
            *self._household.residents,
            *(model.people if model else ()),
            *self._trainer.history.people(),
        ]
        return list(dict.fromkeys([*named, *held]))

    @staticmethod
    def _admit(name: str, people: list[str]) -> str:
        """The name as it is already spelt. A new one is added to `people`."""
        if (name := spelt_as(name, people)) not in people:
            if len(people) >= MAX_PEOPLE:
                raise WavewardenError(f"there are {MAX_PEOPLE} people already; forget one first")
            people.append(name)
        return name

    def _require_disarmed(self) -> None:
        if refusal := self._arming.refusal:
            raise WavewardenError(refusal)

    def _write(self, work: Callable[[], object]) -> None:
        """A full disk must not stop the watch for strangers."""
        try:
            work()
            self._actor.health.set_problem("history", None)
        except WavewardenError as error:
            self._actor.health.set_problem("history", str(error))

    def _tell(self, reply: Reply, event_type: str, subject: str, detail: str) -> None:
        self._actor.notice(event_type, subject, detail)
        self._on_change()
        reply.done(detail)
