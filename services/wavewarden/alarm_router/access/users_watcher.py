"""Following the users' file, which the command line changes while the router runs."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from wavewarden.alarm_router.access.users import Users, change_users, read_users
from wavewarden.alarm_router.storage.paths import users_file
from wavewarden.errors import WavewardenError
from wavewarden_schemas.messages.service import Problem


class UsersWatcher:
    """Reads the users anew when their file changes, and calls back with the new and any old ones."""

    def __init__(self, data_dir: Path, on_change: Callable[[Users, Users | None], object]) -> None:
        self.problem: Problem | None = None
        """Why the file cannot be read. The users last read stay valid meanwhile."""
        self._data_dir, self._path, self._on_change = data_dir, users_file(data_dir), on_change
        self._users: Users | None = None
        self._stamp: tuple[int, ...] | None = None

    def use_up(self, name: str) -> None:
        """Disable a user whose code works once. If the file cannot be written, that lasts until a restart."""
        try:
            change_users(self._data_dir, lambda users: users.set_enabled(name, enabled=False), wait=1)
        except WavewardenError as error:
            self.current().set_enabled(name, enabled=False)
            cause = f"{name}'s used code will work again after a restart: {error.cause}"
            self.problem = Problem(subject="users", code="unwritable", cause=cause, fix="remove the user")

    def current(self) -> Users:
        stamp = None
        with suppress(OSError):
            status = self._path.stat()
            stamp = status.st_ino, status.st_ctime_ns, status.st_size
        if self._users is not None and stamp == self._stamp:
            return self._users
        before, self._stamp = self._users, stamp
        try:
            users, self.problem = read_users(self._data_dir), None
        except WavewardenError as error:
            users = before or Users()
            self.problem = Problem(subject="users", code="unreadable", cause=error.cause, fix=error.fix)
        self._users = users
        self._on_change(users, before)
        return users
