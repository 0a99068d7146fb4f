"""Users and their hashed codes.

They have a file of their own, so that a damaged database cannot keep anybody from disarming.
"""

import hmac
import secrets
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from argon2.low_level import Type, hash_secret
from pydantic import Field

from wavewarden.alarm_router.access.code_validity import is_temporary, why_lapsed
from wavewarden.alarm_router.core.event_queue import join_limited
from wavewarden.alarm_router.core.permissions import CodeOwner
from wavewarden.alarm_router.storage.paths import locked, users_file
from wavewarden.errors import UsageError, WavewardenError
from wavewarden.storage.files import StoredModel, load, save
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.access import Rights, UserInfo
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


class User(Rights):
    """A person who has a code, and what they may do."""

    name: str
    code_hash: str
    duress_hash: str | None = None
    needs_keyboard: bool = False
    """Whether a code holds more than digits, which a keypad could not type."""

    @property
    def rights(self) -> Rights:
        return Rights(**{field: getattr(self, field) for field in Rights.model_fields})

    @property
    def info(self) -> UserInfo:
        return UserInfo(**dict(self.rights), name=self.name, has_duress_code=self.duress_hash is not None)

    @property
    def always_disarms(self) -> bool:
        return self.enabled and self.may_disarm and not is_temporary(self)

    @property
    def manages(self) -> bool:
        """Whether they may change users and settings. With any limit, they could lift it themselves."""
        return self.always_disarms and not self.areas

    def as_owner(self, local: datetime, *, duress: bool = False) -> CodeOwner:
        lapsed = why_lapsed(self.name, self, local)
        return CodeOwner(self.name, self.may_arm, self.may_disarm, duress, tuple(self.areas), lapsed)


class Users(StoredModel):
    """The content of `users.json`."""

    format: Literal["wavewarden-users"] = "wavewarden-users"
    version: Literal[1, 2] = 2
    """2 has limits, which a release that knows only 1 would overlook."""
    hashing: Hashing = Field(default_factory=Hashing)
    users: list[User] = []
    revoked: list[str] = []
    """Names of `alarm.buttons` that do nothing. They are here because the settings wait while armed."""

    @property
    def can_disarm(self) -> bool:
        return any(user.always_disarms for user in self.users)

    @property
    def enabled_names(self) -> list[str]:
        return [user.name for user in self.users if user.enabled]

    @property
    def has_manager(self) -> bool:
        return any(user.manages for user in self.users)

    def disarmable(self, areas: Iterable[str]) -> list[str]:
        """Those of the areas that somebody can disarm at any time."""
        users = [user for user in self.users if user.always_disarms]
        return [area for area in areas if any(area in (user.areas or [area]) for user in users)]

    def describe_change(self, before: "Users") -> str:
        """A duress code is left out: no event may show that there is one."""
        if self.enabled_names != before.enabled_names:
            return f"the users are now: {join_limited(self.enabled_names) or 'none'}"
        if self.revoked != before.revoked:
            return f"the revoked buttons are now: {join_limited(self.revoked) or 'none'}"
        old = {user.name: (user.rights, user.code_hash) for user in before.users}
        changed = [user.name for user in self.users if old.get(user.name) != (user.rights, user.code_hash)]
        return f"the code or rights of {join_limited(changed)} have changed" if changed else ""

    def owner_of(self, code: str, local: datetime | None = None) -> CodeOwner | None:
        """Find whose code it is, by the home's clock. It is slow on purpose, and equally so for all."""
        given, owner = self.hashing.of(code).encode(), None
        for user in self.users:
            duress = hmac.compare_digest(given, (user.duress_hash or "").encode())
            if (hmac.compare_digest(given, user.code_hash.encode()) or duress) and (
                user.enabled or user.once
            ):
                owner = user.as_owner(local or datetime.now().astimezone(), duress=duress)
        return owner

    def add(self, name: str, code: str, **rights: Any) -> None:
        """`rights` are the fields of `Rights`."""
        if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME_LENGTH):
            raise UsageError(f"give a name of 1 to {MAX_NAME_LENGTH} printable characters")
        if self.named(name):
            raise UsageError(f"{name} is already a user", "change that user, or choose another name")
        if len(self.users) >= MAX_USERS:
            raise UsageError(f"there are already {MAX_USERS} users", "remove one")
        fields = {
            "name": name.strip(),
            "code_hash": self._new_hash(code),
            "needs_keyboard": not _is_pin(code),
        }
        self.users.append(User(**dict(_usable(Rights(**rights))), **fields))

    def set_rights(self, name: str, rights: Rights) -> None:
        self._update(name, **dict(_usable(rights)))

    def set_code(self, name: str, code: str) -> None:
        user = self.find(name)
        if self.hashing.of(code) != user.code_hash:
            letters = not _is_pin(code) or (user.needs_keyboard and user.duress_hash is not None)
            self._update(name, code_hash=self._new_hash(code), needs_keyboard=letters)

    def set_duress_code(self, name: str, code: str) -> None:
        """Empty text removes it."""
        letters = self.find(name).needs_keyboard or bool(code and not _is_pin(code))
        self._update(name, duress_hash=self._new_hash(code) if code else None, needs_keyboard=letters)

    def set_enabled(self, name: str, *, enabled: bool) -> None:
        self._update(name, enabled=enabled)

    def set_revoked(self, button: str, *, revoked: bool) -> None:
        self.revoked = sorted({*self.revoked, button} if revoked else set(self.revoked) - {button})

    def remove(self, name: str) -> None:
        self.users.remove(self.find(name))

    def _update(self, name: str, **fields: object) -> None:
        user = self.find(name)
        self.users[self.users.index(user)] = user.model_copy(update=fields)

    def find(self, name: str) -> User:
        if user := self.named(name):
            return user
        raise UsageError(f"no user is named {name}", "see `wavewarden user list`")

    def named(self, name: str) -> User | None:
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


def change_users(data_dir: Path, change: Callable[[Users], object], wait: float = 30) -> Users:
    path = users_file(data_dir)
    with locked(path.with_suffix(".lock"), "another command is changing the users; try again", seconds=wait):
        users = read_users(data_dir)
        change(users)
        users.version = 2
        save(path, users)
    return users


def add_user(data_dir: Path, name: str, code: str, *, may_arm: bool = True, may_disarm: bool = True) -> None:
    change_users(data_dir, lambda users: users.add(name, code, may_arm=may_arm, may_disarm=may_disarm))


def check_rights(rights: Rights, config: Config, today: date) -> None:
    """Refuse limits under which a new code could never work."""
    areas = config.alarm.areas if config.alarm else {}
    if unknown := [area for area in rights.areas if area not in areas]:
        fix = f"choose from {', '.join(areas)}" if areas else "this house has no areas"
        raise UsageError(f"there is no area named {unknown[0]}", fix)
    if rights.enabled and rights.until and rights.until < today:
        raise UsageError(f"{rights.until} has passed", "give the last day on which the code is to work")


def check_button(name: str, config: Config) -> None:
    if name not in (buttons := config.alarm.buttons if config.alarm else {}):
        raise UsageError(
            f"alarm.buttons has no {name}", f"choose from {', '.join(buttons)}" if buttons else ""
        )


def _usable(rights: Rights) -> Rights:
    if not (rights.may_arm or rights.may_disarm):
        raise UsageError("a user needs the right to arm, to disarm, or both")
    return rights


def _is_pin(code: str) -> bool:
    return code.strip().isascii() and code.strip().isdigit()
