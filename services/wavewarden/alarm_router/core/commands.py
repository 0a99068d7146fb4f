"""Who may do what at the panel, and when. Part of the core: codes are looked up before they get here."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from wavewarden.alarm_router.core.area import Area
from wavewarden.alarm_router.core.engine import AlarmEngine
from wavewarden.alarm_router.core.events import join_limited
from wavewarden_schemas.config.alarm import find_source
from wavewarden_schemas.messages.alarm import EventType, Mode
from wavewarden_schemas.messages.commands import Action, Command
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import AlarmState, SourceId

_ADD_A_USER = "add one with `wavewarden user add NAME`"
NO_USERS = Problem(
    subject="users", code="no_users", cause="there is no user who could disarm", fix=_ADD_A_USER
)

_CodeReason = Literal["no_users", "code_required", "wrong_code", "locked_out", "not_allowed"]
_PanelReason = Literal["alarm_active", "mode_disabled", "not_ready", "unknown_source", "storage"]
RefusalReason = _CodeReason | _PanelReason | Literal["bad_command", "busy", "late"]

MODES = {
    Action.ARM_AWAY: Mode.AWAY,
    Action.ARM_HOME: Mode.HOME,
    Action.ARM_NIGHT: Mode.NIGHT,
    Action.ARM_VACATION: Mode.VACATION,
    Action.ARM_CUSTOM_BYPASS: Mode.AWAY,
}


class CodeOwner(NamedTuple):
    """The user whom a code belongs to, with their rights."""

    name: str
    may_arm: bool = True
    may_disarm: bool = True
    duress: bool = False


class CommandRefusedError(Exception):
    """A command was not carried out. `reason` is for users' rules, and `detail` for people."""

    def __init__(self, reason: RefusalReason, detail: str, sources: Iterable[str] = ()) -> None:
        super().__init__(detail)
        self.reason, self.detail, self.sources = reason, detail, list(sources)


