"""The blueprints that Wavewarden ships, and offering them in Home Assistant."""

from pathlib import Path

import wavewarden
from wavewarden.home_assistant.websocket import HomeAssistantApi

FOLDER = "wavewarden"
_DONE_BY_THE_BRIDGE = ("forward.yaml", "notify.yaml")


def shipped_blueprints() -> dict[str, bytes]:
    """By file name. A wheel carries them inside the package, and a clone at its top."""
    package = Path(wavewarden.__file__).parent
    packed = package / "blueprints"
    folder = packed if packed.is_dir() else package.parents[1] / "home-assistant/blueprints"
    return {file.name: file.read_bytes() for file in sorted(folder.glob("*.yaml"))}


async def add_missing_blueprints(api: HomeAssistantApi) -> None:
    """One that is there stays as it is, since the user may have changed it."""
    present = await api.command("blueprint/list", domain="automation")
    for name, text in shipped_blueprints().items():
        if (path := f"{FOLDER}/{name}") not in present and name not in _DONE_BY_THE_BRIDGE:
            await api.command("blueprint/save", domain="automation", path=path, yaml=text.decode())
