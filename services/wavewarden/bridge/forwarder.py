"""Publishing the states of the configured entities on `forwarded/<entity>`."""

from wavewarden.bridge.states import EntityState, EntityStates, StateUpdate
from wavewarden.home_assistant.websocket import HomeAssistantApi
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.bridge import ForwardedState
from wavewarden_schemas.topics.bridge import FORWARDED


class StateForwarder:
    """Sends each change at once, and every state after a gap. Nothing is retained, so nothing is stale."""

    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._states = EntityStates(actor.config.entities)

    async def follow(self, api: HomeAssistantApi) -> None:
        if self._states.entities:  # an empty list would stand for all of them
            await api.subscribe(
                "subscribe_entities",
                lambda event: self._forward(self._states.read(event)),
                entity_ids=self._states.entities,
            )

    def lose(self) -> None:
        self._forward(self._states.lose())

    def repeat(self) -> None:
        for entity, state in self._states.known.items():
            self._publish(entity, state, repeat=True)

    def state_of(self, entity: str) -> str:
        return self._states.known.get(entity, EntityState()).state

    def _forward(self, updates: list[StateUpdate]) -> None:
        for update in updates:
            self._publish(update.entity, update.now, repeat=not update.witnessed)

    def _publish(self, entity: str, now: EntityState, *, repeat: bool) -> None:
        state = ForwardedState(state=now.state, repeat=repeat, changed=now.changed)
        self._actor.publish(FORWARDED, state, entity=entity)
