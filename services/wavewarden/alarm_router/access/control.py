"""Wiring every way of giving a command to the core: plain, sealed, by keypad and by button."""

import asyncio
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import NamedTuple

from wavewarden.alarm_router.access.plain_commands import PlainCommands
from wavewarden.alarm_router.access.request_queue import QueuedRequest, RequestQueue
from wavewarden.alarm_router.access.user_requests import TAKEN_WHILE_ARMED, apply_request
from wavewarden.alarm_router.access.users import Users, change_users
from wavewarden.alarm_router.access.users_watcher import UsersWatcher
from wavewarden.alarm_router.core.commands import MODES, NO_USERS, CommandHandler, FindIncident
from wavewarden.alarm_router.core.engine import AlarmEngine
from wavewarden.alarm_router.core.events import join_limited
from wavewarden.alarm_router.core.permissions import CodeOwner, CommandRefusedError
from wavewarden.alarm_router.entities import devices
from wavewarden.errors import WavewardenError
from wavewarden.home_assistant.publisher import DiscoveryPublisher
from wavewarden.runtime.actor import Actor
from wavewarden.sealing.receiver import Respond, SealedReceiver
from wavewarden_schemas.messages.access import Answer, UserRequest
from wavewarden_schemas.messages.alarm import Event, EventType
from wavewarden_schemas.messages.base import Request
from wavewarden_schemas.messages.commands import Action, Command
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import AlarmState


class RouterHooks(NamedTuple):
    """What the actor does for access control."""

    now: Callable[[], float]
    publish: Callable[[float], object]
    """Saves and publishes what the engine has logged."""
    save: Callable[[float], str | None]
    """Saves the state durably, and returns why it could not."""
    alert_silently: Callable[[str, float], object]
    """Tells of a user's duress code."""
    find_incident: FindIncident


