"""Topics of trajectory-identifier."""

from wavewarden_schemas.messages.walks import (
    DrawnTrace,
    ForgetPerson,
    GuestMode,
    IdentifyDrawing,
    ImportWalks,
    LearnAs,
    Position,
    SituationState,
    SupervisionEvent,
    TeachSituation,
    TeachWalk,
    WalkerLearning,
    WalkerState,
    WalkTrace,
)
from wavewarden_schemas.names import ExternalClient, Service
from wavewarden_schemas.topics.base import Delivery, P, Topic, request_topic

_SERVICE = Service.TRAJECTORY_IDENTIFIER


def _shown(what: str, payload: type[P], delivery: Delivery, summary: str) -> Topic[P]:
    return Topic(
        f"walker/{what}",
        payload,
        delivery,
        (_SERVICE,),
        (ExternalClient.USER, ExternalClient.CONSOLE),
        summary,
    )


WALKER_STATE = _shown("state", WalkerState, Delivery.STATE, "Who is walking, and whether it is a stranger.")
WALKER_LEARNING = _shown("learning", WalkerLearning, Delivery.STATE, "The learning state and guest mode.")
WALK_TRACE = _shown("trace", WalkTrace, Delivery.STATE, "The present walk, with the guess at each point.")
DRAWN_TRACE = _shown("drawn", DrawnTrace, Delivery.DECISION, "The guesses for `request/identify_drawing`.")
SITUATION = _shown("situation", SituationState, Delivery.STATE, "What the two under supervision are doing.")
SUPERVISION_EVENT = _shown(
    "event", SupervisionEvent, Delivery.DECISION, "The two under supervision stay apart, or meet again."
)

POSITION = Topic(
    "position/{track}",
    Position,
    Delivery.STREAM,
    publishers=(ExternalClient.USER, ExternalClient.SENSOR),
    subscribers=(_SERVICE, ExternalClient.CONSOLE),
    summary="Where someone under supervision is, from a tracker of your own.",
)

LEARN_AS = request_topic("learn_as", LearnAs, _SERVICE, "Learn the coming walks as one person's.")
GUEST_MODE = request_topic("guest_mode", GuestMode, _SERVICE, "Turn guest mode on or off.")
FORGET_PERSON = request_topic(
    "forget_person", ForgetPerson, _SERVICE, "Delete all that is known of a person."
)
IMPORT_WALKS = request_topic("import_walks", ImportWalks, _SERVICE, "Add past sensor events to the history.")
IDENTIFY_DRAWING = request_topic(
    "identify_drawing", IdentifyDrawing, _SERVICE, "Guess along a drawn walk; see `walker/drawn`."
)
TEACH_WALK = request_topic("teach_walk", TeachWalk, _SERVICE, "Save a drawn walk as an example of a person.")
TEACH_SITUATION = request_topic(
    "teach_situation", TeachSituation, _SERVICE, "Save an example of a situation, or forget one."
)
