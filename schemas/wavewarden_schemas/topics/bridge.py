"""Topics of the bridge to Home Assistant."""

from wavewarden_schemas.messages.base import Response
from wavewarden_schemas.messages.bridge import AskStates, EntityOrder, ForwardedState, Push, SensorCheck
from wavewarden_schemas.names import ExternalClient, Service
from wavewarden_schemas.topics.base import Delivery, R, RequestTopic, Topic

_BRIDGE = (ExternalClient.BRIDGE,)
_ROUTER = (Service.ALARM_ROUTER,)


def _from_router(what: str, request: type[R], summary: str) -> RequestTopic[R]:
    return RequestTopic(
        Topic(f"bridge/request/{what}", request, Delivery.COMMAND, _ROUTER, _BRIDGE, summary),
        Topic(f"bridge/response/{what}", Response, Delivery.DECISION, _BRIDGE, _ROUTER, "Its answer."),
    )


FORWARDED = Topic(
    "forwarded/{entity}",
    ForwardedState,
    Delivery.DECISION,
    publishers=(ExternalClient.USER, ExternalClient.BRIDGE),
    subscribers=(
        Service.ALARM_ROUTER,
        Service.TRAJECTORY_IDENTIFIER,
        ExternalClient.USER,
        ExternalClient.CONSOLE,
    ),
    summary="The state of a Home Assistant entity, from the bridge or the forwarding blueprint.",
)
ASK_STATES = Topic(
    "bridge/request/states",
    AskStates,
    Delivery.COMMAND,
    publishers=(*_ROUTER, Service.TRAJECTORY_IDENTIFIER, ExternalClient.USER, ExternalClient.CONSOLE),
    subscribers=_BRIDGE,
    summary="Has the bridge repeat every `forwarded/<entity>` and `bridge/sensor/<sensor>`.",
)
SENSOR_CHECK = Topic(
    "bridge/sensor/{sensor}",
    SensorCheck,
    Delivery.DECISION,
    publishers=_BRIDGE,
    subscribers=_ROUTER,
    summary="Home Assistant's state of a Zigbee2MQTT sensor, to verify it after a gap.",
)
ENTITY_ORDER = _from_router("entity", EntityOrder, "Switches a siren, or plays a chime or speech.")
PUSH = _from_router("push", Push, "Sends a notification to a phone.")
