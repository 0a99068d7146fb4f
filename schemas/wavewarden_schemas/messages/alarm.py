"""What the alarm-router hears and says."""

from typing import Annotated

from pydantic import StringConstraints

from wavewarden_schemas.messages.base import Message


class ForwardedState(Message):
    """The state of a Home Assistant entity, as the forwarding blueprint sends it."""

    state: Annotated[str, StringConstraints(max_length=255)]
    """Home Assistant's word: `on`, `off`, `unavailable` or `unknown`."""
    repeat: bool = False
    """True when it is sent on a timer or at a start, and not because it has just changed."""