class AccessControl:
    """Takes commands and requests about users, and announces the entities. Build it in the actor's `start`."""

    def __init__(self, actor: Actor, engine: AlarmEngine, hooks: RouterHooks) -> None:
        self._actor, self._engine, self._hooks = actor, engine, hooks
        self.commands = CommandHandler(engine, find_incident=hooks.find_incident)
        self._discovery = DiscoveryPublisher(actor, [])
        self._users = UsersWatcher(actor.config.data_dir, self._on_users)
        self._queue = RequestQueue(actor, self._code_finder, self._emit_refusal)
        self._sealed = SealedReceiver(actor, self._on_sealed)
        PlainCommands(actor, self.submit, self._queue.refuse)
        self._users.current()

    def close(self) -> None:
        self._queue.close()

    def connection_changed(self, up: bool) -> None:
        if up:
            self._sealed.on_connection()

    def problems(self) -> dict[str, Problem | None]:
        """Each subject's problem, if it has one. Call it about once a second: it also rereads the users."""
        self._users.current()
        armed = {name for name, area in self._engine.areas.items() if area.panel.data.mode}
        stranded = NO_USERS if not armed <= set(self.commands.disarmable) else None
        return {"users": self._users.problem or stranded, "sealing": self._sealed.problem}

    def on_published(self, events: list[Event], now: float) -> None:
        """The actor has published these events, and the states that they led to."""

    def submit(self, command: Command, respond: Respond | None = None) -> None:
        if command.action is Action.PANIC:  # no code is needed, so none may hold it up
            self._carry_out(command.model_copy(update={"code": None}), respond, None)
            return

        def precheck() -> None:
            self._users.current()
            self.commands.precheck(command, self._hooks.now())

        carry_out = partial(self._carry_out, command, respond)
        self._queue.submit(QueuedRequest(command.code, precheck, carry_out, _refuser(command, respond)))

    def _on_sealed(self, request: Request, respond: Respond) -> None:
        if isinstance(request, Command):
            self.submit(request, respond)
        elif isinstance(request, UserRequest):
            precheck = partial(self._precheck_user_request, request)
            carry_out = partial(self._manage_users, request, respond)
            self._queue.submit(QueuedRequest(request.code, precheck, carry_out, _refuser(request, respond)))

    def _local_time(self) -> datetime:
        return datetime.fromtimestamp(self._actor.clock.wall(), self._actor.config.zone_info)

    def _code_finder(self, code: str) -> Callable[[], CodeOwner | None]:
        return partial(self._users.current().owner_of, code, self._local_time())

    def _carry_out(self, command: Command, respond: Respond | None, owner: CodeOwner | None) -> None:
        engine, hooks = self._engine, self._hooks
        engine.tick(now := hooks.now())
        hooks.publish(now)
        roll_back = engine.checkpoint()
        try:
            done = self.commands.execute(command, owner, now)
            # A panel armed only in memory would come back from a restart disarmed, and nobody would know.
            if command.action in MODES and engine.log.events and (failure := hooks.save(now)):
                roll_back()
                raise CommandRefusedError("storage", f"cannot arm: {failure}")
            user = self._users.current().named(owner.name) if owner and engine.log.events else None
            if user and user.once:
                self._users.use_up(user.name)
        finally:
            self._finish(owner, now)
        if respond:
            respond(Answer(id=command.id, status="done", detail=done))

    def _finish(self, owner: CodeOwner | None, now: float) -> None:
        if owner and owner.duress:
            self._hooks.alert_silently(owner.name, now)
        self._hooks.publish(now)

    def _precheck_user_request(self, request: UserRequest) -> None:
        if self._users.current().has_manager:
            self.commands.guard.refuse_while_locked(request.code, self._hooks.now())
            if not request.code:
                raise CommandRefusedError("code_required", "this needs a code")
        elif request.action != "add" or not self._sealed.proves_folder(request.folder_proof):
            detail = "there is no user who could change settings; add one with `wavewarden user add NAME`"
            raise CommandRefusedError("no_users", detail)

    def _manage_users(self, request: UserRequest, respond: Respond, owner: CodeOwner | None) -> None:
        now, users, config = self._hooks.now(), self._users.current(), self._actor.config
        try:
            self.commands.guard.check(request.code, owner, now)
        finally:
            self._finish(owner, now)
        if owner and not ((user := users.named(owner.name)) and user.manages):
            raise CommandRefusedError("not_allowed", f"{owner.name} may not change users or settings")
        armed = any(area.panel.state is not AlarmState.DISARMED for area in self._engine.areas.values())
        if armed and users.has_manager and request.action not in TAKEN_WHILE_ARMED:
            raise CommandRefusedError("armed", "disarm before you change the users")

        def answer(changed: asyncio.Future[Users] | None = None) -> None:
            try:
                shown = changed.result() if changed else Users() if request.action == "check" else users
            except WavewardenError as error:
                respond(
                    Answer(id=request.id, status="refused", reason="bad_command", detail=str(error)[:2000])
                )
                return
            self._users.current()
            listed = [user.info for user in shown.users]
            name = owner.name if owner else None
            respond(Answer(id=request.id, status="done", user=name, users=listed, revoked=shown.revoked))

        if request.action in ("check", "list"):
            answer()
        else:
            change = partial(apply_request, request, config=config, today=self._local_time().date())
            self._queue.hash_beside(partial(change_users, config.data_dir, change, wait=5), answer)

    def _on_users(self, users: Users, before: Users | None) -> None:
        self.commands.disarmable = users.disarmable(self._engine.areas)
        self.commands.codes_are_digits = not any(user.needs_keyboard for user in users.users)
        for device in devices(self._actor.config, keyboard=not self.commands.codes_are_digits):
            self._discovery.announce(device)
        if before and (detail := _describe_change(before, users)):
            self._emit(EventType.NOTICE, detail, reason="users_changed")

    def _emit_refusal(self, refusal: CommandRefusedError) -> None:
        if refusal.reason != "wrong_code":  # which has an event of its own
            self._emit(EventType.REFUSED, refusal.detail, reason=refusal.reason, sources=refusal.sources)

    def _emit(self, kind: EventType, detail: str, **fields: object) -> None:
        self._engine.emit(kind, detail, now := self._hooks.now(), **fields)
        self._hooks.publish(now)


def _refuser(request: Request, respond: Respond | None) -> Callable[[CommandRefusedError], object] | None:
    def refuse(refusal: CommandRefusedError) -> None:
        assert respond
        detail, reason, sources = refusal.detail[:2000], refusal.reason, refusal.sources
        respond(Answer(id=request.id, status="refused", detail=detail, reason=reason, sources=sources))

    return refuse if respond else None


def _describe_change(before: Users, users: Users) -> str:
    """A duress code is left out: no event may show that there is one."""
    if users.enabled_names != before.enabled_names:
        return f"the users are now: {join_limited(users.enabled_names) or 'none'}"
    if users.revoked != before.revoked:
        return f"the revoked buttons are now: {join_limited(users.revoked) or 'none'}"
    old = {user.name: (user.rights, user.code_hash) for user in before.users}
    changed = [user.name for user in users.users if old.get(user.name) != (user.rights, user.code_hash)]
    return f"the code or rights of {join_limited(changed)} have changed" if changed else ""
