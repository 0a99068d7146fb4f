"""Turning Wi-Fi motion verdicts into hits, for links and for sensors that do their own sensing."""

import math

from wavewarden.alarm_router.core.brief_motion import Burst
from wavewarden.alarm_router.core.hit import Hit
from wavewarden.alarm_router.core.sources import Source
from wavewarden.alarm_router.core.sustained_motion import LinkMotion
from wavewarden_schemas.messages.service import Evidence

PAUSE_SECONDS = 20.0  # motion still goes on after such a pause; chosen to cover a person who stops to search
_RENEW_SECONDS = 1.0  # lasting motion makes a hit this often, which is ample beside a confirm window


class WifiMotion:
    """Makes a hit while motion counts, and reports each stretch of motion as it ends."""

    def __init__(self, source: Source) -> None:
        self._source, self._motion = source, LinkMotion(source.motion_seconds)
        self._reported = self._began = self._valid_until = -math.inf
        self.faint = False
        """Whether the present motion stands out only against the link's own quiet floor."""
        self._was_clear = False
        self._moving_since: float | None = None
        self._ended: tuple[Burst, bool] | None = None

    @property
    def moving(self) -> bool:
        return self._moving_since is not None

    def add(self, evidence: Evidence, now: float, valid_until: float) -> None:
        self._motion.add(evidence, now, valid_until)
        if not evidence.active or now > self._valid_until:
            self._end(min(now, self._valid_until))
        if evidence.active and self._moving_since is None:
            self._moving_since, self._was_clear = now, False
        self.faint, self._valid_until = bool(evidence.active and evidence.faint), valid_until
        self._was_clear = self._was_clear or not self.faint

    def hit(self, now: float, origins: frozenset[str]) -> Hit | None:
        if now > self._valid_until:
            self._end(self._valid_until)
        if now - self._reported < _RENEW_SECONDS or (since := self._motion.counted_since(now)) is None:
            return None
        source, is_new = self._source, now - self._reported > PAUSE_SECONDS
        if is_new:  # however far back the rule looks, the siren must wait for motion that really goes on
            self._began = max(since, now - 2 * source.motion_seconds)
        self._reported, lasted = now, now - self._began
        # A sensor may stick, whereas a link's verdict is renewed by a detector that still runs.
        lasting = lasted >= source.confirm_after and source.kind == "link" and not self.faint
        detail = f"{source.name} saw sustained Wi-Fi motion" + (f" for {lasted:.0f} s" if lasting else "")
        return Hit(source, now, detail, origins, lasting, is_new)

    def take_ended(self) -> tuple[Burst, bool] | None:
        """The stretch of motion that has ended since the last call, and whether it may add to others."""
        ended, self._ended = self._ended, None
        return ended

    def _end(self, time: float) -> None:
        if (since := self._moving_since) is not None:
            adds_up = self._was_clear and self._reported < since  # faint motion must recur on its own link
            self._ended, self._moving_since = (Burst(self._source, since, time), adds_up), None
