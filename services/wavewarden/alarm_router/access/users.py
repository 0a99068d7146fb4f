"""Users and their hashed codes.

They have a file of their own, so that a damaged database cannot keep anybody from disarming.
"""

import hmac
import secrets
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from argon2.low_level import Type, hash_secret
from pydantic import Field

from wavewarden.alarm_router.core.commands import CodeOwner
from wavewarden.alarm_router.storage.paths import locked, users_file
from wavewarden.errors import UsageError, WavewardenError
from wavewarden.storage.files import StoredModel, load, save
from wavewarden_schemas.messages.commands import MAX_CODE_LENGTH

MAX_USERS = 1000  # far above any household; it bounds the search for a code
MAX_NAME_LENGTH = 64  # characters, as for every other name
MIN_CODE_LENGTH = 4  # characters, as on common alarm keypads


class Hashing(StoredModel):
    """How codes are hashed: Argon2id at one of OWASP's recommended costs.

    The house has one salt: a code comes with no name, and so one hash finds its user among any number.
    """

    salt: Annotated[str, Field(min_length=16)] = Field(default_factory=lambda: secrets.token_hex(16))
    memory_kib: Annotated[int, Field(ge=8, le=1_048_576)] = 12_288
    passes: Annotated[int, Field(ge=1, le=100)] = 3

    def of(self, code: str) -> str:
        secret = unicodedata.normalize("NFKC", code.strip()).encode()
        return hash_secret(secret, self.salt.encode(), self.passes, self.memory_kib, 1, 32, Type.ID).decode()


class User(StoredModel):
    """A person who has a code, and what they may do."""

    name: str
    code_hash: str
    duress_hash: str | None = None
    may_arm: bool = True
    may_disarm: bool = True
    enabled: bool = True
    needs_keyboard: bool = False
    """Whether a code holds more than digits, which a keypad could not type."""


class Users(StoredModel):
    """The content of `users.json`."""

    format: Literal["wavewarden-users"] = "wavewarden-users"
    version: Literal[1] = 1
    hashing: Hashing = Field(default_factory=Hashing)
    users: list[User] = []

    @property
    def can_disarm(self) -> bool:
        return any(user.enabled and user.may_disarm for user in self.users)

    @property
    def enabled_names(self) -> list[str]:
        return [user.name for user in self.users if user.enabled]

    def owner_of(self, code: str) -> CodeOwner | None:
        """Find whose code it is. This is slow on purpose, and equally slow for every code."""
        given, owner = self.hashing.of(code).encode(), None
        for user in self.users:
            duress = hmac.compare_digest(given, (user.duress_hash or "").encode())
            if (hmac.compare_digest(given, user.code_hash.encode()) or duress) and user.enabled:
                owner = CodeOwner(user.name, user.may_arm, user.may_disarm, duress)
        return owner

    def add(self, name: str, code: str, *, may_arm: bool, may_disarm: bool) -> None:
        if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME_LENGTH):
            raise UsageError(f"give a name of 1 to {MAX_NAME_LENGTH} printable characters")
        if not (may_arm or may_disarm):
            raise UsageError("a user needs the right to arm, to disarm, or both")
        if self._named(name):
            raise UsageError(f"{name} is already a user", "to change the code, remove the user first")
        if len(self.users) >= MAX_USERS:
            raise UsageError(f"there are already {MAX_USERS} users", "remove one")
        user = User(name=name.strip(), code_hash=self._new_hash(code), may_arm=may_arm, may_disarm=may_disarm)
        user.needs_keyboard = not _is_pin(code)
        self.users.append(user)

    def set_duress_code(self, name: str, code: str) -> None:
        user = self.find(name)
        user.duress_hash = self._new_hash(code)
        user.needs_keyboard |= not _is_pin(code)

    def set_enabled(self, name: str, *, enabled: bool) -> None:
        self.find(name).enabled = enabled

    def remove(self, name: str) -> None:
        self.users.remove(self.find(name))

    def find(self, name: str) -> User:
        if user := self._named(name):
            return user
        raise UsageError(f"no user is named {name}", "see `wavewarden user list`")

    def _named(self, name: str) -> User | None:
        return next((user for user in self.users if user.name.casefold() == name.strip().casefold()), None)

    def _new_hash(self, code: str) -> str:
        if not (MIN_CODE_LENGTH <= len(code.strip()) <= MAX_CODE_LENGTH and code.strip().isprintable()):
            raise UsageError(f"a code has {MIN_CODE_LENGTH} to {MAX_CODE_LENGTH} printable characters")
        hashed = self.hashing.of(code)
        if any(hashed in (user.code_hash, user.duress_hash) for user in self.users):
            raise UsageError("that code is taken", "choose another")
        return hashed


def read_users(data_dir: Path) -> Users:
    path = users_file(data_dir)
    try:
        return load(path, Users, "a list of users") if path.exists() else Users()
    except OSError as error:
        raise WavewardenError(f"cannot read {path}: {error.strerror}") from None
    except WavewardenError as error:
        raise WavewardenError(str(error), "restore it, or delete it and add the users again") from None


def change_users(data_dir: Path, change: Callable[[Users], object]) -> Users:
    path = users_file(data_dir)
    with locked(path.with_suffix(".lock"), "another command is changing the users; try again", seconds=30):
        users = read_users(data_dir)
        change(users)
        save(path, users)
    return users


def add_user(data_dir: Path, name: str, code: str, *, may_arm: bool = True, may_disarm: bool = True) -> None:
    change_users(data_dir, lambda users: users.add(name, code, may_arm=may_arm, may_disarm=may_disarm))


def _is_pin(code: str) -> bool:
    return code.strip().isascii() and code.strip().isdigit()
