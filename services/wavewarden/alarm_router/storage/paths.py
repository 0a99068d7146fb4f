"""The router's files, under `data_dir`."""

from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout

from wavewarden.errors import WavewardenError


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
        raise WavewardenError(f"cannot use {path.parent}: {error.strerror}") from None
