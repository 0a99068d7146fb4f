"""Who may do what at the panel, and when. Part of the core: codes are looked up before they get here."""

from typing import NamedTuple

from wavewarden.alarm_router.core.engine import AlarmEngine
from wavewarden.alarm_router.core.events import join_limited
from wavewarden_schemas.config.alarm import find_source
from wavewarden_schemas.messages.alarm import Action, Command, EventType, Mode
from wavewarden_schemas.names import AlarmState

NO_USERS = "there is no user who could disarm; add one with `wavewarden user add NAME`"

MODES = {
    Action.ARM_AWAY: Mode.AWAY,
    Action.ARM_HOME: Mode.HOME,
    Action.ARM_NIGHT: Mode.NIGHT,
    Action.ARM_VACATION: Mode.VACATION,
    Action.ARM_CUSTOM_BYPASS: Mode.AWAY,
}


class CodeOwner(NamedTuple):
    """Whoever a code belongs to."""

    name: str
    may_arm: bool = True
    may_disarm: bool = True
    duress: bool = False


class CommandRefusedError(Exception):
    def __init__(self, reason: str, detail: str, sources: list[str] | None = None) -> None:
        super().__init__(detail)
        self.reason, self.detail, self.sources = reason, detail, sources or []


class CommandHandler:
    def __init__(self, guard: AlarmEngine) -> None:
        self.has_users = False
        """Whether anybody could disarm."""
        self._guard, self._panel = guard, guard.panel

    def admit(self, command: Command, now: float) -> None:
        """Raise CommandRefusedError for a command whose code is not worth looking up."""
        if command.action in MODES and not self.has_users:
            raise CommandRefusedError("no_users", f"cannot arm: {NO_USERS}")
        if command.code and (seconds := self._panel.kept.lockout.remaining(now)):
            raise CommandRefusedError(
                "locked_out", f"too many wrong codes; try again in {seconds + 0.5:.0f} s"
            )

    def obey(self, command: Command, holder: CodeOwner | None, now: float) -> str:
        """Carry out a command and say what was done, or raise CommandRefusedError."""
        self._panel.tick(now)
        self.admit(command, now)
        self._authorise(command, holder, now)
        if mode := MODES.get(command.action):
            return self._arm(mode, command, holder.name if holder else None, now)
        walk_test, panel = self._guard.walk_test, self._panel
        if command.action is Action.STOP_WALK_TEST:
            walk_test.stop(now)
            return walk_test.summary() or "no walk test has run"
        if command.action is Action.START_WALK_TEST:
            return self._start_walk_test(holder, now)
        assert holder  # what is left always needs a code
        if command.action is Action.TRIGGER:
            walk_test.stop(now)
            panel.panic(holder.name, now)
        elif panel.state is not AlarmState.DISARMED or panel.kept.damage:
            panel.disarm(holder.name, now)
        return f"the panel is {panel.state}"

    def not_ready(self, mode: Mode) -> str | None:
        return (
            join_limited(self._guard.obstacles(mode).values(), "; ") or None if self.has_users else NO_USERS
        )

    def _authorise(self, command: Command, holder: CodeOwner | None, now: float) -> None:
        action, lockout = command.action, self._panel.kept.lockout
        if command.code and holder is None:
            self._count_wrong_code(now)
        arming = action in MODES
        needs_disarm_right = action is Action.DISARM or (
            self._panel.state is not AlarmState.DISARMED
            and action not in (Action.TRIGGER, Action.STOP_WALK_TEST)
        )
        if holder is None:
            if (
                needs_disarm_right
                or action is Action.TRIGGER
                or (arming and self._guard.settings.code_arm_required)
            ):
                raise CommandRefusedError(
                    "code_required", f"{action} needs a code" if self.has_users else NO_USERS
                )
            return
        if holder.may_disarm:  # a lesser code must not buy fresh guesses at a greater one
            lockout.wrong = 0
        if arming and not holder.may_arm:
            raise CommandRefusedError("not_allowed", f"{holder.name} may not arm")
        if needs_disarm_right and not holder.may_disarm:
            raise CommandRefusedError("not_allowed", f"{holder.name} may not disarm or change an armed panel")

    def _count_wrong_code(self, now: float) -> None:
        detail = "the code is wrong"
        seconds = self._panel.kept.lockout.count_wrong(now)
        self._panel.say(EventType.WRONG_CODE, detail, now)
        if seconds:
            detail = f"too many wrong codes; no code is taken for {seconds} s"
            self._panel.say(EventType.LOCKED_OUT, detail, now, delay=seconds)
        raise CommandRefusedError(EventType.WRONG_CODE, detail)

    def _start_walk_test(self, holder: CodeOwner | None, now: float) -> str:
        guard, panel, done = self._guard, self._panel, "the walk test has started"
        self._refuse_during_alarm("start a walk test")
        if holder and panel.kept.mode:  # a panel that showed armed while ignoring its sensors would be lying
            panel.disarm(holder.name, now)
            done += "; the panel is now disarmed, and stays so until you arm it"
        if not guard.walk_test.running:
            guard.clear_evidence()
            guard.walk_test.start(now)
        return done

    def _refuse_during_alarm(self, what: str) -> None:
        if self._panel.kept.alert:
            raise CommandRefusedError(
                "alarm_active", f"cannot {what}: the panel is {self._panel.state}; disarm it first"
            )

    def _arm(self, mode: Mode, command: Command, user: str | None, now: float) -> str:
        guard, panel = self._guard, self._panel
        self._refuse_during_alarm("arm")
        if mode not in guard.settings.modes.offered:
            raise CommandRefusedError(
                "mode_disabled", f"cannot arm: mode {mode} is turned off in the configuration"
            )
        bypassed = self._bypassed(command, mode)
        if mode is panel.kept.mode:
            if added := [source for source in bypassed if source not in panel.kept.bypassed]:
                panel.bypass(added, user, now)
            if command.skip_delay and panel.state is AlarmState.ARMING:
                panel.end_exit_delay(now)
            return self._outcome(now)
        if obstacles := {name: why for name, why in guard.obstacles(mode).items() if name not in bypassed}:
            raise CommandRefusedError(
                "not_ready", f"cannot arm {mode}: {join_limited(obstacles.values(), '; ')}", [*obstacles]
            )
        guard.walk_test.stop(now)
        was_disarmed = panel.state is AlarmState.DISARMED
        panel.arm(mode, user, bypassed, now, at_once=command.skip_delay)
        if was_disarmed:  # trouble notifies only while armed, so what was already wrong is told now
            guard.supervisor.announce(list(guard.supervisor.troubles), now)
        return self._outcome(now)

    def _bypassed(self, command: Command, mode: Mode) -> list[str]:
        try:
            named = [find_source(name, self._guard.sources) for name in command.bypass]
        except ValueError as error:
            raise CommandRefusedError("unknown_source", f"cannot bypass: {error}") from None
        forced = command.bypass_open_sensors or command.action is Action.ARM_CUSTOM_BYPASS
        return list(dict.fromkeys([*named, *(self._guard.obstacles(mode) if forced else ())]))

    def _outcome(self, now: float) -> str:
        kept = self._panel.kept
        parts = [f"the panel is {kept.state}"]
        if kept.deadline is not None:
            parts.append(f"leave within {kept.deadline - now:.0f} s")
        watched = [it for it in self._guard.sources.values() if it.counts_in(kept.mode)]
        if all(it.is_weak or it.rules.shadow or it.id in kept.bypassed for it in watched):
            parts.append("no link or sensor can raise an alarm in this mode")
        if kept.bypassed:
            parts.append(f"bypassed: {join_limited(kept.bypassed)}")
        if unheard := [name for name, watch in self._guard.sensors.items() if watch.active is None]:
            parts.append(f"not yet heard from: {join_limited(unheard)}")
        return "; ".join(parts)[:2000]
