"""An actor's counters and present problems, as its status message reports them."""

import logging
from collections import Counter

from wavewarden.timing import Clock, Throttle
from wavewarden_schemas.messages.service import Problem

MAX_PROBLEMS = 50


class Health:
    """Collects what one actor counts and what is wrong with it, and logs each problem once."""

    def __init__(self, log: logging.Logger, clock: Clock) -> None:
        self.totals = Counter(dict.fromkeys(("received", "published", "rejected", "dropped"), 0))
        self._log, self._clock = log, clock
        self._problems: dict[str, Problem] = {}
        self._reported = Counter(self.totals)
        self._reported_at = clock.now()
        self._complaints = Throttle(60)

    @property
    def problem_details(self) -> list[Problem]:
        return list(self._problems.values())[:MAX_PROBLEMS]

    @property
    def problems(self) -> list[str]:
        return [problem.text for problem in self.problem_details]

    def count(self, what: str, amount: int = 1) -> None:
        self.totals[what] += amount

    def set_problem(self, key: str, problem: Problem | None) -> None:
        """Report a problem in place of the last one with this key, or with None that it is over."""
        if problem is None:
            if fixed := self._problems.pop(key, None):
                self._log.info("fixed: %s", fixed.cause)
            return
        if self._problems.get(key) != problem:
            self._log.warning("%s", problem.text)
        self._problems[key] = problem

    def clear_problems(self) -> None:
        """Forget the problems of an actor that is replaced. Those of its connection still hold."""
        self._problems = {key: it for key, it in self._problems.items() if key in ("broker", "subscribe")}

    def rejected(self, source: str, cause: str, *, error: BaseException | None = None) -> None:
        """Count a bad message. Each source is logged once a minute, so a flood cannot fill the log."""
        self.count("rejected")
        if self._complaints.due(source, self._clock.now()):
            self._log.warning("ignored a message on %s: %s", source, cause, exc_info=error)

    def dropped(self) -> None:
        self.count("dropped")

    def published(self, topic: str, *, refusal: str | None) -> None:
        self.count("refused" if refusal else "published")
        problem = access_refused("publish", f"a message on {topic} ({refusal})") if refusal else None
        self.set_problem(f"publish {topic}", problem)

    def take_rates(self) -> dict[str, float]:
        """Each count per second since the last call."""
        now = self._clock.now()
        seconds = max(now - self._reported_at, 1.0)
        rates = {
            what: round((total - self._reported[what]) / seconds, 2) for what, total in self.totals.items()
        }
        self._reported, self._reported_at = Counter(self.totals), now
        cause = "dropping the oldest messages: this service or the broker cannot keep up"
        overload = Problem(subject="load", code="overload", cause=cause) if rates["dropped"] else None
        self.set_problem("overload", overload)
        return rates


def access_refused(action: str, what: str) -> Problem:
    """The problem of an account that may not subscribe or publish."""
    cause = f"the broker refused {what}"[:500]
    return Problem(subject="broker", code=f"{action}_refused", cause=cause, fix="check its access list")
