"""The topic on which alarm-routers find each other."""

from wavewarden_schemas.messages.routers import RouterClaim
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.base import Delivery, Topic

ROUTER_CLAIM = Topic(
    "router/{installation}",
    RouterClaim,
    Delivery.PRESENCE,
    publishers=(Service.ALARM_ROUTER,),
    subscribers=(Service.ALARM_ROUTER,),
    summary="Which router runs the panel. A second one reads this and stands back.",
)
