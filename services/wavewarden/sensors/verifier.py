"""Deciding what a sensor's report proves, whatever its format. It does no I/O and reads no clock."""

import math
from dataclasses import replace
from enum import Enum, auto

from wavewarden.sensors.state import SensorChange, SensorState, Unverified

CACHE_AGE_SECONDS = 360.0  # Zigbee2MQTT saves its cache every 5 minutes; the rest is a margin
OWN_REPORT_SECONDS = 7200.0  # chosen so that a sensor which repeats its state hourly has had two turns


class StateOrigin(Enum):
    """How a state has reached us."""

    CHANGE = auto()
    """Its sender says that it has just changed, as Home Assistant does."""
    REPORT = auto()
    """A live message, which may be a change or a routine repeat."""
    PRESENT = auto()
    """The present state, retained or asked for. Nothing says when it came about."""
    CACHE = auto()
    """What a bridge that has just started remembers, which may be minutes out of date."""


class SensorVerifier:
    """Keeps one sensor's state, and dates each activation as closely as the reports allow.

    `momentary` is for sensors that clear by themselves, whose old activity means nothing.
    `behind_cache` is for reports that a bridge fills in from its memory, so that one can be out of date
    although no restart of the bridge was seen.
    """

    def __init__(self, name: str, state: SensorState, *, momentary: bool, behind_cache: bool) -> None:
        self.name, self.state = name, state
        self._momentary, self._behind_cache = momentary, behind_cache

    def update(self, state: SensorState) -> SensorChange | None:
        """Take a state whose `active` is the same as before."""
        before, self.state = self.state, state
        return SensorChange(self.name, state) if state != before else None

    def report(
        self,
        state: SensorState,
        active: bool,
        origin: StateOrigin,
        now: float,
        changed: float | None = None,
        *,
        filled_in: bool = False,
    ) -> SensorChange | None:
        """Take a reported value. `state` is the present one with whatever else the message has changed.

        `changed` is when a present state came about, if the sender is known to have seen that.
        `filled_in` says that the message may be about another reading, with this value taken from a cache.
        """
        if origin is StateOrigin.CACHE:
            return self._cached(state, active, now)
        before = self.state
        last_active = now if before.active and not active else before.last_active
        self.state = replace(
            state, active=active, doubt=None, inactive_until=None, cached_since=None, last_active=last_active
        )
        # A cache has flipped it to active, so its real opening would otherwise look like a repeat.
        masked = before.doubt is Unverified.CACHED and before.inactive_until is not None
        if active and before.active and not (masked and not self._momentary):
            # Only going off shows that a stuck sensor works.
            return self._repeated(before, state if before.doubt is Unverified.STUCK else self.state)
        if not active and before.active is False:
            if self._may_be_cached(before, now, filled_in=filled_in):
                return self._repeated(before, _cached_as_inactive(state))
            return self._repeated(before, self.state)
        replayed, first = origin is StateOrigin.PRESENT, before.active is None
        not_before = changed if changed and replayed else self._not_before(before, origin, now)
        innocent = replayed and (first or self._momentary)
        return SensorChange(self.name, self.state, True, replayed, first, not_before, innocent)

    def _repeated(self, before: SensorState, state: SensorState) -> SensorChange | None:
        self.state = before
        return self.update(state)

    def _may_be_cached(self, before: SensorState, now: float, *, filled_in: bool) -> bool:
        """Whether "still inactive" may hide an activation that the bridge has missed.

        Nothing in a report tells. But a sensor that repeats its state soon corrects the cache, and one that
        never does has no routine report to be mistaken for a change, so the doubt need not last.
        """
        if self._momentary or before.cached_since is None or now - before.cached_since > OWN_REPORT_SECONDS:
            return False
        flipped = before.last_active is not None and before.inactive_until is None
        return filled_in or flipped

    def _not_before(self, before: SensorState, origin: StateOrigin, now: float) -> float:
        if before.verified:
            return now if origin is StateOrigin.PRESENT else math.inf
        own_outage = Unverified.UNAVAILABLE in (before.doubt, before.unverified)
        if origin is StateOrigin.CHANGE and not own_outage:
            return math.inf
        if before.active or before.inactive_until is None:
            return -math.inf
        stale = (self._behind_cache or own_outage) and _was_active_lately(before, before.inactive_until)
        return -math.inf if stale else before.inactive_until

    def _cached(self, state: SensorState, active: bool, now: float) -> SensorChange | None:
        """A cache verifies nothing. It is still a hint if we know of no activity that it could date from."""
        before = self.state
        if active is before.active:
            if not state.verified:
                state = replace(state if active else _cached_as_inactive(state), cached_since=now)
            return self.update(state)
        known = before.doubted(Unverified.CACHED, now).inactive_until
        innocent = self._momentary or known is None or _was_active_lately(before, known)
        inactive_until = known if active and innocent else None
        last_active = now if before.active else before.last_active
        self.state = replace(
            state,
            active=active,
            doubt=Unverified.CACHED,
            inactive_until=inactive_until,
            cached_since=now,
            last_active=last_active,
        )
        return SensorChange(self.name, self.state, True, True, before.active is None, -math.inf, innocent)


def _cached_as_inactive(state: SensorState) -> SensorState:
    """If the cache agrees with what was known before the gap, it has no earlier activity to bring back."""
    agrees = state.inactive_until is not None
    return replace(state, doubt=Unverified.CACHED, last_active=None if agrees else state.last_active)


def _was_active_lately(state: SensorState, time: float) -> bool:
    return state.last_active is not None and time - state.last_active < CACHE_AGE_SECONDS
