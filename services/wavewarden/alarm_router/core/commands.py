"""Carrying out commands in the areas that they name. Part of the core: codes are looked up beforehand."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from wavewarden.alarm_router.core.area import Area
from wavewarden.alarm_router.core.arming_plan import ArmingPlan
from wavewarden.alarm_router.core.engine import AlarmEngine
from wavewarden.alarm_router.core.event_queue import join_limited
from wavewarden.alarm_router.core.permissions import (
    CodeGuard,
    CodeOwner,
    CommandRefusedError,
    Right,
    require,
    require_areas,
)
from wavewarden.alarm_router.core.wording import spoken
from wavewarden_schemas.config.alarm import find_source
from wavewarden_schemas.messages.alarm import Incident, Mode
from wavewarden_schemas.messages.commands import Action, Command
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import AlarmState, SourceId

__all__ = ["MODES", "NO_USERS", "CodeOwner", "CommandHandler", "CommandRefusedError"]

_ADD_A_USER = "add one in the settings, or with `wavewarden user add NAME`"
NO_USERS = Problem(
    subject="users", code="no_users", cause="there is no user who could disarm", fix=_ADD_A_USER
)

MODES = {
    Action.ARM_AWAY: Mode.AWAY,
    Action.ARM_HOME: Mode.HOME,
    Action.ARM_NIGHT: Mode.NIGHT,
    Action.ARM_VACATION: Mode.VACATION,
    Action.ARM_CUSTOM_BYPASS: Mode.AWAY,
}

Areas = dict[str, Area]
FindIncident = Callable[[str | None], Incident | None]  # by its id, or with None the latest alarm


class _Change(NamedTuple):
    """What a command would do. With no areas it would change nothing, and is done for anybody."""

    doing: str
    right: Right
    areas: Collection[str]
    carry_out: Callable[[], str]


class CommandHandler:
    """Checks a command against the users' rights and the lock-out, and carries it out."""

    def __init__(
        self, engine: AlarmEngine, *, has_users: bool = False, find_incident: FindIncident = lambda _: None
    ) -> None:
        self._engine, self._find_incident = engine, find_incident
        self.guard = CodeGuard(engine)
        self.disarmable: Collection[str] = list(engine.areas) if has_users else []
        """The areas that some user can disarm at any time. No other is armed."""
        self.codes_are_digits = True

    @property
    def has_users(self) -> bool:
        return bool(self.disarmable)

    def locked_for(self, now: float) -> float:
        return self.guard.locked_for(now)

    def precheck(self, command: Command, now: float) -> None:
        """Raise CommandRefusedError for a command whose code is not worth looking up."""
        areas = self.areas_named(command.area)
        if command.action in MODES and not set(areas) <= set(self.disarmable):
            raise CommandRefusedError("no_users", f"cannot arm: {NO_USERS.text}")
        if command.action is not Action.PANIC:
            self.guard.refuse_while_locked(command.code, now)

    def execute(self, command: Command, owner: CodeOwner | None, now: float) -> str:
        """Carry out a command and say what was done, or raise CommandRefusedError."""
        self._engine.tick_panels(now)
        self.precheck(command, now)
        lapsed = bool(owner and owner.lapsed)
        if command.action is not Action.PANIC and not lapsed:
            self.guard.check(command.code, owner, now)
        change = self._plan(command, owner, now)
        if change.areas and change.right is not Right.NONE:
            if lapsed:  # only now, or a double tap with a code that works once would be refused
                self.guard.check(command.code, owner, now)
            if owner is None and not self.has_users:
                raise CommandRefusedError("code_required", NO_USERS.text)
            require(
                change.right, owner, change.doing, code_arm_required=self._engine.settings.code_arm_required
            )
            require_areas(owner, change.areas)
        return change.carry_out()[:2000]

    def not_ready(self, area: Area, mode: Mode) -> str:
        """Why a mode cannot be armed now, or nothing."""
        if any(self._engine.areas[name] is area for name in self.disarmable):
            return join_limited(area.blocking_sensors(mode).values(), "; ")
        return NO_USERS.text

    def areas_named(self, name: str | None) -> Areas:
        """One area, spelt in any letter case, or with None all."""
        areas, configured = self._engine.areas, self._engine.settings.areas
        if name is None:
            return dict(areas)
        wanted = name.strip().replace(" ", "_")
        for known in sorted(configured, key=lambda it: it != wanted):
            if known.casefold() == wanted.casefold():
                return {known: areas[known]}
        fix = f"choose from {join_limited(configured)}" if configured else "this house has no areas"
        raise CommandRefusedError("unknown_area", f"there is no area named {name}; {fix}")

    def _plan(self, command: Command, owner: CodeOwner | None, now: float) -> _Change:
        areas, user = self.areas_named(command.area), owner.name if owner else None
        match command.action:
            case Action.DISARM:
                return self._disarm(areas, user, now)
            case Action.TRIGGER | Action.PANIC:
                return self._panic(areas, command.action is Action.TRIGGER, user, now)
            case Action.UNDO_BYPASS:
                return self._undo_bypass(areas, self._sources(command.bypass), user, now)
            case Action.FALSE_ALARM | Action.UNDO_FALSE_ALARM:
                return self._false_alarm(command, user, now)
            case Action.START_WALK_TEST:
                return self._start_walk_test(user, now)
            case Action.STOP_WALK_TEST:
                return _Change("ending a walk test", Right.NONE, areas, lambda: self._stop_walk_test(now))
            case _:
                return self._arm(areas, command, owner, now)

    def _arm(self, areas: Areas, command: Command, owner: CodeOwner | None, now: float) -> _Change:
        engine, mode, named = self._engine, MODES[command.action], self._sources(command.bypass)
        force = command.bypass_open_sensors or command.action is Action.ARM_CUSTOM_BYPASS
        forced = engine.trackers.keys() if force else set(self._sources(command.bypass_if_blocking))
        every = {
            name: ArmingPlan(area, mode, named, forced, command.skip_delay) for name, area in areas.items()
        }
        plans = {name: plan for name, plan in every.items() if plan.changes}

        def carry_out() -> str:
            _refuse_during_alarm(areas, "arm")
            if mode not in engine.settings.modes.offered:
                raise CommandRefusedError(
                    "mode_disabled", f"cannot arm: mode {mode} is turned off in the settings"
                )
            if blocking := {it: why for plan in plans.values() for it, why in plan.blocking.items()}:
                detail = f"cannot arm {mode}: {join_limited(blocking.values(), '; ')}"
                raise CommandRefusedError("not_ready", detail, blocking)
            was_disarmed = any(plan.area.panel.data.mode is None for plan in plans.values())
            if plans:
                engine.walk_test.stop(now)
            for plan in plans.values():
                plan.carry_out(owner and owner.name, now, may_disarm=bool(owner and owner.may_disarm))
            if was_disarmed:  # trouble notifies only while armed, so what was already wrong is told now
                engine.faults.announce(list(engine.faults.troubles.values()), now)
            return self._describe(areas, now)

        right = max((plan.right for plan in plans.values()), default=Right.NONE)
        if owner and not owner.may_arm:
            right = Right.ARM_WITH_CODE
        doing = "arming" if right is Right.ARM else "changing an armed panel"
        return _Change(doing, right, plans, carry_out)

    def _disarm(self, areas: Areas, user: str | None, now: float) -> _Change:
        state = self._engine.state
        acknowledges = bool(state.data_loss and user)
        armed = {name: area for name, area in areas.items() if area.panel.needs_disarming or acknowledges}

        def carry_out() -> str:
            for area in armed.values():
                state.data_loss = ""
                area.panel.disarm(user or "", now)
            return self._describe(areas, now)

        return _Change("disarming", Right.DISARM, armed, carry_out)

    def _panic(self, areas: Areas, needs_code: bool, user: str | None, now: float) -> _Change:
        quiet = {name: area for name, area in areas.items() if not area.panel.in_panic}

        def carry_out() -> str:
            self._engine.walk_test.stop(now)
            for area in quiet.values():
                area.panel.panic(user, now)
            return self._describe(areas, now)

        return _Change(
            "setting off the alarm", Right.ANY_CODE if needs_code else Right.NONE, quiet, carry_out
        )

    def _undo_bypass(self, areas: Areas, named: list[SourceId], user: str | None, now: float) -> _Change:
        found = {
            name: sources
            for name, area in areas.items()
            if (sources := [it for it in area.panel.data.bypassed if it in named or not named])
        }

        def carry_out() -> str:
            for name, sources in found.items():
                areas[name].panel.end_bypass(sources, user, now)
            return self._describe(areas, now)

        return _Change("undoing a bypass", Right.ARM, found, carry_out)

    def _false_alarm(self, command: Command, user: str | None, now: float) -> _Change:
        engine, undo = self._engine, command.action is Action.UNDO_FALSE_ALARM
        if undo and (sources := self._sources(command.sources)):
            restore = _worded(lambda: "; ".join(engine.restore_trust(it, user, now) for it in sources))
            return _Change("restoring trust", Right.ARM, engine.areas, restore)
        if (incident := self._find_incident(command.incident)) is None:
            raise CommandRefusedError("unknown_incident", "there is no such alarm on record")
        if bool(incident.false_alarm) is not undo:
            done = f"it is {'not' if undo else 'already'} marked as a false alarm"
            return _Change("", Right.NONE, (), lambda: done)
        mark = _worded(lambda: engine.mark_false_alarm(incident, user, now, undo=undo))
        areas = [incident.area] if incident.area else engine.areas
        return _Change("marking a false alarm", Right.ARM if undo else Right.DISARM, areas, mark)

    def _start_walk_test(self, user: str | None, now: float) -> _Change:
        """It covers the whole house, which must not show armed while it ignores its sensors."""
        engine = self._engine
        armed = {
            name: area for name, area in engine.areas.items() if area.panel.state is not AlarmState.DISARMED
        }

        def carry_out() -> str:
            _refuse_during_alarm(engine.areas, "start a walk test")
            if armed:
                self._disarm(armed, user, now).carry_out()
            if not engine.walk_test.running:
                for area in engine.areas.values():
                    area.clear_evidence()
                engine.walk_test.start(now)
            disarmed = "; the panel is now disarmed, and stays so until you arm it" if armed else ""
            return f"the walk test has started{disarmed}"

        return _Change("a walk test while armed", Right.DISARM, armed, carry_out)

    def _stop_walk_test(self, now: float) -> str:
        self._engine.walk_test.stop(now)
        return self._engine.walk_test.summary() or "no walk test has run"

    def _sources(self, names: Iterable[str]) -> list[SourceId]:
        try:
            return [find_source(name, self._engine.trackers) for name in names]
        except ValueError as error:
            raise CommandRefusedError("unknown_source", str(error)) from None

    def _describe(self, areas: Areas, now: float) -> str:
        named = bool(self._engine.settings.areas)
        return "; ".join(_describe(it if named else "the panel", area, now) for it, area in areas.items())


