"""When to tell a siren what it should do, and whether it obeys. It does no I/O and reads no clock."""

import math

REPEAT_SECONDS = 4.0  # under half of the 10 s after which a standard Zigbee siren stops by default
OBEY_SECONDS = 15.0  # a siren that reports its state has had four orders by then
_OFF_ORDERS = 4  # they span 12 s, and so outlast a bridge's outage that is too short to be reported
_SOONEST_REPEAT_SECONDS = 1.0  # for a siren that says it has stopped, which must not start a flood
_SLOW_REPEAT_SECONDS = 60.0  # for stopping a siren that stays out of reach, which must not clog its network
_RECENT_SECONDS = 600.0  # an outage may be reported this long after it swallowed the orders to stop


class SirenOrders:
    """One siren's wanted state, which is ordered again until it holds.

    `on` never holds for good, since many sirens stop by their own timer and do not say so.
    A siren that we have not started is left alone, as it may be a lamp or a smoke alarm.
    """

    def __init__(self, off_orders: int = 0) -> None:
        self.wanted = False
        self.reported: bool | None = None
        """What the siren last said of itself, if it can."""
        self.was_heard = False
        """Whether it has said that it sounds since it was last started."""
        self.stayed_silent = False
        """Whether it denied that it sounded the last time. That stands until it next sounds."""
        self._off_orders_left, self._stopping = off_orders, bool(off_orders)
        self._available = False
        self._wanted_since = self._ordered = self._last_on = -math.inf

    @property
    def may_sound(self) -> bool:
        return self.wanted or self._stopping

    def will_not_stop(self, now: float) -> bool:
        return self._stopping and bool(self.reported) and now - self._wanted_since > OBEY_SECONDS

    def want(self, on: bool, now: float) -> None:
        if on is not self.wanted:
            self.wanted, self._wanted_since, self._ordered = on, now, -math.inf
            self._off_orders_left, self._stopping = (0, False) if on else (_OFF_ORDERS, True)
            self.was_heard = bool(self.reported) if on else self.was_heard
            self._last_on = now

    def report(self, on: bool | None) -> None:
        if on and self.may_sound:
            self.was_heard, self.stayed_silent = True, False
        if self.wanted and self.reported and on is False:
            self._ordered -= REPEAT_SECONDS - _SOONEST_REPEAT_SECONDS
        self.reported = on

    def set_available(self, available: bool, now: float) -> None:
        """Whether orders can get through, as far as is known."""
        if available and not self._available:
            self._ordered, self._wanted_since = -math.inf, now
            if not self.wanted and (self._off_orders_left > 1 or now - self._last_on < _RECENT_SECONDS):
                self._off_orders_left, self._stopping = _OFF_ORDERS, True
        self._available = available

    def due(self, now: float) -> bool | None:
        """The order to send now, if any. One that may not get through is sent too, but does not count."""
        if self.wanted and self._available and now - self._wanted_since > OBEY_SECONDS:
            self.stayed_silent = self.reported is False and not self.was_heard
        if self._stopping and not self._off_orders_left and not self.reported:
            self._stopping = False
        hopeless = not (self.wanted or self._available) and now - self._last_on > _SLOW_REPEAT_SECONDS
        if not self.may_sound or now - self._ordered < (_SLOW_REPEAT_SECONDS if hopeless else REPEAT_SECONDS):
            return None
        self._ordered = now
        if self._available and self._off_orders_left:
            self._off_orders_left -= 1
        return self.wanted
