"""Arming anyway after a refusal, with no second typing of the code. A dashboard's button can carry none."""

from typing import NamedTuple

from wavewarden.alarm_router.core.permissions import CodeOwner
from wavewarden_schemas.messages.commands import Command

OFFER_SECONDS = 120  # time to read the refusal, and to find the button


class ArmAnywayOffer(NamedTuple):
    """A user's command to arm, which only open or faulty sensors kept from working."""

    refused: Command
    owner: CodeOwner
    sources: list[str]
    made: float

    def taken_by(self, command: Command, now: float) -> Command | None:
        """The user's own command, bypassing just what they were told of, if this one asks to arm anyway."""
        refused = self.refused
        same = (command.action, command.area) == (refused.action, refused.area)
        if not (same and command.bypass_open_sensors and now - self.made <= OFFER_SECONDS):
            return None
        fields = {
            "id": command.id,
            "code": None,
            "bypass_if_blocking": [*refused.bypass_if_blocking, *self.sources],
        }
        return refused.model_copy(update=fields)
