"""Sealed requests that check a code, or list and change the users."""

import asyncio
from collections.abc import Callable
from datetime import date
from functools import partial

from wavewarden.alarm_router.access.request_queue import RequestQueue
from wavewarden.alarm_router.access.users import Users, change_users, check_button, check_rights
from wavewarden.alarm_router.core.permissions import CodeOwner, CommandRefusedError
from wavewarden.alarm_router.outputs.notification_text import require_duress_recipient
from wavewarden.errors import UsageError, WavewardenError
from wavewarden.sealing.receiver import Respond
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.access import Answer, Rights, UserRequest

_TAKEN_WHILE_ARMED = ("check", "list", "revoke")


class UserRequests:
    """Serves a `UserRequest` for a user who has no limits, or for the holder of the data folder."""

    def __init__(self, config: Config, users: Callable[[], Users], queue: RequestQueue) -> None:
        self._config, self._users, self._queue = config, users, queue

    def precheck(self, request: UserRequest, *, holds_folder: bool) -> None:
        if self._users().has_manager:
            if not request.code:
                raise CommandRefusedError("code_required", "this needs a code")
        elif request.action != "add" or not holds_folder:
            detail = "there is no user who could change settings; add one with `wavewarden user add NAME`"
            raise CommandRefusedError("no_users", detail)

    def serve(
        self, request: UserRequest, respond: Respond, owner: CodeOwner | None, today: date, *, armed: bool
    ) -> None:
        """`owner` has passed the lock-out, and is None only for the first user."""
        users = self._users()
        if owner and not ((user := users.named(owner.name)) and user.manages):
            raise CommandRefusedError("not_allowed", f"{owner.name} may not change users or settings")
        if armed and owner and request.action not in _TAKEN_WHILE_ARMED:
            raise CommandRefusedError("armed", "disarm before you change the users")
        done = Answer(id=request.id, status="done", user=owner.name if owner else None)
        if request.action in ("check", "list"):
            respond(done if request.action == "check" else _listing(done, users))
            return

        def answer(changed: asyncio.Future[Users]) -> None:
            try:
                changed.result()
            except WavewardenError as error:
                respond(
                    Answer(id=request.id, status="refused", reason="bad_command", detail=str(error)[:2000])
                )
            else:
                respond(_listing(done, self._users()))

        change = partial(self._apply, request, today)
        self._queue.hash_beside(partial(change_users, self._config.data_dir, change, wait=5), answer)

    def _apply(self, request: UserRequest, today: date, users: Users) -> None:
        name = request.name
        if request.action in ("revoke", "restore"):
            check_button(name, self._config)
            users.set_revoked(name, revoked=request.action == "revoke")
            return
        if request.rights:
            check_rights(request.rights, self._config, today)
        if request.action == "add":
            users.add(name, request.new_code or "", **dict(request.rights or Rights()))
        elif request.action == "remove":
            users.remove(name)
        else:
            users.set_rights(name, request.rights or users.find(name).rights)
            if request.new_code:
                users.set_code(name, request.new_code)
        if request.duress_code:
            require_duress_recipient(self._config.alarm)
        if request.duress_code is not None and request.action != "remove":
            users.set_duress_code(name, request.duress_code)
        if not users.has_manager:
            raise UsageError(
                "nobody could then change the users", "keep one who may disarm and has no limits"
            )


def _listing(done: Answer, users: Users) -> Answer:
    return done.model_copy(update={"users": [user.info for user in users.users], "revoked": users.revoked})
