"""Handing out the Home Assistant blueprints."""

from pathlib import Path

import wavewarden
from wavewarden.errors import UsageError
from wavewarden.setup.files import write

_BLUEPRINTS = Path("blueprints/automation/wavewarden")  # below Home Assistant's configuration folder


def write_blueprints(folder: Path, *, replace: bool) -> list[Path]:
    """Write all of them, or none if one would replace a file that differs."""
    package, target = Path(wavewarden.__file__).parent, folder / _BLUEPRINTS
    # A wheel carries them inside the package, and a clone at its top.
    packed = package / "blueprints"
    shipped = packed if packed.is_dir() else package.parents[1] / "home-assistant/blueprints"
    texts = {target / file.name: file.read_bytes() for file in sorted(shipped.glob("*.yaml"))}
    changed = ", ".join(path.name for path in texts if path.is_file() and path.read_bytes() != texts[path])
    if changed and not replace:
        raise UsageError(f"{target} holds another version of {changed}", "give --force to replace it")
    for path, text in texts.items():
        write(path, text, replace=True)
    return list(texts)
