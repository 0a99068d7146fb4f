"""An actor's counters and present problems, as its status message reports them."""

import logging
import time
from collections import Counter

from wavewarden.runtime.pacing import Pacer

_OVERLOAD = "overload"


class Health:
    def __init__(self, log: logging.Logger) -> None:
        self.totals = Counter(dict.fromkeys(("received", "published", "rejected", "dropped"), 0))
        self._log = log
        self._problems: dict[str, str] = {}
        self._reported = Counter(self.totals)
        self._reported_at = time.monotonic()
        self._complaints = Pacer(60)

    @property
    def problems(self) -> list[str]:
        return [problem[:500] for problem in self._problems.values()][:50]

    def count(self, what: str, amount: int = 1) -> None:
        self.totals[what] += amount

    def set_problem(self, key: str, problem: str | None) -> None:
        """Report what is wrong with `key`, or with None that it is mended."""
        if problem is None:
            if (mended := self._problems.pop(key, None)) is not None:
                self._log.info("mended: %s", mended)
            return
        if self._problems.get(key) != problem:
            self._log.warning("%s", problem)
        self._problems[key] = problem

    def rejected(self, source: str, cause: str, *, error: BaseException | None = None) -> None:
        """Count a bad message. Each source is logged once a minute, so a flood cannot fill the log."""
        self.count("rejected")
        if self._complaints.due(source, time.monotonic()):
            self._log.warning("ignored a message on %s: %s", source, cause, exc_info=error)

    def dropped(self) -> None:
        self.count("dropped")

    def published(self, topic: str, *, refusal: str | None) -> None:
        self.count("refused" if refusal else "published")
        mend = f"the broker refused a message on {topic} ({refusal}); check its access list"
        self.set_problem(f"publish {topic}", mend if refusal else None)

    def take_rates(self) -> dict[str, float]:
        """Each count per second since the last call."""
        now = time.monotonic()
        seconds = max(now - self._reported_at, 1.0)
        rates = {
            what: round((total - self._reported[what]) / seconds, 2) for what, total in self.totals.items()
        }
        self._reported, self._reported_at = Counter(self.totals), now
        overload = "dropping the oldest messages: this service or the broker cannot keep up"
        self.set_problem(_OVERLOAD, overload if rates["dropped"] else None)
        return rates
