"""Publishing the retained states of the master panel and of each area."""

from collections.abc import Iterable

from wavewarden.alarm_router.core.commands import CommandHandler
from wavewarden.alarm_router.core.engine import AlarmEngine
from wavewarden.alarm_router.outputs.state_messages import detail_view, sources_view
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.state_publisher import StatePublisher
from wavewarden_schemas.messages.alarm import Incident, Incidents, PanelDetail, Siren
from wavewarden_schemas.topics import alarm as topics
from wavewarden_schemas.topics.service import ALARM_STATE


class PanelStates:
    """Publishes each state that has changed."""

    def __init__(self, actor: Actor, engine: AlarmEngine, commands: CommandHandler) -> None:
        self._actor, self._engine, self._commands = actor, engine, commands
        self._states = StatePublisher(actor)

    def publish(self, now: float) -> None:
        """A detail goes before its state, so that a rule that fires on the state finds the cause."""
        engine, publish = self._engine, self._states.publish
        for area in engine.areas.values():
            if area.name:
                detail = detail_view(engine, area, self._commands, now)
                publish(topics.AREA_DETAIL, detail, area=area.name)
                publish(topics.AREA_STATE, detail.state, area=area.name)
                publish(topics.AREA_SIREN, _siren(detail), area=area.name)
        detail = detail_view(engine, None, self._commands, now)
        publish(topics.ALARM_DETAIL, detail)
        publish(ALARM_STATE, detail.state)
        publish(topics.ALARM_SIREN, _siren(detail))

    def publish_sources(self, now: float) -> None:
        self._states.publish(topics.ALARM_SOURCES, sources_view(self._engine, now))

    def publish_incidents(self, newest_first: Iterable[Incident]) -> None:
        brief = [incident.model_copy(update={"changes": []}) for incident in newest_first]
        self._actor.publish(topics.ALARM_INCIDENTS, Incidents(incidents=brief))


def _siren(detail: PanelDetail) -> Siren:
    return Siren.ON if detail.siren else Siren.OFF
