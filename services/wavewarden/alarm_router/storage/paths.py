"""The router's files, under `data_dir`."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from filelock import FileLock, Timeout

from wavewarden.errors import WavewardenError


class UnusableFolderError(WavewardenError):
    """A folder cannot be created or written."""


def users_file(data_dir: Path) -> Path:
    return data_dir / "alarm" / "users.json"


def database_file(data_dir: Path) -> Path:
    return data_dir / "alarm" / "alarm.sqlite"


def mode_file(data_dir: Path) -> Path:
    """A second record of the mode, for when the database is lost."""
    return data_dir / "alarm" / "mode"


def locked(path: Path, complaint: str, seconds: float = 0) -> AbstractContextManager[object]:
    """Take a lock, for use in a `with` block. The system releases it however the process ends."""
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        return FileLock(path, timeout=seconds).acquire()
    except Timeout:
        raise WavewardenError(complaint) from None
    except OSError as error:
        raise UnusableFolderError(f"cannot use {path.parent}: {error.strerror}") from None


def router_lock(data_dir: Path) -> AbstractContextManager[object]:
    """Keep other routers off this data. A folder that cannot be written is no reason to stop guarding."""
    rival = f"another alarm-router is already using {data_dir}; there can be only one"
    try:
        return locked(database_file(data_dir).with_name("router.lock"), rival)
    except UnusableFolderError:
        return nullcontext()
