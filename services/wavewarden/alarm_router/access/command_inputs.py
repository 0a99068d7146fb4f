"""Wiring every way of giving a command to the core: plain, sealed, by keypad and by button."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import NamedTuple

from wavewarden.alarm_router.access.arm_anyway import ArmAnywayOffer
from wavewarden.alarm_router.access.plain_commands import PlainCommands
from wavewarden.alarm_router.access.request_queue import QueuedRequest, Refuse, RequestQueue
from wavewarden.alarm_router.access.user_requests import UserRequests
from wavewarden.alarm_router.access.users import Users
from wavewarden.alarm_router.access.users_watcher import UsersWatcher
from wavewarden.alarm_router.core.commands import MODES, NO_USERS, CommandHandler, FindIncident
from wavewarden.alarm_router.core.engine import AlarmEngine
from wavewarden.alarm_router.core.permissions import CodeOwner, CommandRefusedError
from wavewarden.alarm_router.entities import devices
from wavewarden.alarm_router.keypads.buttons import Buttons
from wavewarden.alarm_router.keypads.keypad import connect_keypads
from wavewarden.alarm_router.trial import TrialRun
from wavewarden.home_assistant.publisher import DiscoveryPublisher
from wavewarden.runtime.actor import Actor
from wavewarden.sealing.receiver import Respond, SealedReceiver
from wavewarden_schemas.messages.access import Answer, ButtonPress, UserRequest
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
    stands_back: Callable[[], bool] = lambda: False
    """Whether another router is in charge."""


class AccessControl:
    """Takes commands and requests about users, and announces the entities. Build it in `start`."""

    def __init__(self, actor: Actor, engine: AlarmEngine, hooks: RouterHooks) -> None:
        self._actor, self._engine, self._hooks = actor, engine, hooks
        self.commands = CommandHandler(engine, find_incident=hooks.find_incident)
        self._discovery = DiscoveryPublisher(actor, [])
        self._users = UsersWatcher(actor.config.data_dir, self._on_users)
        self._queue = RequestQueue(actor, self._code_finder, self._emit_refusal)
        self._user_requests = UserRequests(actor.config, self._users.current, self._queue)
        self._sealed = SealedReceiver(actor, self._on_sealed)
        self._offer: ArmAnywayOffer | None = None
        PlainCommands(actor, self._submit, self._queue.refuse)
        self._buttons = Buttons(actor, self.commands, lambda name: self._press(name, None, None))
        trial = engine.settings.trial
        self._trial = trial and TrialRun(actor, trial, self._follow_on_trial, self._tell_of_trial)
        if not trial:
            TrialRun.forget(actor)
        # On trial, a keypad still belongs to the present alarm.
        self._keypads = {} if trial else connect_keypads(actor, self.commands, self._submit)
        self._users.current()

    @property
    def busy(self) -> bool:
        return self._queue.busy

    def close(self) -> None:
        self._queue.close()

    def connection_changed(self, up: bool) -> None:
        if up:
            self._sealed.on_connection()
            for keypad in self._keypads.values():
                keypad.show(again=True)
            if self._trial:
                self._trial.on_connection()

    def problems(self) -> dict[str, Problem | None]:
        """Each subject's problem, if it has one. Call it about once a second: it also rereads the users."""
        users = self._users.current()
        armed = {name for name, area in self._engine.areas.items() if area.panel.data.mode}
        return {
            "users": self._users.problem or (None if armed <= set(self.commands.disarmable) else NO_USERS),
            "buttons": self._buttons.problem(users),
            "sealing": None if self._hooks.stands_back() else self._sealed.problem,
            **{f"keypad:{name}": keypad.problem for name, keypad in self._keypads.items()},
        }

    def on_published(self, events: list[Event], now: float) -> None:
        """The actor has published these events, and the states that they led to."""
        for keypad in self._keypads.values():
            keypad.show()
        if self._trial and events:
            self._trial.on_events(events, armed=any(it.panel.data.mode for it in self._engine.areas.values()))

    def _submit(self, command: Command, respond: Respond | None) -> None:
        if command.action is Action.PANIC:  # it needs no code, so none may hold it up
            self._at_once(partial(self._carry_out, command, respond, None), _refuser(command, respond))
            return

        def precheck() -> None:
            self._users.current()
            self.commands.precheck(command, self._hooks.now())

        carry_out = partial(self._carry_out, command, respond)
        self._queue.submit(QueuedRequest(command.code, precheck, carry_out, _refuser(command, respond)))

    def _at_once(self, step: Callable[[], object], refuse: Refuse | None) -> None:
        try:
            step()
        except CommandRefusedError as refusal:
            self._queue.refuse(refusal, refuse)

    def _on_sealed(self, request: Request, respond: Respond) -> None:
        if isinstance(request, Command):
            self._submit(request, respond)
        elif isinstance(request, ButtonPress):
            self._press(request.button, request, respond)
        elif isinstance(request, UserRequest):
            self._manage_users(request, respond)

    def _press(self, name: str, sealed: ButtonPress | None, respond: Respond | None) -> None:
        def press() -> None:
            now, users, answer_id = self._hooks.now(), self._users.current(), sealed.id if sealed else name
            if sealed:
                self._buttons.verify(sealed, now)
            command, user_name = self._buttons.command(name, users, now)
            if command:
                user = users.named(user_name or "")
                owner = user.as_owner(self._local_time()) if user else None
                self._carry_out(command.model_copy(update={"id": answer_id}), respond, owner)
            elif respond:
                respond(Answer(id=answer_id, status="done", detail="it was used a moment ago"))

        self._at_once(press, _refuser(sealed, respond) if sealed else None)

    def _manage_users(self, request: UserRequest, respond: Respond) -> None:
        def precheck() -> None:
            self._user_requests.precheck(
                request, holds_folder=self._sealed.proves_folder(request.folder_proof)
            )
            self.commands.guard.refuse_while_locked(request.code, self._hooks.now())

        def carry_out(owner: CodeOwner | None) -> None:
            try:
                self.commands.guard.check(request.code, owner, now := self._hooks.now())
            finally:
                self._finish(owner, now)
            armed = any(area.panel.state is not AlarmState.DISARMED for area in self._engine.areas.values())
            self._user_requests.serve(request, respond, owner, self._local_time().date(), armed=armed)

        self._queue.submit(QueuedRequest(request.code, precheck, carry_out, _refuser(request, respond)))

    def _local_time(self) -> datetime:
        return datetime.fromtimestamp(self._actor.clock.wall(), self._actor.config.zone_info)

    def _code_finder(self, code: str) -> Callable[[], CodeOwner | None]:
        return partial(self._users.current().owner_of, code, self._local_time())

    def _carry_out(self, command: Command, respond: Respond | None, owner: CodeOwner | None) -> None:
        if self._hooks.stands_back():  # it would hear a plain arming, but not the sealed disarming
            raise CommandRefusedError("busy", "another alarm-router is in charge")
        self._engine.tick(now := self._hooks.now())
        self._hooks.publish(now)
        if not (command.code or owner) and self._offer and (own := self._offer.taken_by(command, now)):
            command, owner = own, self._offer.owner
        try:
            done = self._execute(command, owner, now)
        except CommandRefusedError as refusal:
            refusal.command = command
            if refusal.reason == "not_ready" and owner:
                self._offer = ArmAnywayOffer(command, owner._replace(duress=False), refusal.sources, now)
            raise
        finally:
            self._finish(owner, now)
        if respond:
            note = "; this is only a trial, so nothing will sound or be sent" if self._trial else ""
            respond(Answer(id=command.id, status="done", detail=done[:1900] + note))

    def _execute(self, command: Command, owner: CodeOwner | None, now: float) -> str:
        engine = self._engine
        if self._trial and command.action in (Action.PANIC, Action.TRIGGER):
            raise CommandRefusedError("trial", "this is only a trial, so no help would be called")
        roll_back = engine.checkpoint()
        done = self.commands.execute(command, owner, now)
        if not engine.log.events:  # it has changed nothing
            return done
        # A panel armed only in memory would come back from a restart disarmed, and nobody would know.
        if command.action in MODES and (failure := self._hooks.save(now)):
            roll_back()
            raise CommandRefusedError("storage", f"cannot arm: {failure}")
        self._offer = None
        if owner and (user := self._users.current().named(owner.name)) and user.once:
            self._users.use_up(user.name)
        return done

    def _finish(self, owner: CodeOwner | None, now: float) -> None:
        if owner and owner.duress:
            self._hooks.alert_silently(owner.name, now)
        self._hooks.publish(now)

    def _follow_on_trial(self, command: Command) -> bool:
        try:
            self._carry_out(command, None, CodeOwner("the trial"))
        except CommandRefusedError:
            return False
        return True

    def _tell_of_trial(self, report: str) -> None:
        self._emit(EventType.NOTICE, report, reason="trial_report")

    def _on_users(self, users: Users, before: Users | None) -> None:
        areas = self._engine.areas
        self.commands.disarmable = list(areas) if self._trial else users.disarmable(areas)
        self.commands.codes_are_digits = not any(user.needs_keyboard for user in users.users)
        for device in devices(self._actor.config, keyboard=not self.commands.codes_are_digits):
            self._discovery.announce(device)
        if before:
            self._offer = None
        if before and (detail := users.describe_change(before)):
            self._emit(EventType.NOTICE, detail, reason="users_changed")

    def _emit_refusal(self, refusal: CommandRefusedError) -> None:
        if refusal.reason == "wrong_code":  # it has an event of its own
            self._hooks.publish(self._hooks.now())
            return
        asked = refusal.command
        fields = {"asked_mode": MODES.get(asked.action), "area": asked.area} if asked else {}
        self._emit(
            EventType.REFUSED, refusal.detail, reason=refusal.reason, sources=refusal.sources, **fields
        )

    def _emit(self, kind: EventType, detail: str, **fields: object) -> None:
        self._engine.emit(kind, detail, now := self._hooks.now(), **fields)
        self._hooks.publish(now)


def _refuser(request: Request, respond: Respond | None) -> Refuse | None:
    def refuse(refusal: CommandRefusedError) -> None:
        assert respond
        detail, reason, sources = refusal.detail[:2000], refusal.reason, refusal.sources
        respond(Answer(id=request.id, status="refused", detail=detail, reason=reason, sources=sources))

    return refuse if respond else None
