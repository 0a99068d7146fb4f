"""Which live walks are kept and under whose name, and the requests that steer it."""

import math
from collections import deque

from wavewarden.detection.arming import ArmedState
from wavewarden.errors import WavewardenError
from wavewarden.mqtt.inbox import Job, Timer
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply
from wavewarden.trajectory_identifier.household import Household, LabelDecision, spelt_as
from wavewarden.trajectory_identifier.retraining import WalkTrainer
from wavewarden.trajectory_identifier.sensor_map import SensorMap
from wavewarden.trajectory_identifier.walks import InferredEvent, SensorEvent
from wavewarden_schemas.messages import walks as messages
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import WALKER

_STORE_DELAY_SECONDS = 60.0  # by judgement, so that the steps which lead to an incident are not learnt
_TRIM_SECONDS = 3600.0  # often enough for a history that is counted in days


class WalkLabeller:
    """Adds live, imported and drawn walks to the history, each under the name of whoever walked."""

    def __init__(
        self, actor: Actor, trainer: WalkTrainer, sensor_map: SensorMap, arming: ArmedState, on_change: Job
    ) -> None:
        self._actor, self._trainer, self._sensor_map = actor, trainer, sensor_map
        self._arming, self._on_change = arming, on_change
        self.household = Household.of(actor.config)
        self._pending: deque[SensorEvent] = deque()
        self.learn_as: str | None = None
        self._learn_as_timer: Timer | None = None
        self._learn_as_ends = -math.inf
        self.taught: list[str] = []
        """Everyone with a walk in the history, whether or not the model can name them yet."""
        if trainer.history.exists:
            self._write_or_report(self._read_taught)
        actor.every(_STORE_DELAY_SECONDS, lambda: self.store(actor.clock.wall() - _STORE_DELAY_SECONDS))
        actor.every(_TRIM_SECONDS, lambda: self._write_or_report(trainer.trim_history))

    def take_over(self, before: "WalkLabeller") -> None:
        """Keep who is home, and the rest of the time for learning as one person."""
        self.household.take_over(before.household)
        if before.learn_as:
            self._begin_learn_as(before.learn_as, max(before._learn_as_ends - self._actor.clock.now(), 0))

    def decide(self, *, stranger: bool) -> LabelDecision:
        if not self._arming.may_learn:
            return LabelDecision(False, None, f"the panel is {self._arming.state or 'in an unknown state'}")
        if self._trainer.settings.guest_mode:
            return LabelDecision(False, None, "guest mode is on")
        if self.learn_as:
            return LabelDecision(True, self.learn_as, f"learning as {self.learn_as}")
        return self.household.decide(self._actor.clock.wall(), stranger=stranger)

    def observe(self, event: SensorEvent, *, stranger: bool) -> None:
        if (decision := self.decide(stranger=stranger)).keep:
            person = None if isinstance(event, InferredEvent) else decision.person
            self._pending.append(event._replace(person=person))

    def store(self, before: float = math.inf) -> None:
        events = []
        while self._pending and self._pending[0].time < before:
            events.append(self._pending.popleft())
        if events:
            self._write_or_report(lambda: self._trainer.history.add(events))
            self.taught = list(dict.fromkeys([*self.taught, *(it.person for it in events if it.person)]))

    def panel_changed(self) -> None:
        if self._arming.armed:
            self._end_learn_as()
        if not self._arming.may_learn:
            self._pending.clear()

    def on_learn_as(self, request: messages.LearnAs, reply: Reply) -> None:
        if request.person is None:
            self._end_learn_as()
            reply.done("walks are labelled by who is home")
            return
        if self._trainer.settings.guest_mode:
            raise WavewardenError("guest mode is on", "turn it off first")
        person = self._admit(request.person, self._people())
        self._end_learn_as()
        self._begin_learn_as(person, request.minutes * 60)
        self._confirm(
            reply, "learn_as", person, f"learning walks as {person} for {request.minutes:g} minutes"
        )

    def on_guest_mode(self, request: messages.GuestMode, reply: Reply) -> None:
        self._trainer.save_settings(guest_mode=request.on)
        if request.on:
            self._end_learn_as()
            self._pending.clear()  # the guests came in before someone reached the switch
        self._confirm(reply, "guest_mode", WALKER.name, f"guest mode is {'on' if request.on else 'off'}")

    def on_forget(self, request: messages.ForgetPerson, reply: Reply) -> None:
        people = self._people()
        if (person := spelt_as(request.person, people)) not in people:
            raise WavewardenError(f"nobody is named {person}", f"there are {', '.join(people) or 'none'}")
        if self.learn_as == person:
            self._end_learn_as()
        self.store()
        self._trainer.forget(person)
        self._read_taught()
        self._confirm(reply, "person_forgotten", person, f"forgot the walks of {person}")

    def on_import(self, request: messages.ImportWalks, reply: Reply) -> None:
        if any(event.time > self._actor.clock.wall() + 86_400 for event in request.events):
            raise WavewardenError("an event lies in the future", "check the times")
        people = self._people()
        names = {name: self._admit(name, people) for event in request.events if (name := event.person)}
        sensors = {
            name: self._sensor_map.resolve(name) for name in {event.sensor for event in request.events}
        }
        if unknown := sorted(name for name, sensor in sensors.items() if not sensor)[:10]:
            raise WavewardenError(f"no motion sensor, door or link is configured as {', '.join(unknown)}")
        self._trainer.history.add(
            SensorEvent(event.time, str(sensors[event.sensor]), names.get(event.person or ""))
            for event in request.events
        )
        self._trainer.trim_history()
        self._read_taught()
        if request.last:
            self._trainer.relearn()
            self._confirm(reply, "walks_imported", WALKER.name, "walks were imported; learning from them")
        else:
            reply.done(f"added {len(request.events)} events")

    def on_teach(self, request: messages.TeachWalk, reply: Reply) -> None:
        person = self._admit(request.person, self._people())
        retraced = self._sensor_map.retrace(request.points, self._actor.clock.wall())
        events = [event._replace(person=person) for _, event in retraced if event]
        if len(events) < 2:
            raise WavewardenError("the walk passes fewer than two sensors", "draw a longer one")
        self._trainer.history.add_drawing(events)
        self._read_taught()
        self._trainer.relearn()
        self._confirm(reply, "walk_taught", person, f"saved a walk past {len(events)} sensors as {person}'s")

    def _begin_learn_as(self, person: str, seconds: float) -> None:
        self.learn_as, self._learn_as_ends = person, self._actor.clock.now() + seconds
        self._learn_as_timer = self._actor.after(seconds, self._end_learn_as)

    def _end_learn_as(self) -> None:
        if self._learn_as_timer:
            self._learn_as_timer.cancel()
            self.learn_as = self._learn_as_timer = None
            self.store()
            self._write_or_report(self._trainer.relearn)

    def _read_taught(self) -> None:
        self.taught = self._trainer.history.people()

    def _people(self) -> list[str]:
        learnt = self._trainer.model.people if self._trainer.model else []
        pending = [event.person for event in self._pending if event.person]
        stored = self._trainer.history.people()
        return list(dict.fromkeys([*self.household.residents, *learnt, *stored, *pending]))

    @staticmethod
    def _admit(name: str, people: list[str]) -> str:
        """The name as it is already spelt. A new one is added to `people`."""
        if (name := spelt_as(name, people)) not in people:
            if len(people) >= messages.MAX_PEOPLE:
                raise WavewardenError(f"there are {messages.MAX_PEOPLE} people already", "forget one first")
            people.append(name)
        return name

    def _write_or_report(self, work: Job) -> None:
        """Write, and make a failure a problem, since a full disk must not stop detection."""
        try:
            work()
            self._actor.health.set_problem("history", None)
        except WavewardenError as error:
            problem = Problem(subject=WALKER, code="file_unwritable", cause=error.cause[:2000], fix=error.fix)
            self._actor.health.set_problem("history", problem)

    def _confirm(self, reply: Reply, event_type: str, subject: str, detail: str) -> None:
        self._actor.notice(event_type, subject, detail)
        self._on_change()
        reply.done(detail)
