"""Which of several routers runs the panel. The first does, and a newcomer stands back."""

import math

from wavewarden_schemas.messages.routers import RouterClaim, RouterRole
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, SILENCE_SECONDS

_ECHO_SECONDS = 2.0  # ample for a broker to return our own claim, unless its access list forbids the topic
_ANSWER_SECONDS = HEARTBEAT_SECONDS + 1  # for a router whose claim is retained to show that it lives
_YIELD_SECONDS = 15.0  # routers that start together find each other well within this
TAKE_OVER_SECONDS = 30.0  # longer than a restart of the leading router takes
_MAX_RIVALS = 20


class Election:
    """Decides this router's role from the others' claims. It does no I/O and reads no clock.

    Any client of an open broker can forge a claim. So a router that has led for a while never yields,
    and none takes over an armed house, whose state it does not know.
    """

    def __init__(self, installation: str, run: str) -> None:
        self.role: RouterRole = "starting"
        self.rivals: dict[str, tuple[float, RouterClaim]] = {}
        """The latest live claim of each other router, and when it came."""
        self.last_leader: RouterClaim | None = None
        self._installation, self._run = installation, run
        self._leading_since = self._leader_heard = self._connected_at = math.inf
        self._echoed = self._expects_answer = False

    def led(self, now: float) -> float:
        return max(now - self._leading_since, 0) if self.role == "leading" else 0

    def on_connection(self, up: bool, now: float) -> None:
        self._connected_at = now if up else math.inf
        self._echoed = False

    def on_claim(self, claim: RouterClaim, now: float, *, retained: bool) -> None:
        """What comes before our own claim returns is retained or was queued, so it may be a dead router's."""
        if claim.installation == self._installation:
            self._echoed |= claim.run == self._run and not retained
        elif claim.role == "stopped":
            self.rivals.pop(claim.installation, None)
        elif retained or not (self._echoed or now - self._connected_at > _ECHO_SECONDS):
            self._expects_answer |= claim.role == "leading"
        elif claim.installation in self.rivals or len(self.rivals) < _MAX_RIVALS:
            self.rivals[claim.installation] = now, claim
            if claim.role == "leading":
                self.last_leader, self._leader_heard = claim, now
                if self._yields_to(claim, now):
                    self.role = "standing_back"

    def tick(self, now: float, *, armed: bool) -> None:
        self.rivals = {key: it for key, it in self.rivals.items() if now - it[0] <= SILENCE_SECONDS}
        waited = now - self._connected_at
        if self.role == "starting":
            alone = (self._echoed or waited > _ECHO_SECONDS) and not self._expects_answer
            leads = alone or waited > _ANSWER_SECONDS
        else:
            gone = min(waited, now - self._leader_heard) > TAKE_OVER_SECONDS
            unguarded = not armed and not (self.last_leader and self.last_leader.armed)
            leads = self.role == "standing_back" and gone and unguarded
        if leads:
            self.role, self._leading_since = "leading", now

    def _yields_to(self, leader: RouterClaim, now: float) -> bool:
        if self.role != "leading":
            return True
        if (led := self.led(now)) > _YIELD_SECONDS:
            return False
        together = abs(leader.led - led) < 1  # seconds, more than a claim takes to arrive
        return leader.installation < self._installation if together else leader.led > led
