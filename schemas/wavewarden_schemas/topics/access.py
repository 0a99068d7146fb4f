"""Topics that carry commands and codes to the alarm-router."""

from wavewarden_schemas.messages.base import Response
from wavewarden_schemas.messages.commands import Command
from wavewarden_schemas.names import ExternalClient, Service
from wavewarden_schemas.topics.base import Delivery, RequestTopic, Topic

_ROUTER = (Service.ALARM_ROUTER,)
_PEOPLE = (ExternalClient.USER, ExternalClient.CONSOLE, ExternalClient.BRIDGE)

ALARM_COMMAND = RequestTopic(
    Topic(
        "alarm/command",
        Command,
        Delivery.COMMAND,
        publishers=_PEOPLE,
        subscribers=_ROUTER,
        summary="Arms, disarms or tests the panel. It holds codes, so only the router may read it.",
    ),
    Topic(
        "alarm/response", Response, Delivery.DECISION, _ROUTER, _PEOPLE, "Answers a command that has an id."
    ),
)
