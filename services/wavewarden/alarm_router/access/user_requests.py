"""What a sealed `UserRequest` does to the users, once its caller is known to manage them."""

from datetime import date

from wavewarden.alarm_router.access.users import Users, check_button, check_rights
from wavewarden.alarm_router.outputs.notifications import require_duress_recipient
from wavewarden.errors import UsageError
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.access import Rights, UserRequest

TAKEN_WHILE_ARMED = ("check", "list", "revoke")


def apply_request(request: UserRequest, users: Users, config: Config, today: date) -> None:
    """Change `users` in place, or raise UsageError. It hashes codes, so it is slow."""
    name = request.name
    if request.action in ("revoke", "restore"):
        check_button(name, config)
        users.set_revoked(name, revoked=request.action == "revoke")
        return
    if request.rights:
        check_rights(request.rights, config, today)
    if request.action == "add":
        users.add(name, request.new_code or "", request.rights or Rights())
    elif request.action == "remove":
        users.remove(name)
    else:
        users.set_rights(name, request.rights or users.find(name).rights)
        if request.new_code:
            users.set_code(name, request.new_code)
    if request.duress_code:
        require_duress_recipient(config.alarm)
    if request.duress_code is not None and request.action != "remove":
        users.set_duress_code(name, request.duress_code)
    if not users.has_manager:
        raise UsageError("nobody could then change the users", "keep one who may disarm and has no limits")
