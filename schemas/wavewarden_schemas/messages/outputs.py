"""Requests to try the alarm's outputs."""

from typing import Annotated

from pydantic import Field

from wavewarden_schemas.messages.base import Request
from wavewarden_schemas.names import Name, Text


class SirenTest(Request):
    """Sound sirens briefly. It is refused while their area is armed."""

    siren: Text | None = None
    """The `entity`, `device` or `topic` of one siren. By default, all."""
    seconds: Annotated[float, Field(ge=1, le=30)] = 3
    """How long they sound."""


class NotificationTest(Request):
    """Send a test notification, as urgently as an alarm's."""

    recipient: Name | None = None
    """A name under `alarm.notify`. By default, all."""
