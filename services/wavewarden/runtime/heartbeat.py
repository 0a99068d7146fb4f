"""An actor's status messages, and noticing a second instance that does the same job."""

from typing import Literal

from wavewarden.mqtt.client import Outgoing
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, SILENCE_SECONDS, Problem, Status
from wavewarden_schemas.topics.service import STATUS

_OFFLINE_STATUS_EXPIRY_SECONDS = 3600  # each start of a replica takes a new topic, so these must not pile up


class StatusHeartbeat:
    """Publishes an actor's status every few seconds, and words its last will."""

    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._rivals: dict[str, float] = {}

    def start(self) -> None:
        actor = self._actor
        actor.every(HEARTBEAT_SECONDS, self.beat)
        if actor.scaling != "replicated":
            actor.subscribe(STATUS, self._on_sibling, live_only=True, service=actor.service)

    def beat(self) -> None:
        actor = self._actor
        for run, heard in list(self._rivals.items()):
            if actor.clock.now() - heard > SILENCE_SECONDS:
                self._forget(run)
        status = self._status("online").model_copy(
            update={
                "rates": actor.health.take_rates(),
                "totals": dict(actor.health.totals),
                "problems": actor.health.problems,
                "problem_details": actor.health.problem_details,
                "lag": round(actor.inbox.take_lag(), 4),
            }
        )
        actor.publish(STATUS, status, service=actor.service, instance=actor.instance)

    def offline(self, reason: str) -> Outgoing:
        expiry = _OFFLINE_STATUS_EXPIRY_SECONDS if self._actor.scaling == "replicated" else None
        options = STATUS.delivery.value._replace(expiry=expiry)
        return Outgoing(self._actor.status_topic, STATUS.encode(self._status("offline", reason)), options)

    def _status(self, state: Literal["online", "offline"], reason: str = "") -> Status:
        actor = self._actor
        return Status(
            service=actor.service,
            instance=actor.instance,
            state=state,
            run=actor.run_id,
            reason=reason,
            claims=actor.claims,
        )

    def _on_sibling(self, other: Status) -> None:
        actor = self._actor
        if other.state == "offline":
            self._forget(other.run)
            if other.instance == actor.instance:  # a predecessor's late will has overwritten our status
                self.beat()
            return
        shared = sorted(set(other.claims) & set(actor.claims))
        if other.run != actor.run_id and (shared or actor.scaling == "single"):
            self._rivals[other.run] = actor.clock.now()
            what, fix = (
                (f"claim {', '.join(shared)}", "split them with --only")
                if shared
                else ("are running", "stop one")
            )
            cause = f"two instances of {actor.service} {what}"[:500]
            problem = Problem(
                subject=f"service:{actor.service}", code="second_instance", cause=cause, fix=fix
            )
            actor.health.set_problem(f"rival {other.run}", problem)

    def _forget(self, run: str) -> None:
        self._rivals.pop(run, None)
        self._actor.health.set_problem(f"rival {run}", None)
