"""How a detector reports to the alarm-router: at once on a change, and then as a heartbeat."""

import itertools
from collections.abc import Sequence

from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.base import new_id
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, Evidence, EvidenceKind
from wavewarden_schemas.topics.service import LINK_EVIDENCE, TAG_EVIDENCE, WALK_EVIDENCE

_TOPICS = {"link": LINK_EVIDENCE, "tag": TAG_EVIDENCE, "walk": WALK_EVIDENCE}


class EvidencePublisher:
    """Sends a detector's verdicts to the alarm-router. A source's heartbeat starts with its first report."""

    def __init__(self, actor: Actor, kind: EvidenceKind) -> None:
        self._actor = actor
        self._kind: EvidenceKind = kind
        self._latest: dict[str, Evidence] = {}
        self._changed_at: dict[str, float] = {}
        self._headrooms: dict[str, float] = {}  # the highest since each source's last message
        self._run, self._sequence = new_id(), itertools.count()  # also new after a reload
        actor.every(HEARTBEAT_SECONDS, self._repeat)

    def report(
        self,
        source: str,
        active: bool | None,
        *,
        origins: Sequence[str],
        score: float | None = None,
        faint: bool = False,
        headroom: float | None = None,
        zone: str | None = None,
        transmitter: str | None = None,
        detail: str = "",
    ) -> None:
        """Note the present verdict. Only a change is sent at once, so this suits every window."""
        if headroom is not None:
            self._headrooms[source] = max(headroom, self._headrooms.get(source, headroom))
        evidence = Evidence(
            kind=self._kind,
            source=source,
            run=self._run,
            sequence=0,  # set on sending, as `held` and `headroom` are
            active=active,
            score=score,
            faint=faint,
            zone=zone,
            transmitter=transmitter,
            origins=list(origins),
            detail=detail,
        )
        last, self._latest[source] = self._latest.get(source), evidence
        if not last or last.active is not active:
            self._changed_at[source] = self._actor.clock.now()
            self._send(source)
        elif last.faint is not faint:
            self._send(source)

    def _repeat(self) -> None:
        for source in self._latest:
            self._send(source)

    def _send(self, source: str) -> None:
        held = round(self._actor.clock.now() - self._changed_at[source], 3)
        update = {
            "sequence": next(self._sequence),
            "held": held,
            "headroom": self._headrooms.pop(source, None),
        }
        self._actor.publish(
            _TOPICS[self._kind], self._latest[source].model_copy(update=update), source=source
        )
