"""Which receiver may have been moved, on evidence that does not come from the tag being judged."""

import numpy as np

from wavewarden.mold_detector.tracks import Flags

_REPLUGGED_SECONDS = 86_400  # long enough for the owner to pass it again


class UnpluggedReceiver:
    """Remembers the one receiver that was lately offline by itself, as it is on its way to another socket.

    A tag's own readings never show that a receiver is at fault: a tag in a place where one
    receiver cannot hear it reads just like one whose receiver has died.
    """

    def __init__(self, width: int) -> None:
        self._seen = np.zeros(width, bool)
        self._outage = False
        self._unplugged: tuple[int, int] | None = None

    def note_working(self, time: int, working: Flags) -> None:
        """Note who is offline. Several at once is the network, and moves none of them."""
        gone = np.flatnonzero(self._seen & ~working).tolist()
        self._seen |= working
        self._outage = len(gone) > 1 or (self._outage and bool(gone))
        if gone:
            self._unplugged = None if self._outage else (gone[0], time)

    def suspect(self, time: int) -> int | None:
        """The receiver that may stand elsewhere now."""
        return (
            self._unplugged[0] if self._unplugged and time - self._unplugged[1] < _REPLUGGED_SECONDS else None
        )

    def clear(self, receiver: int) -> None:
        """Drop the suspicion of a receiver, which has been seen to be where it was."""
        if self._unplugged and self._unplugged[0] == receiver:
            self._unplugged = None
