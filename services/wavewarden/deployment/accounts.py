"""The files of `wavewarden accounts`: a login per account, and Mosquitto's passwords and access list."""

import base64
import hashlib
import re
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from wavewarden.deployment.access import AccessRights
from wavewarden.errors import UsageError
from wavewarden.storage.files import write_atomically

EXTRA_RULES = "extra.acl"
_PASSWORD_VARIABLE = "WAVEWARDEN_MQTT__PASSWORD"
_HASH_ROUNDS = 101  # Mosquitto's own; more would slow each login and add nothing to 192 random bits


class AccountChanges(NamedTuple):
    """The accounts in the folder, by what became of their passwords."""

    new: list[str]
    kept: list[str]
    unused: list[str]
    """Logins in the folder that the broker no longer accepts."""


def write_accounts(folder: Path, accounts: Mapping[str, AccessRights]) -> AccountChanges:
    """A password that exists is never changed. Nothing is written unless every file can be read."""
    extra = _read(folder / EXTRA_RULES) or ""
    names = list(dict.fromkeys([*accounts, *_extra_accounts(extra, folder / EXTRA_RULES)]))
    kept = {name: password for name in names if (password := _stored_password(folder / f"{name}.env"))}
    new = {name: secrets.token_hex(24) for name in names if name not in kept}
    for name, password in new.items():
        login = f"WAVEWARDEN_MQTT__USERNAME={name}\n{_PASSWORD_VARIABLE}={password}\n"
        write_atomically(folder / f"{name}.env", login.encode())
    hashes = [f"{name}:{_hash(password)}" for name, password in (kept | new).items()]
    _write_for_broker(folder / "broker/passwords", hashes)
    _write_for_broker(folder / "broker/acl", [*_access_list(accounts), "", extra])
    return AccountChanges([*new], [*kept], sorted({file.stem for file in folder.glob("*.env")} - {*names}))


def _access_list(accounts: Mapping[str, AccessRights]) -> Iterator[str]:
    yield f"# Written by `wavewarden accounts`. Put rules of your own in ../{EXTRA_RULES}."
    for name, rights in accounts.items():
        yield f"\nuser {name}"
        for access, patterns in (("deny", rights.deny), ("read", rights.read), ("write", rights.write)):
            yield from (f"topic {access} {pattern}" for pattern in sorted(patterns))


def _extra_accounts(rules: str, file: Path) -> Iterator[str]:
    named = False
    for number, line in enumerate(map(str.strip, rules.splitlines()), 1):
        if account := re.fullmatch(r"user +(\w[\w-]*)", line):
            named = True
            yield account[1]
        # A rule before the first `user` would go to the last generated account, and a `pattern` to all.
        elif line and not line.startswith("#") and not (named and re.match(r"topic +\S", line)):
            fix = "write `user NAME`, then lines like `topic read garden/#`"
            raise UsageError(f"{file}, line {number}: {fix}")


def _stored_password(file: Path) -> str | None:
    if (login := _read(file)) is None:
        return None
    # Docker Compose would expand or strip other characters, and the login would then fail.
    if not (found := re.search(rf"^{_PASSWORD_VARIABLE}=([\w.,:+/=@%-]+) *$", login, re.MULTILINE)):
        raise UsageError(f"{file} holds no plain {_PASSWORD_VARIABLE}; delete the file to get a new password")
    return found[1]


def _read(file: Path) -> str | None:
    try:
        return file.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeError:
        raise UsageError(f"{file} is not UTF-8 text; save it as UTF-8") from None


def _hash(password: str) -> str:
    """As `mosquitto_passwd` writes it."""
    salt = secrets.token_bytes(12)
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, _HASH_ROUNDS)
    return f"$7${_HASH_ROUNDS}${base64.b64encode(salt).decode()}${base64.b64encode(digest).decode()}"


def _write_for_broker(file: Path, lines: list[str]) -> None:
    """The broker runs as another user, so all may read these. They hold no password."""
    write_atomically(file, "\n".join([*lines, ""]).encode())
    file.parent.chmod(0o755)
    file.chmod(0o644)
