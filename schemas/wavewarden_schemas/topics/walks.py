"""Topics of trajectory-identifier."""

from wavewarden_schemas.messages import walks
from wavewarden_schemas.names import ExternalClient, Service
from wavewarden_schemas.topics.base import Delivery, P, Topic, request_topic

_SERVICE = Service.TRAJECTORY_IDENTIFIER


def _output(what: str, payload: type[P], summary: str, delivery: Delivery = Delivery.STATE) -> Topic[P]:
    subscribers = ExternalClient.USER, ExternalClient.CONSOLE
    return Topic(f"walker/{what}", payload, delivery, (_SERVICE,), subscribers, summary)


WALKER_STATE = _output("state", walks.WalkerState, "Who is walking, and whether it is a stranger.")
WALKER_LEARNING = _output("learning", walks.WalkerLearning, "The learning state and guest mode.")
WALK_TRACE = _output("trace", walks.WalkTrace, "The present walk, with the guess at each point.")
DRAWN_TRACE = _output(
    "drawn", walks.DrawnTrace, "The guesses for `request/identify_drawing`.", Delivery.DECISION
)
SITUATION = _output("situation", walks.SituationState, "What the two under supervision are doing.")
SUPERVISION_EVENT = _output(
    "event", walks.SupervisionEvent, "The two under supervision stay apart, or meet again.", Delivery.DECISION
)

POSITION = Topic(
    "position/{track}",
    walks.Position,
    Delivery.STREAM,
    publishers=(ExternalClient.USER, ExternalClient.SENSOR),
    subscribers=(_SERVICE, ExternalClient.CONSOLE),
    summary="Where someone under supervision is, from a tracker of your own.",
)

LEARN_AS = request_topic("learn_as", walks.LearnAs, _SERVICE, "Learn the coming walks as one person's.")
GUEST_MODE = request_topic("guest_mode", walks.GuestMode, _SERVICE, "Turn guest mode on or off.")
FORGET_PERSON = request_topic(
    "forget_person", walks.ForgetPerson, _SERVICE, "Delete all that is known of a person."
)
IMPORT_WALKS = request_topic(
    "import_walks", walks.ImportWalks, _SERVICE, "Add past sensor events to the history."
)
IDENTIFY_DRAWING = request_topic(
    "identify_drawing", walks.IdentifyDrawing, _SERVICE, "Guess along a drawn walk; see `walker/drawn`."
)
TEACH_WALK = request_topic(
    "teach_walk", walks.TeachWalk, _SERVICE, "Save a drawn walk as an example of a person."
)
TEACH_SITUATION = request_topic(
    "teach_situation", walks.TeachSituation, _SERVICE, "Save an example of a situation, or forget one."
)