def _worded(step: Callable[[], str]) -> Callable[[], str]:
    """The step, with the sentence of any ValueError as its refusal."""

    def carry_out() -> str:
        try:
            return step()
        except ValueError as error:
            raise CommandRefusedError("bad_command", str(error)) from None

    return carry_out


def _refuse_during_alarm(areas: Areas, what: str) -> None:
    for area in areas.values():
        if area.panel.blocks_arming:
            raise CommandRefusedError("alarm_active", f"cannot {what} during an alarm; disarm first")


def _describe(subject: str, area: Area, now: float) -> str:
    data = area.panel.data
    parts = [spoken(f"{subject} is {data.state}")]
    if data.mode is None or data.alert:
        return parts[0]
    if data.deadline is not None:
        parts.append(f"leave within {data.deadline - now:.0f} s")
    watched = [it.source for it in area.trackers.values() if it.source.counts_in(data.mode)]
    if all(it.confirms_only or it.rules.shadow or it.id in data.bypassed for it in watched):
        parts.append("no link or sensor can raise an alarm in this mode")
    if data.bypassed:
        parts.append(f"bypassed: {_spoken(data.bypassed)}")
    if unverified := area.unverified_sensors(data.mode):
        parts.append(f"not verified: {_spoken(unverified)}")
    return "; ".join(parts)


def _spoken(sources: Iterable[SourceId]) -> str:
    return join_limited(spoken(source.name) for source in sources)
