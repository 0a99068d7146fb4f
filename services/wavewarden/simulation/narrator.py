"""The demo's commentary: the story's captions, and between them what the services say on the broker."""

from collections.abc import Callable
from typing import NoReturn

from wavewarden.alarm_router.core.wording import spoken
from wavewarden.mqtt.session import BrokerSession
from wavewarden.simulation.plan import LINKS
from wavewarden.timing import Clock
from wavewarden_schemas.messages.alarm import Event, PanelDetail
from wavewarden_schemas.messages.motion import Motion
from wavewarden_schemas.messages.tags import TagState
from wavewarden_schemas.messages.walks import WalkerState
from wavewarden_schemas.names import AlarmState
from wavewarden_schemas.topics.alarm import ALARM_DETAIL, ALARM_EVENT
from wavewarden_schemas.topics.motion import MOTION
from wavewarden_schemas.topics.tags import TAG_STATE
from wavewarden_schemas.topics.walks import WALKER_STATE

Printer = Callable[[str, str], object]
"""Takes a line and its kind: `caption`, `alarm`, `sense` or `plain`."""

_MIN_CONFIDENCE = 0.9  # the guesses after a walk's first steps are little better than chance


class Narrator:
    """Prints the commentary, and remembers what the services have said for the story to wait on."""

    def __init__(self, show: Printer, clock: Clock) -> None:
        self.show, self.clock = show, clock
        self._began = self.clock.now()
        self._said: dict[str, object] = {}
        self._moving: dict[str, bool] = {}
        self.caption = ""
        self.state: AlarmState | None = None
        self.tag_unusual = self.stranger = False

    def announce(self, caption: str) -> None:
        self.caption = caption
        self._line(caption, "caption")

    def ready(self) -> bool:
        return self.state is not None and all(link in self._moving for link in LINKS)

    async def listen(self, session: BrokerSession) -> NoReturn:
        for topic in (ALARM_DETAIL, ALARM_EVENT, MOTION, TAG_STATE, WALKER_STATE):
            await session.subscribe(topic)
        while True:
            self._hear(await session.receive())

    def _hear(self, message: object) -> None:
        match message:
            case Event():
                self._line(spoken(f"    {message.event_type.upper()}: {message.detail}"), "alarm")
            case PanelDetail():
                self.state = message.state
                self._news("panel", spoken(message.state) + ", siren on" * message.siren, "alarm")
            case Motion(motion=bool(moving)):
                if moving and not self._moving.get(message.link):
                    self._news("Wi-Fi", f"motion in the {spoken(message.link)}")
                self._moving[message.link] = moving
            case TagState(intruder=True):
                self.tag_unusual = True
                self._news(f"tag {spoken(message.tag)}", "unusual carrier")
            case WalkerState(stranger=True):
                self.stranger = True
                self._news("walker", "a stranger")
            case WalkerState(person=str(person), confidence=float(confidence)) if (
                confidence >= _MIN_CONFIDENCE
            ):
                self._news("walker", f"looks like {person}")

    def _news(self, subject: str, news: str, kind: str = "sense") -> None:
        if self._said.get(subject) != news:
            self._said[subject] = news
            self._line(f"    {subject}: {news}", kind)

    def _line(self, text: str, kind: str) -> None:
        minutes, seconds = divmod(int(self.clock.now() - self._began), 60)
        self.show(f"{minutes}:{seconds:02}  {text}", kind)
