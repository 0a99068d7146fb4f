"""Topics of the alarm-router. `alarm/state` is with the topics that services share."""

from wavewarden_schemas.messages.alarm import (
    Event,
    IncidentPage,
    IncidentQuery,
    Incidents,
    PanelDetail,
    Siren,
    Sources,
)
from wavewarden_schemas.names import AlarmState, ExternalClient, Service
from wavewarden_schemas.topics.base import Delivery, P, Topic, request_topic
from wavewarden_schemas.topics.service import DETECTORS

_ROUTER = (Service.ALARM_ROUTER,)
_PEOPLE = (ExternalClient.USER, ExternalClient.CONSOLE, ExternalClient.BRIDGE)


def _told(pattern: str, payload: type[P], delivery: Delivery, summary: str) -> Topic[P]:
    return Topic(pattern, payload, delivery, publishers=_ROUTER, subscribers=_PEOPLE, summary=summary)


ALARM_EVENT = _told("alarm/event", Event, Delivery.DECISION, "What happened at the panel, with its cause.")
ALARM_DETAIL = _told(
    "alarm/detail", PanelDetail, Delivery.STATE, "The panel's delays, readiness and trouble."
)
ALARM_SOURCES = _told("alarm/sources", Sources, Delivery.STATE, "Each source's state and walk-test result.")
ALARM_INCIDENTS = _told("alarm/incidents", Incidents, Delivery.STATE, "The latest incidents, with timelines.")
ALARM_SIREN = _told("alarm/siren", Siren, Delivery.STATE, "Whether the siren should sound, as one bare word.")

AREA_STATE = Topic(
    "alarm/{area}/state",
    AlarmState,
    Delivery.STATE,
    publishers=_ROUTER,
    subscribers=(*DETECTORS, *_PEOPLE),
    summary="One area's state, as one bare word.",
)
AREA_DETAIL = _told("alarm/{area}/detail", PanelDetail, Delivery.STATE, "One area's delays and readiness.")
AREA_SIREN = _told("alarm/{area}/siren", Siren, Delivery.STATE, "Whether one area's siren should sound.")

LIST_INCIDENTS = request_topic(
    "incidents", IncidentQuery, Service.ALARM_ROUTER, "Asks for a page of the stored incidents."
)
INCIDENT_PAGE = _told("alarm/incident_page", IncidentPage, Delivery.DECISION, "The page that was asked for.")
