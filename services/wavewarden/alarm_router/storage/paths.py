"""The router's files, under `data_dir`."""

from collections.abc import Iterator
from contextlib import contextmanager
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


@contextmanager
def locked(path: Path, complaint: str, seconds: float = 0) -> Iterator[None]:
    """Hold a lock that the system releases however the process ends."""
    lock = FileLock(path, timeout=seconds)
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise WavewardenError(complaint) from None
    except OSError as error:
        raise WavewardenError(f"cannot use {path.parent}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()
