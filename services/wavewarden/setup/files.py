"""Writing files that users go on to edit."""

import os
from functools import partial
from pathlib import Path

from wavewarden.errors import UsageError, WavewardenError


def require_new(path: Path) -> None:
    if os.path.lexists(path):
        raise UsageError(f"{path} exists and is left as it is; choose another name, or move it away first")


def write(path: Path, content: bytes, *, replace: bool = False, secret: bool = False) -> None:
    """Only its owner may read a secret file, from its first byte."""
    if not replace:
        require_new(path)
    opener = partial(os.open, mode=0o600 if secret else 0o666)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "wb" if replace else "xb", opener=opener) as file:
            file.write(content)
    except OSError as error:
        raise WavewardenError(f"cannot write {path}: {error.strerror}") from None
