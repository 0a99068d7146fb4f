"""The demo's script. It moves people and presses the keypad; what the system makes of that is its own."""

import itertools
from collections.abc import Awaitable, Callable

from wavewarden.errors import WavewardenError
from wavewarden.simulation.habits import HABITS
from wavewarden.simulation.narrator import Narrator
from wavewarden.simulation.person import Person
from wavewarden.simulation.plan import PORCH, ROOMS, STUDY_WINDOW
from wavewarden.simulation.scene import HOLD_SECONDS, Scene
from wavewarden_schemas.config.walks import Point
from wavewarden_schemas.messages.access import Answer
from wavewarden_schemas.messages.commands import Action, Command
from wavewarden_schemas.names import AlarmState

CODE = "0123"
_KEYPAD: Point = (1.0, 3.7)
_STEP_TIMEOUT_SECONDS = 2 * HOLD_SECONDS  # twice what the longest step needs
_PAUSE_SECONDS = 4  # the burglar stands still, to listen or to go through a drawer; invented
_PROWL_SECONDS = 100  # at most: a minute of the tag's history, and some to spare
_PROWL = ("box_room", "bedroom", "bedroom", "study", "study")
"""A tag is judged by its last minute, so he keeps out of the hall, where its owner often is."""
_CAPTION_DELAY_SECONDS = 0.5  # lets the panel's event be printed before the next caption
_KITCHEN = ROOMS["kitchen"].centre


class StoryError(WavewardenError):
    """The system did not do what the next scene needs, as when a viewer has used the keypad."""


class Story:
    """Plays the residents' comings and goings, a break-in and the theft of the keys."""

    def __init__(
        self, scene: Scene, narrator: Narrator, keypad: Callable[[Command], Awaitable[Answer]]
    ) -> None:
        self._scene, self._narrator, self._keypad = scene, narrator, keypad
        self._say, self._clock = narrator.announce, narrator.clock
        self._ann = Person(HABITS["ann"].speed, _KEYPAD)
        self._burglar = Person(0.75)
        scene.people, scene.tag = [self._ann, self._burglar], self._ann

    async def play(self) -> None:
        await self._until(self._narrator.ready, "the services to start")
        self._say("Ann arms the alarm and leaves.")
        await self._leave()
        self._say("She is back for her coat, and disarms in time.")
        await self._come_home()
        await self._walk(self._ann, _KITCHEN)
        self._scene.tag = _KITCHEN
        self._say("She arms and leaves again, but her keys stay in the kitchen.")
        await self._leave()
        await self._break_in()
        self._say("The burglar has gone. Ann comes home and disarms.")
        await self._come_home()

    async def _break_in(self) -> None:
        self._say("A burglar climbs in at the study window. Only Wi-Fi watches that room.")
        self._burglar.appear(self._clock.now(), STUDY_WINDOW)
        await self._search("study")
        self._burglar.walk(self._clock.now(), *ROOMS["study"].circuit * 10)
        await self._reach(AlarmState.TRIGGERED)
        self._say(f"He stops to listen. The motion sensors hold for {HOLD_SECONDS:.0f} s, as real ones do.")
        self._burglar.walk(self._clock.now())
        await self._until(self._scene.is_at_rest, "the motion sensors to clear")
        self._say("He makes for the kitchen.")
        await self._walk(self._burglar, _KITCHEN)
        await self._clock.sleep(_PAUSE_SECONDS)
        self._say("He pockets Ann's keys and searches the rooms, pausing at each drawer.")
        self._scene.tag = self._burglar
        deadline = self._clock.now() + _PROWL_SECONDS
        for room in itertools.cycle(_PROWL):
            if (self._narrator.tag_unusual and self._narrator.stranger) or self._clock.now() > deadline:
                break
            await self._search(room)
        await self._walk(self._burglar, STUDY_WINDOW)
        self._burglar.appear(self._clock.now(), PORCH)

    async def _search(self, room: str) -> None:
        await self._walk(self._burglar, *ROOMS[room].circuit)
        await self._clock.sleep(_PAUSE_SECONDS)

    async def _leave(self) -> None:
        await self._use_keypad(Action.ARM_AWAY)
        await self._walk(self._ann, PORCH)
        await self._reach(AlarmState.ARMED_AWAY)

    async def _come_home(self) -> None:
        await self._use_keypad(Action.DISARM)
        await self._reach(AlarmState.DISARMED)

    async def _walk(self, person: Person, *places: Point) -> None:
        person.walk(self._clock.now(), *places)
        await self._clock.sleep(person.arrival - self._clock.now())

    async def _use_keypad(self, action: Action) -> None:
        await self._walk(self._ann, _KEYPAD)
        answer = await self._keypad(Command(action=action, code=CODE))
        if answer.status != "done":
            raise StoryError(f"the panel refused Ann: {answer.detail}")

    async def _reach(self, state: AlarmState) -> None:
        await self._until(lambda: self._narrator.state is state, f"the panel to be {state}")
        await self._clock.sleep(_CAPTION_DELAY_SECONDS)

    async def _until(self, condition: Callable[[], object], what: str) -> None:
        deadline = self._clock.now() + _STEP_TIMEOUT_SECONDS
        while not condition():
            if self._clock.now() > deadline:
                raise StoryError(f"the demo gave up waiting for {what}")
            await self._clock.sleep(0.05)
