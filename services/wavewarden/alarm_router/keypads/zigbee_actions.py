"""Reading what a Zigbee2MQTT keypad or button reports."""

from collections.abc import Callable

from pydantic import BaseModel, ConfigDict, Field

from wavewarden.mqtt.client import Incoming
from wavewarden.mqtt.subscriptions import Subscription
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.commands import MAX_CODE_LENGTH
from wavewarden_schemas.topics.base import Delivery


class ZigbeeAction(BaseModel):
    """A device's report. One without an action is routine, such as its battery."""

    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True, defer_build=True)

    action: str | None = None
    action_code: str | None = Field(default=None, max_length=MAX_CODE_LENGTH, repr=False)
    action_transaction: int | None = None


def follow_actions(actor: Actor, device: str, handler: Callable[[ZigbeeAction], object]) -> None:
    """Pass on each press as it happens. A retained one is old, and one that was held up is dropped."""

    def receive(message: Incoming) -> None:
        if message.retained or not message.payload:
            return
        if (report := ZigbeeAction.model_validate_json(message.payload)).action:
            handler(report)

    actor.subscriptions.add(Subscription(device, receive, Delivery.COMMAND, replays=True))