class CommandHandler:
    """Checks a command against the users' rights and the lock-out, and carries it out in an area."""

    def __init__(self, engine: AlarmEngine, *, has_users: bool = False) -> None:
        self._engine, self.has_users = engine, has_users

    def precheck(self, command: Command, now: float) -> None:
        """Raise CommandRefusedError for a command whose code is not worth looking up."""
        if command.action in MODES and not self.has_users:
            raise CommandRefusedError("no_users", f"cannot arm: {NO_USERS.text}")
        if command.code and (seconds := self._engine.state.lockout.remaining(now)):
            detail = f"too many wrong codes; try again in {seconds + 0.5:.0f} s"
            raise CommandRefusedError("locked_out", detail)

    def execute(self, command: Command, owner: CodeOwner | None, now: float) -> str:
        """Carry out a command and say what was done, or raise CommandRefusedError."""
        area, walk_test = self._engine.main_area, self._engine.walk_test
        self._engine.tick_panels(now)
        self.precheck(command, now)
        self._authorise(area, command, owner, now)
        if mode := MODES.get(command.action):
            self._arm(area, mode, command, owner.name if owner else None, now)
            return _describe_arming(area, now)
        if command.action is Action.STOP_WALK_TEST:
            walk_test.stop(now)
            return walk_test.summary() or "no walk test has run"
        if command.action is Action.START_WALK_TEST:
            return self._start_walk_test(area, owner, now)
        assert owner  # what is left always needs a code
        if command.action is Action.TRIGGER:
            walk_test.stop(now)
            area.panel.panic(owner.name, now)
        elif area.panel.state is not AlarmState.DISARMED or self._engine.state.data_loss:
            self._disarm(area, owner, now)
        return f"the panel is {area.panel.state}"

    def not_ready(self, area: Area, mode: Mode) -> str:
        """Why a mode cannot be armed now, or nothing."""
        return join_limited(area.blocking_sensors(mode).values(), "; ") if self.has_users else NO_USERS.text

    def _authorise(self, area: Area, command: Command, owner: CodeOwner | None, now: float) -> None:
        if command.code and owner is None:
            self._count_wrong_code(now)
        action, arming = command.action, command.action in MODES
        weakens = action not in (Action.TRIGGER, Action.STOP_WALK_TEST)
        needs_disarm_right = action is Action.DISARM or (
            weakens and area.panel.state is not AlarmState.DISARMED
        )
        if owner is None:
            arming_needs_code = arming and self._engine.settings.code_arm_required
            if needs_disarm_right or arming_needs_code or action is Action.TRIGGER:
                detail = f"{action} needs a code" if self.has_users else NO_USERS.text
                raise CommandRefusedError("code_required", detail)
            return
        if owner.may_disarm:  # a lesser code must not buy fresh guesses at a greater one
            self._engine.state.lockout.wrong = 0
        if arming and not owner.may_arm:
            raise CommandRefusedError("not_allowed", f"{owner.name} may not arm")
        if needs_disarm_right and not owner.may_disarm:
            raise CommandRefusedError("not_allowed", f"{owner.name} may not disarm or change an armed panel")

    def _count_wrong_code(self, now: float) -> None:
        detail = "the code is wrong"
        self._engine.emit(EventType.WRONG_CODE, detail, now)
        if seconds := self._engine.state.lockout.count_wrong(now):
            detail = f"too many wrong codes; no code is taken for {seconds} s"
            self._engine.emit(EventType.LOCKED_OUT, detail, now, delay=seconds)
        raise CommandRefusedError("wrong_code", detail)

    def _disarm(self, area: Area, owner: CodeOwner, now: float) -> None:
        self._engine.state.data_loss = ""
        area.panel.disarm(owner.name, now)

    def _start_walk_test(self, area: Area, owner: CodeOwner | None, now: float) -> str:
        done = "the walk test has started"
        _refuse_during_alarm(area, "start a walk test")
        if owner and area.panel.data.mode:  # it must not show armed while it ignores its sensors
            self._disarm(area, owner, now)
            done += "; the panel is now disarmed, and stays so until you arm it"
        if not self._engine.walk_test.running:
            area.clear_evidence()
            self._engine.walk_test.start(now)
        return done

    def _arm(self, area: Area, mode: Mode, command: Command, user: str | None, now: float) -> None:
        engine, panel, blocking = self._engine, area.panel, area.blocking_sensors(mode)
        _refuse_during_alarm(area, "arm")
        if mode not in engine.settings.modes.offered:
            detail = f"cannot arm: mode {mode} is turned off in the configuration"
            raise CommandRefusedError("mode_disabled", detail)
        bypassed = _sources_to_bypass(area, command, blocking)
        if mode is panel.data.mode:
            if added := [source for source in bypassed if source not in panel.data.bypassed]:
                panel.bypass(added, user, now)
            if command.skip_delay and panel.state is AlarmState.ARMING:
                panel.end_exit_delay(now)
            return
        if blocking := {source: why for source, why in blocking.items() if source not in bypassed}:
            detail = f"cannot arm {mode}: {join_limited(blocking.values(), '; ')}"
            raise CommandRefusedError("not_ready", detail, blocking)
        engine.walk_test.stop(now)
        was_disarmed = panel.state is AlarmState.DISARMED
        panel.arm(mode, user, bypassed, now, at_once=command.skip_delay)
        if was_disarmed:  # trouble notifies only while armed, so what was already wrong is told now
            engine.faults.announce(list(engine.faults.troubles.values()), now)


def _refuse_during_alarm(area: Area, what: str) -> None:
    if area.panel.data.alert:
        detail = f"cannot {what}: the panel is {area.panel.state}; disarm it first"
        raise CommandRefusedError("alarm_active", detail)


def _sources_to_bypass(area: Area, command: Command, blocking: Iterable[SourceId]) -> list[SourceId]:
    try:
        named = [find_source(name, area.trackers) for name in command.bypass]
    except ValueError as error:
        raise CommandRefusedError("unknown_source", f"cannot bypass: {error}") from None
    forced = command.bypass_open_sensors or command.action is Action.ARM_CUSTOM_BYPASS
    return list(dict.fromkeys([*named, *(blocking if forced else ())]))


def _describe_arming(area: Area, now: float) -> str:
    data = area.panel.data
    parts = [f"the panel is {data.state}"]
    if data.deadline is not None:
        parts.append(f"leave within {data.deadline - now:.0f} s")
    watched = [it.source for it in area.trackers.values() if it.source.counts_in(data.mode)]
    if all(it.confirms_only or it.rules.shadow or it.id in data.bypassed for it in watched):
        parts.append("no link or sensor can raise an alarm in this mode")
    if data.bypassed:
        parts.append(f"bypassed: {join_limited(data.bypassed)}")
    if unheard := [tracker.source.name for tracker in area.sensors if tracker.active is None]:
        parts.append(f"not yet heard from: {join_limited(unheard)}")
    return "; ".join(parts)[:2000]
