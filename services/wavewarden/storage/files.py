"""Stored JSON: plain, versioned, and never half-written."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict

from wavewarden.errors import WavewardenError, describe_invalid

MAX_STORED_BYTES = 200_000_000


class StoredModel(BaseModel):
    """The base of a stored file and its parts. The top declares `format` and `version` as Literals."""

    model_config = ConfigDict(allow_inf_nan=False, hide_input_in_errors=True, defer_build=True)


S = TypeVar("S", bound=StoredModel)


def load(path: Path, kind: type[S], what: str) -> S:
    """Read `path`, which users know as `what`, such as "a motion model"."""
    try:
        if path.stat().st_size > MAX_STORED_BYTES:
            raise ValueError(f"it is over {MAX_STORED_BYTES} bytes")
        return kind.model_validate_json(path.read_bytes())
    except OSError as error:
        raise WavewardenError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise WavewardenError(
            f"{path} is not {what} that this release can read: {describe_invalid(error)}"
        ) from None


def save(path: Path, stored: StoredModel) -> None:
    write_atomically(path, stored.model_dump_json().encode())


def write_atomically(path: Path, data: bytes, *, keep_access: bool = False) -> None:
    """After a crash or a full disk, `path` holds the old content or the new.

    Only its owner may read it, unless `keep_access` leaves it with the old file's owner and permissions.
    """
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
            draft = Path(folder, path.name)
            draft.touch(0o600)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if keep_access and path.exists():
                old = path.stat()
                draft.chmod(old.st_mode)
                with suppress(OSError, AttributeError):  # only root may, and Windows cannot
                    os.chown(draft, old.st_uid, old.st_gid)
            draft.replace(path)
        _flush_folder(path.parent)
    except OSError as error:
        raise WavewardenError(f"cannot write {path}: {error.strerror}") from None


def files_under(folder: Path) -> list[Path]:
    """Every file, in order. Unlike `rglob`, it raises OSError for a folder that cannot be read."""

    def fail(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise error

    return sorted(Path(parent, name) for parent, _, names in os.walk(folder, onerror=fail) for name in names)


def _flush_folder(folder: Path) -> None:
    """Or a power cut could undo the renaming, and bring back a panel's earlier mode."""
    with suppress(OSError):  # Windows and some network file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
