"""Subscribing the router to the states of the known movers."""

from collections.abc import Callable
from functools import partial

from wavewarden.runtime.actor import Actor
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.messages.bridge import ForwardedState
from wavewarden_schemas.topics.bridge import FORWARDED


def follow_movers(actor: Actor, settings: Alarm, on_state: Callable[[str, str], object]) -> None:
    """Call back with a mover's name and its entity's state. A retained one may be days old, so it is not."""

    def pass_on(name: str, forwarded: ForwardedState) -> None:
        on_state(name, forwarded.state)

    for name, mover in settings.movers.items():
        actor.subscribe(FORWARDED, partial(pass_on, name), live_only=True, entity=mover.entity)
