"""Topics that carry commands and codes to the alarm-router, and the report of its trial."""

from wavewarden_schemas.messages.access import SealedAnswer, SealedRequest, SealingKey, TrialReport
from wavewarden_schemas.messages.base import Response
from wavewarden_schemas.messages.commands import Command
from wavewarden_schemas.names import ExternalClient, Service
from wavewarden_schemas.topics.base import Delivery, RequestTopic, Topic

_ROUTER = (Service.ALARM_ROUTER,)
_CALLERS = (ExternalClient.USER, ExternalClient.CONSOLE, ExternalClient.BRIDGE)

ALARM_COMMAND = RequestTopic(
    Topic(
        "alarm/command",
        Command,
        Delivery.COMMAND,
        publishers=_CALLERS,
        subscribers=_ROUTER,
        summary="Arms, disarms or tests the panel. A code in it is plain, so only the router may read it.",
    ),
    Topic(
        "alarm/response", Response, Delivery.DECISION, _ROUTER, _CALLERS, "Answers a command that has an id."
    ),
)
SEALING_KEY = Topic(
    "sealed/key",
    SealingKey,
    Delivery.STATE,
    publishers=_ROUTER,
    subscribers=(*_CALLERS, *_ROUTER),
    summary="The router's public key and its present challenge.",
)
SEALED_REQUEST = Topic(
    "sealed/request",
    SealedRequest,
    Delivery.COMMAND,
    publishers=_CALLERS,
    subscribers=_ROUTER,
    summary="A command or a change of users, sealed so that no other client can read or repeat it.",
)
SEALED_ANSWER = Topic(
    "sealed/answer",
    SealedAnswer,
    Delivery.DECISION,
    publishers=_ROUTER,
    subscribers=_CALLERS,
    summary="Answers a sealed request.",
)
TRIAL_REPORT = Topic(
    "alarm/trial",
    TrialReport,
    Delivery.STATE,
    publishers=_ROUTER,
    subscribers=_CALLERS,
    summary="During a trial, what the alarm would have done.",
)
