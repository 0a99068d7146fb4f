"""The second record of each area's mode, a small text file for when the database is lost."""

from contextlib import suppress
from pathlib import Path

from wavewarden.alarm_router.core.state import MAIN_AREA, EngineState
from wavewarden_schemas.messages.alarm import Mode

Modes = dict[str, Mode | None]  # by area; None is disarmed

_DISARMED = "disarmed"


def modes_of(state: EngineState) -> Modes:
    return {name: panel.mode for name, panel in state.areas.items()}


def encode_modes(modes: Modes) -> bytes:
    """A line for each area: its mode, and then its name unless it is the only one."""
    lines = (
        f"{mode or _DISARMED} {'' if name == MAIN_AREA else name}".strip() for name, mode in modes.items()
    )
    return "".join(f"{line}\n" for line in lines).encode()


def read_modes(path: Path) -> Modes | None:
    """None if there is no such file, and empty if it cannot be read."""
    with suppress(OSError, ValueError):
        if not path.exists():
            return None
        lines = (line.partition(" ") for line in path.read_text(encoding="utf-8").splitlines())
        return {name or MAIN_AREA: None if word == _DISARMED else Mode(word) for word, _, name in lines}
    return {}
