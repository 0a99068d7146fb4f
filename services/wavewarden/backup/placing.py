"""Moving an unpacked backup into place. Every running process imports this, so it needs little."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from wavewarden.storage.files import files_under, write_atomically

SETTINGS, DATA, MODELS = "wavewarden.yaml", "data", "models"
DATA_FOLDERS = ("alarm", "motion", "tags", "walks")
REPLACED = "before-restore"
OFFERED, TAKEN, PLACING = ".restore-offered", ".restore-taken", ".restore-placing"
_OFFER_SECONDS = 5.0  # a little longer than the command waits for running services to notice it


def is_offered(data_dir: Path) -> bool:
    """An old offer is that of a command that was killed, and must not be taken at some later disarming."""
    try:
        return abs(time.time() - (data_dir / OFFERED).stat().st_mtime) < _OFFER_SECONDS
    except OSError:
        return False


def take_offer(data_dir: Path) -> bool:
    """Claim the offered backup, which only one process can."""
    with suppress(OSError):
        (data_dir / OFFERED).rename(data_dir / TAKEN)
        return True
    return False


def finish_restore(file: Path, data_dir: Path) -> None:
    """Put a taken backup in place, with no service running. After a power cut it goes on where it was."""
    taken, placing, replaced = data_dir / TAKEN, data_dir / PLACING, data_dir / REPLACED
    if os.path.isdir(taken):  # noqa: PTH112
        if not (taken / REPLACED).exists():
            shutil.rmtree(replaced, ignore_errors=True)
            (taken / REPLACED).touch()
        make_folder(replaced)
        if file.exists():
            shutil.copy(file, replaced / SETTINGS)
        for name in DATA_FOLDERS:
            _move_files(data_dir / name, replaced / name)
        taken.rename(placing)
    if os.path.isdir(placing):  # noqa: PTH112
        for name in DATA_FOLDERS:
            _move_files(placing / DATA / name, data_dir / name)
        _move_files(placing / MODELS, file.resolve().parent)
        is_new, file = not file.exists(), file.resolve()
        write_atomically(file, (placing / SETTINGS).read_bytes(), keep_access=True)
        give_to_owner_of(file.parent, [file] if is_new else [])
        shutil.rmtree(placing)


def _move_files(source: Path, target: Path) -> None:
    """Move file by file, since in a container each folder may be a volume of its own."""
    for file in files_under(source):
        if file.is_file() and file.suffix != ".lock":
            make_folder((moved := target / file.relative_to(source)).parent)
            shutil.move(file, moved)
            give_to_owner_of(moved.parent, [moved])


def give_to_owner_of(folder: Path, paths: list[Path]) -> None:
    """After a restore with sudo, the services' own account must still be able to use its files."""
    owner = folder.stat()
    for path in paths:
        with suppress(OSError, AttributeError):  # only root may, and Windows cannot
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)


def make_folder(folder: Path) -> None:
    """Make a private folder, and those above it, for the owner of the one that it lies in."""
    if not folder.exists():
        make_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)
        give_to_owner_of(folder.parent, [folder])
