"""Handing out the Home Assistant blueprints."""

from pathlib import Path

from wavewarden.errors import UsageError
from wavewarden.home_assistant.blueprints import FOLDER, shipped_blueprints
from wavewarden.setup.files import write

_BLUEPRINTS = Path("blueprints/automation", FOLDER)  # below Home Assistant's configuration folder


def write_blueprints(folder: Path, *, replace: bool) -> list[Path]:
    """Write all of them, or none if one would replace a file that differs."""
    target = folder / _BLUEPRINTS
    texts = {target / name: text for name, text in shipped_blueprints().items()}
    changed = ", ".join(path.name for path in texts if path.is_file() and path.read_bytes() != texts[path])
    if changed and not replace:
        raise UsageError(f"{target} holds another version of {changed}", "give --force to replace it")
    for path, text in texts.items():
        write(path, text, replace=True)
    return list(texts)
