"""How a detector reports to the alarm-router: at once on a change, and then as a heartbeat."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, Evidence, EvidenceKind
from wavewarden_schemas.topics.service import LINK_EVIDENCE, TAG_EVIDENCE, WALK_EVIDENCE

_TOPICS = {"link": LINK_EVIDENCE, "tag": TAG_EVIDENCE, "walk": WALK_EVIDENCE}


@dataclass(slots=True)
class _Verdict:
    active: bool | None
    since: float
    score: float | None
    zone: str | None
    origins: Sequence[str]
    detail: str


class EvidencePublisher:
    """Sends a detector's verdicts to the alarm-router. A source's heartbeat starts with its first report."""

    def __init__(self, actor: Actor, kind: EvidenceKind) -> None:
        self._actor = actor
        self._kind: EvidenceKind = kind
        self._verdicts: dict[str, _Verdict] = {}
        self._sequence = itertools.count()
        actor.every(HEARTBEAT_SECONDS, self._repeat)

    def report(
        self,
        source: str,
        active: bool | None,
        *,
        origins: Sequence[str],
        score: float | None = None,
        zone: str | None = None,
        detail: str = "",
    ) -> None:
        """Note the present verdict. Only a change is sent at once, so this suits every window."""
        last = self._verdicts.get(source)
        since = last.since if last and last.active is active else self._actor.clock.now()
        self._verdicts[source] = _Verdict(active, since, score, zone, origins, detail)
        if not last or last.active is not active:
            self._send(source)

    def _repeat(self) -> None:
        for source in self._verdicts:
            self._send(source)

    def _send(self, source: str) -> None:
        verdict = self._verdicts[source]
        evidence = Evidence(
            kind=self._kind,
            source=source,
            run=self._actor.run_id,
            sequence=next(self._sequence),
            active=verdict.active,
            held=round(self._actor.clock.now() - verdict.since, 3),
            score=verdict.score,
            zone=verdict.zone,
            origins=list(verdict.origins),
            detail=verdict.detail,
        )
        self._actor.publish(_TOPICS[self._kind], evidence, source=source)
