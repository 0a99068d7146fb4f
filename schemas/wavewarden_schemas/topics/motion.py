"""Topics of feature-service and svm-detector."""

from wavewarden_schemas.messages.motion import Calibrate, Features, Motion, Score, SetSensitivity, Tuning
from wavewarden_schemas.names import ExternalClient, Service
from wavewarden_schemas.topics.base import Delivery, Topic, request_topic

FEATURES = Topic(
    "link/{link}/features",
    Features,
    Delivery.STREAM,
    publishers=(Service.FEATURE_SERVICE,),
    subscribers=(Service.SVM_DETECTOR,),
    summary="The paper's features and the default ones, for each window.",
)

SCORE = Topic(
    "link/{link}/score",
    Score,
    Delivery.STREAM,
    publishers=(Service.SVM_DETECTOR,),
    subscribers=(ExternalClient.USER, ExternalClient.CONSOLE),
    summary="The score of each window, with its threshold, for placing sensors.",
)

MOTION = Topic(
    "link/{link}/motion",
    Motion,
    Delivery.STATE,
    publishers=(Service.SVM_DETECTOR,),
    subscribers=(ExternalClient.USER, ExternalClient.CONSOLE),
    summary="Whether something moves on a link.",
)

TUNING = Topic(
    "link/{link}/tuning",
    Tuning,
    Delivery.STATE,
    publishers=(Service.SVM_DETECTOR,),
    subscribers=(ExternalClient.USER, ExternalClient.CONSOLE),
    summary="A link's model and sensitivity, and the progress or result of its calibration.",
)

CALIBRATE = request_topic("calibrate", Calibrate, Service.SVM_DETECTOR, "Calibrates a link, or resets it.")
SET_SENSITIVITY = request_topic(
    "sensitivity", SetSensitivity, Service.SVM_DETECTOR, "Sets a link's sensitivity."
)
