"""What alarm-routers tell each other, so that only one of them runs the panel."""

from typing import Literal

from pydantic import NonNegativeFloat

from wavewarden_schemas.messages.base import Id, Message
from wavewarden_schemas.names import Name, Text

RouterRole = Literal["starting", "leading", "standing_back", "stopped"]


class RouterClaim(Message):
    """One router's claim to the panel. It is repeated every 3 s."""

    installation: Name
    """The same for one data folder on one machine."""
    run: Id
    """New at every start."""
    host: Text
    """The name of its machine or container."""
    role: RouterRole
    """Only a leading router takes commands, switches sirens and publishes states."""
    led: NonNegativeFloat = 0
    """For how many seconds it has been leading."""
    armed: bool = False
    """Whether any of its areas is armed."""
