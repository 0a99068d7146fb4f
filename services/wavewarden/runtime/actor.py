"""The base of every service: what it can ask of the runtime."""

import asyncio
import hashlib
import logging
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import Any, ClassVar, Self, TypeVar
from weakref import WeakSet

from wavewarden.health import Health
from wavewarden.mqtt.client import Incoming, Outgoing
from wavewarden.mqtt.inbox import Inbox, Job, Timer
from wavewarden.mqtt.outbox import Outbox
from wavewarden.mqtt.subscriptions import Subscription, Subscriptions
from wavewarden.runtime.registry import SERVICES
from wavewarden.timing import SYSTEM_CLOCK, Clock
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.base import new_id
from wavewarden_schemas.messages.service import MAIN_INSTANCE, Notice
from wavewarden_schemas.names import Participant
from wavewarden_schemas.topics.base import Delivery, P, Topic
from wavewarden_schemas.topics.service import NOTICE, STATUS

T = TypeVar("T")


class Actor:
    """A service's state and handlers.

    Handlers are plain functions that run one at a time, so they need no locks and must not block.
    One that raises ValueError has rejected its message. An exception from a timer or a task
    is a crash, and the actor is built anew.
    """

    service: ClassVar[Participant]
    keeps_session: ClassVar[bool] = False
    """Whether the broker holds decisions for it while it is down."""

    def __init__(
        self, config: Config, only: frozenset[str] = frozenset(), clock: Clock = SYSTEM_CLOCK
    ) -> None:
        self.config, self.clock = config, clock
        self.scaling = SERVICES[self.service].scaling if self.service in SERVICES else "replicated"
        self.prefix = config.mqtt.prefix
        self.only = only if self.scaling == "split" else frozenset()
        self.run_id = new_id()
        self.instance = self.run_id if self.scaling == "replicated" else _instance_name(self.only)
        self.status_topic = STATUS.path(self.prefix, service=self.service, instance=self.instance)
        self.claims: list[str] = []
        self.log = logging.getLogger(self.service)
        self.health = Health(self.log, clock)
        self.inbox = Inbox(clock)
        self.outbox = Outbox(self.health, clock)
        self.subscriptions = Subscriptions(self.inbox, self.health)
        self.reloaded = False
        """Whether it took over from an actor with older settings, and so has missed no message."""
        self.predecessor: Self | None = None
        """During `start`, the actor that it takes over from, whose live state it may keep."""
        self.has_successor = False
        """Whether it stops only so that an actor with newer settings can take over."""
        self._tasks: set[asyncio.Future[Any]] = set()
        self._timers: WeakSet[Timer] = WeakSet()
        self._ended = False

    @property
    def session_name(self) -> str:
        """What tells this actor's kept session on the broker from another's."""
        return self.instance

    @property
    def busy(self) -> bool:
        """Whether it is in the middle of a request that a reload would lose. The reload waits a moment."""
        return False

    def start(self) -> None:
        """Load state, subscribe and set timers. The broker may not be there yet."""

    def stop(self) -> None:
        """Release what `start` took, even if it failed half-way. What is published here is still sent."""

    def connection_changed(self, up: bool) -> None:
        """The broker has come or gone. It counts as gone until the first call."""

    def assigned(self, configured: Mapping[str, T]) -> dict[str, T]:
        """This instance's share of the links or tags."""
        share = {name: item for name, item in configured.items() if not self.only or name in self.only}
        self.claims = list(share)
        return share

    def subscribe(
        self,
        topic: Topic[P],
        handler: Callable[[P], object],
        *,
        share: str | None = None,
        live_only: bool = False,
        **names: str,
    ) -> None:
        """Handle a topic of the table. A parameter left out is a wildcard."""
        if self.service not in topic.subscribers:
            raise TypeError(f"the topic table does not let {self.service} read {topic.pattern}")

        def decode(message: Incoming) -> None:
            if message.payload or not topic.delivery.value.retain:  # empty clears a retained state
                handler(topic.decode(message.payload))

        replays = topic.delivery.value.retain and not live_only
        self.subscriptions.add(
            Subscription(topic.filter(self.prefix, **names), decode, topic.delivery, replays), share
        )

    def subscribe_raw(
        self, pattern: str, handler: Callable[[Incoming], object], delivery: Delivery = Delivery.DECISION
    ) -> None:
        """Handle another product's topic, retained messages included."""
        self.subscriptions.add(Subscription(pattern, handler, delivery, replays=True))

    def replay_raw(self, pattern: str) -> None:
        """Have the broker show what it now retains on a pattern given to `subscribe_raw`."""
        self.subscriptions.replay(pattern)

    def publish(self, topic: Topic[P], payload: P, **names: str) -> None:
        if self.service not in topic.publishers:
            raise TypeError(f"the topic table does not let {self.service} write {topic.pattern}")
        self.publish_raw(topic.path(self.prefix, **names), topic.encode(payload), topic.delivery)

    def publish_raw(self, path: str, payload: bytes, delivery: Delivery = Delivery.DECISION) -> None:
        self.outbox.put(Outgoing(path, payload, delivery.value))

    def notice(self, event_type: str, subject: str, detail: str) -> None:
        """Tell users of a change that they should know of."""
        self.log.info("%s: %s", subject, detail)
        notice = Notice(event_type=event_type, subject=subject, detail=detail, time=self.clock.wall())
        self.publish(NOTICE, notice, service=self.service)

    def after(self, seconds: float, job: Job) -> Timer:
        self._timers.add(timer := Timer(self.inbox, seconds, job))
        return timer

    def every(self, seconds: float, job: Job) -> Timer:
        self._timers.add(timer := Timer(self.inbox, seconds, job, repeat=True))
        return timer

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Future[Any]:
        """Run I/O beside the inbox until the actor stops. If it raises, the actor has crashed."""
        return self.offload(work, then=lambda outcome: outcome.result())

    def offload(self, work: Awaitable[T], then: Callable[[asyncio.Future[T]], object]) -> asyncio.Future[T]:
        """Run slow work beside the inbox, then pass its outcome to `then`, unless it was cancelled."""

        def finished(task: asyncio.Future[T]) -> None:
            self._tasks.discard(task)
            if not task.cancelled():
                self.inbox.post(lambda: self._ended or then(task))

        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(finished)
        return task

    async def end(self) -> None:
        """Cancel its timers and tasks, and call `stop`, once."""
        if self._ended:
            return
        self._ended = True
        for pending in (*self._timers, *self._tasks):
            pending.cancel()  # type: ignore[attr-defined]
        try:
            await asyncio.gather(*self._tasks, return_exceptions=True)
        finally:
            self.stop()

    async def hand_over(self, successor: "Actor") -> None:
        """End, and leave the connection and its queues to an actor that has not started yet.

        The states that `stop` publishes are left out, or entities would turn unavailable for a moment.
        """
        self.has_successor = True
        with self.outbox.without_states():
            await self.end()
        self.subscriptions.reopen()
        self.health.clear_problems()
        for shared in ("run_id", "instance", "status_topic", "health", "inbox", "outbox", "subscriptions"):
            setattr(successor, shared, getattr(self, shared))
        successor.reloaded, successor.predecessor = True, self


def _instance_name(only: frozenset[str]) -> str:
    """The same at every start, because Home Assistant's availability topics hold it."""
    name = "-".join(sorted(only)) or MAIN_INSTANCE
    return name if len(name) <= 64 else f"{name[:50]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
