"""Topics of rssi-collector and mold-detector."""

from wavewarden_schemas.messages.tags import Learn, Reading, TagMold, TagReceivers, TagState, TagTuple
from wavewarden_schemas.names import ExternalClient, Service
from wavewarden_schemas.topics.base import Delivery, Topic, request_topic

READING = Topic(
    "receiver/{receiver}/reading",
    Reading,
    Delivery.STREAM,
    publishers=(ExternalClient.SENSOR,),
    subscribers=(Service.RSSI_COLLECTOR, ExternalClient.USER),
    summary="One BLE reading, or a sign of life, from a scanner of your own.",
)

TAG_TUPLE = Topic(
    "tag/{tag}/tuple",
    TagTuple,
    Delivery.STREAM,
    publishers=(Service.RSSI_COLLECTOR,),
    subscribers=(Service.MOLD_DETECTOR, ExternalClient.USER, ExternalClient.CONSOLE),
    summary="A tag's signal strength at every receiver, once a second.",
)

TAG_RECEIVERS = Topic(
    "tag/{tag}/receivers",
    TagReceivers,
    Delivery.STATE,
    publishers=(Service.RSSI_COLLECTOR,),
    subscribers=(ExternalClient.USER, ExternalClient.CONSOLE),
    summary="How many receivers are working, and which are offline.",
)

TAG_STATE = Topic(
    "tag/{tag}/state",
    TagState,
    Delivery.STATE,
    publishers=(Service.MOLD_DETECTOR,),
    subscribers=(Service.TRAJECTORY_IDENTIFIER, ExternalClient.USER, ExternalClient.CONSOLE),
    summary="A tag's presence, room, verdict and learning state. Sent on a change, and every 75 s.",
)

TAG_MOLD = Topic(
    "tag/{tag}/mold",
    TagMold,
    Delivery.STATE,
    publishers=(Service.MOLD_DETECTOR,),
    subscribers=(ExternalClient.USER, ExternalClient.CONSOLE),
    summary="The mold and transition table learnt for a tag.",
)

LEARN_TAG = request_topic(
    "learn_tag", Learn, Service.MOLD_DETECTOR, "Start, stop, extend or forget a tag's learning."
)
