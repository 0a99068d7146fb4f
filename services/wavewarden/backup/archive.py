"""The backup file: a zip of the settings, the models that they name, and all that the services stored."""

import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Literal

from wavewarden import __version__
from wavewarden.backup.placing import DATA, DATA_FOLDERS, MODELS, SETTINGS
from wavewarden.errors import WavewardenError
from wavewarden.storage.files import StoredModel, files_under
from wavewarden.storage.sqlite import copy_database
from wavewarden_schemas.config.root import Config

MAX_BACKUP_BYTES = 500_000_000  # unpacked; the fullest history of walks takes a twentieth of it
MAX_BACKUP_FILES = 10_000  # a file for each of 1,000 links and 1,000 tags, and room to spare

_MANIFEST = "backup.json"
_PASSING = (".lock", "-wal", "-shm", "-journal")  # the endings of files that only a running service needs


class _Manifest(StoredModel):
    format: Literal["wavewarden-backup"]
    version: Literal[1]
    release: str


def check_replaceable(target: Path) -> None:
    """Refuse to write a backup over another kind of file, such as the settings named in its place."""
    if target.is_file() and target.stat().st_size and not zipfile.is_zipfile(target):
        raise WavewardenError(f"{target} exists and is not a backup", "name a new file, such as backup.zip")


def write_backup(config: Config, target: IO[bytes]) -> list[Path]:
    """Pack an installation, which may be running. Returns the models left out, which lie elsewhere."""
    assert config.file
    folder, models = config.file.parent, named_models(config)
    try:
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            manifest = _Manifest(format="wavewarden-backup", version=1, release=__version__)
            archive.writestr(_MANIFEST, manifest.model_dump_json())
            archive.write(config.file, SETTINGS)
            for file in stored_files(config.data_dir):
                _add(archive, file, f"{DATA}/{file.relative_to(config.data_dir).as_posix()}")
            for file in models:
                if file.is_relative_to(folder) and file.is_file():
                    archive.write(file, f"{MODELS}/{file.relative_to(folder).as_posix()}")
    except OSError as error:
        raise WavewardenError(f"cannot back up {error.filename or 'the data'}: {error.strerror}") from None
    return [file for file in models if not file.is_relative_to(folder)]


def unpack_backup(source: IO[bytes], folder: Path) -> None:
    """Check a backup whole, and write its files into an empty folder."""
    try:
        with zipfile.ZipFile(source) as archive:
            entries = archive.infolist()
            if len(entries) > MAX_BACKUP_FILES or sum(it.file_size for it in entries) > MAX_BACKUP_BYTES:
                raise WavewardenError(
                    f"the backup has over {MAX_BACKUP_FILES} files or {MAX_BACKUP_BYTES} bytes"
                )
            _Manifest.model_validate_json(archive.read(_MANIFEST))
            archive.getinfo(SETTINGS)
            for entry in entries:
                if not entry.is_dir():
                    Path(archive.extract(entry, folder)).chmod(0o600)  # which keeps each inside the folder
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError):
        raise WavewardenError(
            "this is not a whole backup of Wavewarden", "choose the file that it saved"
        ) from None
    except ValueError:
        raise WavewardenError("this backup was made by a newer release of Wavewarden", "upgrade") from None


def named_models(config: Config) -> list[Path]:
    """The model files that links and tags name."""
    named = [it.model for it in config.links.values()] + [it.model for it in config.tags.values()]
    return sorted({model.resolve() for model in named if model})


def stored_files(data_dir: Path) -> Iterator[Path]:
    for name in DATA_FOLDERS:
        for file in files_under(data_dir / name):
            hidden = any(part.startswith(".") for part in PurePosixPath(file.relative_to(data_dir)).parts)
            if file.is_file() and not hidden and not file.name.endswith(_PASSING):
                yield file


def _add(archive: zipfile.ZipFile, file: Path, name: str) -> None:
    """A database that is being written is copied through SQLite. A damaged one is packed as it is."""
    with tempfile.TemporaryDirectory() as scratch:
        if file.suffix == ".sqlite":
            try:
                copy_database(file, copy := Path(scratch, file.name))
                file = copy
            except sqlite3.DatabaseError as error:
                log = file.with_name(f"{file.name}-wal")  # which holds what was written last
                if isinstance(error, sqlite3.OperationalError) and log.exists() and log.stat().st_size:
                    raise WavewardenError(f"cannot back up {file}: {error}") from None
        archive.write(file, name)
