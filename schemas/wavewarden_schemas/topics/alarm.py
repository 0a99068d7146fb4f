"""Topics of the alarm-router. `alarm/state` is with the topics that services share."""

from wavewarden_schemas.messages.alarm import ForwardedState
from wavewarden_schemas.names import Outsider, Service
from wavewarden_schemas.topics.base import Delivery, Topic

FORWARDED = Topic(
    "forwarded/{entity}",
    ForwardedState,
    Delivery.DECISION,
    publishers=(Outsider.USER,),
    subscribers=(Service.ALARM_ROUTER, Service.TRAJECTORY_IDENTIFIER),
    summary="The state of a Home Assistant entity, from the forwarding blueprint.",
)
