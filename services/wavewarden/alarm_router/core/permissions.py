"""Who may do what at the panel, and the lock-out that slows guessing. Codes are looked up beforehand."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Literal, NamedTuple

from wavewarden.alarm_router.core.engine import AlarmEngine
from wavewarden.alarm_router.core.state import FREE_TRIES
from wavewarden_schemas.messages.alarm import EventType
from wavewarden_schemas.messages.commands import Command
from wavewarden_schemas.names import AlarmState

_CodeReason = Literal["no_users", "code_required", "wrong_code", "locked_out", "not_allowed", "revoked"]
_PanelReason = Literal["alarm_active", "armed", "mode_disabled", "not_ready", "storage", "trial"]
_NameReason = Literal["unknown_source", "unknown_area", "unknown_incident"]
RefusalReason = _CodeReason | _PanelReason | _NameReason | Literal["bad_command", "busy", "late"]


class Right(IntEnum):
    """What a change asks of whoever makes it."""

    NONE = 0
    ARM = 1
    """The right to arm, and a code only if `code_arm_required` says so."""
    ARM_WITH_CODE = 2
    ANY_CODE = 3
    DISARM = 4


class CodeOwner(NamedTuple):
    """The user whom a code or a button belongs to, with their rights."""

    name: str
    may_arm: bool = True
    may_disarm: bool = True
    duress: bool = False
    areas: tuple[str, ...] = ()
    """The areas that they are limited to. Empty means all."""
    lapsed: str = ""
    """Why their code does not work at this time, if it does not."""


class CommandRefusedError(Exception):
    """A command was not carried out. `reason` is for users' rules, and `detail` for people."""

    def __init__(self, reason: RefusalReason, detail: str, sources: Iterable[str] = ()) -> None:
        super().__init__(detail)
        self.reason, self.detail, self.sources = reason, detail, list(sources)
        self.command: Command | None = None
        """What was refused, once whoever gave it has filled that in."""


class CodeGuard:
    """Counts wrong codes for the whole house, and refuses codes during a lock-out."""

    def __init__(self, engine: AlarmEngine) -> None:
        self._engine = engine
        self._last_wrong: str | None = None

    def locked_for(self, now: float) -> float:
        """Seconds until a code is taken again.

        A lock-out outlasts an entry delay, so it leaves one spare try while one runs. That try is taken
        from the next five, and a guesser gains nothing.
        """
        lockout = self._engine.state.lockout
        entering = any(area.panel.state is AlarmState.PENDING for area in self._engine.areas.values())
        return 0 if entering and lockout.wrong % FREE_TRIES == 0 else lockout.remaining(now)

    def refuse_while_locked(self, code: str | None, now: float) -> None:
        # A double tap on the code that began the lock-out must not use up the spare try.
        repeated = code == self._last_wrong
        seconds = self._engine.state.lockout.remaining(now) if repeated else self.locked_for(now)
        if code and seconds:
            raise CommandRefusedError(
                "locked_out", f"too many wrong codes; try again in {seconds + 0.5:.0f} s"
            )

    def check(self, code: str | None, owner: CodeOwner | None, now: float) -> None:
        """Count and refuse a code that is nobody's, or that does not work at this time."""
        lockout = self._engine.state.lockout
        if owner and owner.lapsed:
            if code:
                self._count_wrong(code, now)
            raise CommandRefusedError("not_allowed", owner.lapsed)
        if code and owner is None:
            self._engine.emit(EventType.WRONG_CODE, "the code is wrong", now)
            raise CommandRefusedError("wrong_code", self._count_wrong(code, now) or "the code is wrong")
        # A lesser code must not buy fresh guesses at a greater one.
        if code and owner and owner.may_disarm and not owner.areas:
            lockout.wrong, lockout.until = 0, None

    def _count_wrong(self, code: str, now: float) -> str | None:
        """Returns the words for a lock-out that this code starts."""
        self._last_wrong = code
        if not (seconds := self._engine.state.lockout.count_wrong(now)):
            return None
        detail = f"too many wrong codes; no code is taken for {seconds} s"
        if not self.locked_for(now):
            detail = f"too many wrong codes; one more try is taken, and then none for {seconds} s"
        self._engine.emit(EventType.LOCKED_OUT, detail, now, delay=seconds)
        return detail


def require(right: Right, owner: CodeOwner | None, doing: str, *, code_arm_required: bool) -> None:
    """Refuse unless the owner has the right. `doing` names the change, such as "disarming"."""
    if right is Right.NONE or (owner is None and right is Right.ARM and not code_arm_required):
        return
    if owner is None:
        raise CommandRefusedError("code_required", f"{doing} needs a code")
    if right is Right.DISARM and not owner.may_disarm:
        raise CommandRefusedError("not_allowed", f"{owner.name} may not disarm, or lessen what is watched")
    if right in (Right.ARM, Right.ARM_WITH_CODE) and not owner.may_arm:
        raise CommandRefusedError("not_allowed", f"{owner.name} may not arm")


def require_areas(owner: CodeOwner | None, areas: Iterable[str]) -> None:
    """Refuse a change to an area that is not the owner's. Doing half of it would pass for all."""
    if owner and owner.areas and not set(areas) <= set(owner.areas):
        raise CommandRefusedError("not_allowed", f"{owner.name} may only use {', '.join(owner.areas)}")
