"""Moving an unpacked backup into place. Every running process imports this, so it needs little."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from wavewarden.storage.files import write_atomically

SETTINGS, DATA, MODELS = "wavewarden.yaml", "data", "models"
DATA_FOLDERS = ("alarm", "motion", "tags", "walks")
REPLACED = "before-restore"
OFFERED, TAKEN, PLACING = ".restore-offered", ".restore-taken", ".restore-placing"


def is_offered(data_dir: Path) -> bool:
    return os.path.isdir(data_dir / OFFERED)  # noqa: PTH112  # unlike Path's, it is False when unreadable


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
        replaced.mkdir(0o700, exist_ok=True)
        if file.exists():
            shutil.copy(file, replaced / SETTINGS)
        for name in DATA_FOLDERS:
            _move_files(data_dir / name, replaced / name)
        taken.rename(placing)
    if os.path.isdir(placing):  # noqa: PTH112
        for name in DATA_FOLDERS:
            _move_files(placing / DATA / name, data_dir / name)
        _move_files(placing / MODELS, file.resolve().parent)
        write_atomically(file.resolve(), (placing / SETTINGS).read_bytes(), keep_access=True)
        shutil.rmtree(placing)


def _move_files(source: Path, target: Path) -> None:
    """Move file by file, since in a container each folder may be a volume of its own."""
    for file in list(source.rglob("*")):
        if file.is_file() and file.suffix != ".lock":
            (moved := target / file.relative_to(source)).parent.mkdir(0o700, parents=True, exist_ok=True)
            shutil.move(file, moved)
