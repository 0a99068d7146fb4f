"""Topics that several services publish."""

from wavewarden_schemas.messages.service import Evidence, EvidenceKind, Notice, Status
from wavewarden_schemas.names import AlarmState, ExternalClient, Service
from wavewarden_schemas.topics.base import Delivery, Topic

DETECTORS = (Service.SVM_DETECTOR, Service.MOLD_DETECTOR, Service.TRAJECTORY_IDENTIFIER)

STATUS = Topic(
    "service/{service}/{instance}/status",
    Status,
    Delivery.PRESENCE,
    publishers=(*Service, ExternalClient.CONSOLE, ExternalClient.BRIDGE),
    subscribers=(*Service, ExternalClient.BRIDGE, ExternalClient.USER, ExternalClient.CONSOLE),
    summary="The heartbeat and last will of one instance of a service.",
)

NOTICE = Topic(
    "service/{service}/notice",
    Notice,
    Delivery.DECISION,
    publishers=(*Service, ExternalClient.CONSOLE, ExternalClient.BRIDGE),
    subscribers=(Service.ALARM_ROUTER, ExternalClient.USER, ExternalClient.CONSOLE),
    summary="A change that users should know of, such as a calibration or a new transmitter.",
)

ALARM_STATE = Topic(
    "alarm/state",
    AlarmState,
    Delivery.STATE,
    publishers=(Service.ALARM_ROUTER,),
    subscribers=(*Service, ExternalClient.BRIDGE, ExternalClient.USER, ExternalClient.CONSOLE),
    summary="The state of the panel, as one bare word.",
)


def _evidence(kind: EvidenceKind, detector: Service, *others: Service) -> Topic[Evidence]:
    return Topic(
        f"evidence/{kind}/{{source}}",
        Evidence,
        Delivery.DECISION,
        publishers=(detector,),
        subscribers=(Service.ALARM_ROUTER, *others, ExternalClient.CONSOLE),
        summary=f"The verdict on a {kind} that the alarm-router acts on.",
    )


LINK_EVIDENCE = _evidence("link", Service.SVM_DETECTOR, Service.TRAJECTORY_IDENTIFIER)
TAG_EVIDENCE = _evidence("tag", Service.MOLD_DETECTOR)
WALK_EVIDENCE = _evidence("walk", Service.TRAJECTORY_IDENTIFIER)
