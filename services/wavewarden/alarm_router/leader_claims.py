"""Keeping two routers from fighting over the panel: nothing leaves one until it knows that it leads."""

import hashlib
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from wavewarden.alarm_router.core.leader_rules import Election
from wavewarden.mqtt.client import Incoming, Outgoing
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.routers import RouterClaim, RouterRole
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, Problem
from wavewarden_schemas.topics.routers import ROUTER_CLAIM
from wavewarden_schemas.topics.service import STATUS

_MAX_HELD = 1000  # events and answers that wait for the first connection


def installation_id(data_dir: Path) -> str:
    """The same across restarts, and another on another machine or for a copy of the folder."""
    inode = 0
    with suppress(OSError):
        data_dir.mkdir(parents=True, exist_ok=True)
        inode = data_dir.stat().st_ino
    return hashlib.sha256(repr((socket.gethostname(), str(data_dir.resolve()), inode)).encode()).hexdigest()[
        :12
    ]


class Leadership:
    """Claims the panel, and passes on what the router publishes only while it leads.

    Build it first in the actor's `start`. `on_role` is called when the role has changed.
    """

    def __init__(
        self,
        actor: Actor,
        installation: str,
        is_armed: Callable[[], bool],
        on_role: Callable[[], object],
        predecessor: "Leadership | None" = None,
    ) -> None:
        self._actor, self._installation, self._is_armed, self._on_role = (
            actor,
            installation,
            is_armed,
            on_role,
        )
        self._election: Election = (
            predecessor._election if predecessor else Election(installation, actor.run_id)
        )
        self._acted_on: RouterRole = self._election.role
        self.handed_over = False
        """Whether an actor with newer settings goes on with the same claim."""
        self._held_states: dict[str, Outgoing] = {}
        self._held: deque[Outgoing] = deque(maxlen=_MAX_HELD)
        actor.subscribe_raw(ROUTER_CLAIM.filter(actor.prefix), self._on_claim)
        actor.every(HEARTBEAT_SECONDS, self._claim)

    @property
    def role(self) -> RouterRole:
        return self._election.role

    @property
    def problem(self) -> Problem | None:
        """What both routers say while there are two."""
        rival = next((it for _, it in self._election.rivals.values() if it.role != "starting"), None)
        code = "second_router"
        fix, leader = "stop the one that is not meant to run", self._election.last_leader
        if self.role == "standing_back" and leader and not rival:
            cause = f"this router stood back for the one on {leader.host}, which has gone, so nothing guards"
            code, fix = "no_leader", "start that one again, or restart this one to have it take over"
        elif rival is None or self.role == "starting":
            return None
        elif self.role == "standing_back":
            cause = f"another router already runs this alarm on {rival.host}, so this second one stands back"
        else:
            doing = "also runs the panel" if rival.role == "leading" else "stands back"
            cause = f"a second router has started on {rival.host}, and {doing}"
        return Problem(subject="router", code=code, cause=cause[:500], fix=fix)

    def send(self, message: Outgoing) -> None:
        is_status = message.topic == self._actor.status_topic
        if self._acted_on == "leading":
            self._actor.outbox.put(message)
        elif is_status and self._acted_on == "standing_back":
            # On the leader's topic it would keep the panel available in Home Assistant when the leader dies.
            path = STATUS.path(self._actor.prefix, service=self._actor.service, instance=self._installation)
            self._actor.outbox.put(message._replace(topic=path))
        elif message.options.retain:
            self._held_states.pop(message.topic, None)  # so that the order of publishing is kept
            self._held_states[message.topic] = message
        elif self._acted_on == "starting":
            self._held.append(message)

    def on_connection(self, up: bool) -> None:
        self._election.on_connection(up, self._actor.clock.now())
        if up:
            self._claim()

    def tick(self) -> None:
        self._election.tick(self._actor.clock.now(), armed=self._is_armed())
        if self.role == self._acted_on:
            return
        self._acted_on, outbox = self.role, self._actor.outbox
        if self.role == "leading":
            status = self._held_states.pop(self._actor.status_topic, None)  # says that the rest is there
            for message in filter(None, (*self._held_states.values(), *self._held, status)):
                outbox.put(message)
            self._held_states.clear()
        else:
            with outbox.without_states():  # or a reconnection would bring back what it published as leader
                pass
        self._held.clear()
        self._claim()
        self._on_role()

    def resign(self) -> None:
        if not self.handed_over:
            self._claim("stopped")

    def _on_claim(self, message: Incoming) -> None:
        if not message.payload:
            return
        claim, rivals = ROUTER_CLAIM.decode(message.payload), self._election.rivals
        before = rivals[claim.installation][1].role if claim.installation in rivals else None
        self._election.on_claim(claim, self._actor.clock.now(), retained=message.retained)
        self.tick()
        if self.role == "leading" and claim.installation in self._election.rivals and claim.role != before:
            self._claim()
            if before == "leading":  # its states have replaced ours on the broker
                self._actor.outbox.repeat_states()

    def _claim(self, role: RouterRole | None = None) -> None:
        actor = self._actor
        claim = RouterClaim(
            installation=self._installation,
            run=actor.run_id,
            host=socket.gethostname(),
            role=role or self.role,
            led=round(self._election.led(actor.clock.now()), 2),
            armed=self._is_armed(),
        )
        path = ROUTER_CLAIM.path(actor.prefix, installation=self._installation)
        actor.outbox.put(Outgoing(path, ROUTER_CLAIM.encode(claim), ROUTER_CLAIM.delivery.value))
