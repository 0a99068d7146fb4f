"""Serving the stored incidents a page at a time."""

from wavewarden.alarm_router.storage.store import AlarmStore
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply, serve
from wavewarden_schemas.messages.alarm import IncidentPage, IncidentQuery
from wavewarden_schemas.topics.alarm import INCIDENT_PAGE, LIST_INCIDENTS


def serve_incidents(actor: Actor, store: AlarmStore) -> None:
    def answer(query: IncidentQuery, reply: Reply) -> None:
        found = store.list_incidents(query.before, alarms_only=query.alarms_only, limit=query.limit + 1)
        page = IncidentPage(id=query.id, incidents=found[: query.limit], more=len(found) > query.limit)
        actor.publish(INCIDENT_PAGE, page)
        reply.done(f"{len(page.incidents)} incidents")

    serve(actor, LIST_INCIDENTS, answer)
