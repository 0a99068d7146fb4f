"""Topics of csi-collector."""

from wavewarden_schemas.messages.csi import LinkHealth, Window
from wavewarden_schemas.names import ExternalClient, Service
from wavewarden_schemas.topics.base import Delivery, Topic

WINDOW = Topic(
    "link/{link}/window",
    Window,
    Delivery.STREAM,
    publishers=(Service.CSI_COLLECTOR,),
    subscribers=(Service.FEATURE_SERVICE, ExternalClient.USER, ExternalClient.CONSOLE),
    summary="The latest stretch of a link's CSI.",
)

LINK_HEALTH = Topic(
    "link/{link}/health",
    LinkHealth,
    Delivery.STATE,
    publishers=(Service.CSI_COLLECTOR,),
    subscribers=(Service.SVM_DETECTOR, Service.CSI_COLLECTOR, ExternalClient.USER, ExternalClient.CONSOLE),
    summary="Packet rate, rejected packets and any problem of a link.",
)
