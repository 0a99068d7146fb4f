"""Reading, checking and saving the settings, and what helps to fill them in."""

import asyncio
from collections.abc import Iterator
from functools import cache

from aiohttp import web

from wavewarden.alarm_router.access.users import read_users
from wavewarden.config.document import Edit
from wavewarden.config.loader import ConfigError, FieldError
from wavewarden.console.settings.calls import Calls, Changes, Json, WithCode, as_json, body_of
from wavewarden.console.settings.limits import FILE_ONLY, preview_within_limits
from wavewarden.console.visitor import visitor_of
from wavewarden.mqtt.session import connect, unanswered
from wavewarden.offline.replay.incidents import replay_incident
from wavewarden.setup.wifi_sensor import CHIP_TITLES, plan_sensor, sensor_yaml
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Incident, IncidentPage, IncidentQuery
from wavewarden_schemas.messages.csi import Chip
from wavewarden_schemas.messages.service import SILENCE_SECONDS
from wavewarden_schemas.names import Text
from wavewarden_schemas.topics.alarm import INCIDENT_PAGE, LIST_INCIDENTS

_REPLAYED_INCIDENTS = 20  # the latest; one page of the router's
_NAMED_CHANGES = 8  # in the event, which has to fit on a phone


class _Board(WithCode):
    chip: Chip
    host: Text
    repository: Text = ""


class _NewSensor(_Board):
    room: Text


class _KnownSensor(_Board):
    name: Text


class EditingCalls(Calls):
    """YAML is read and written in a thread, since the router may share this process."""

    async def read(self, request: web.Request) -> Json:
        document = self.document()
        values = await asyncio.to_thread(document.values)
        values = (
            {key: it for key, it in values.items() if key not in FILE_ONLY}
            if isinstance(values, dict)
            else {}
        )
        return {
            "values": values,
            "version": document.version,
            "locked": document.locked_keys,
            "schema": await asyncio.to_thread(_schema),
            "first_run": not (
                "alarm" in values or any(values.get(it) for it in ("sensors", "links", "tags"))
            ),
            "has_users": self.permission.has_users(),
            "user": visitor_of(request).name,
            "chips": CHIP_TITLES,
        }

    async def check(self, request: web.Request) -> Json:
        changes = await body_of(request, Changes)
        await asyncio.to_thread(preview_within_limits, self.document(), changes.as_edits, self.config)
        return {}

    async def save(self, request: web.Request) -> Json:
        changes = await body_of(request, Changes)
        user = await self.permission.allow_change(changes.code)
        document, edits = self.document(), changes.as_edits
        if document.version == changes.version:  # or else that is the error to tell
            self._require_users(await asyncio.to_thread(preview_within_limits, document, edits, self.config))
        await asyncio.to_thread(document.save, edits, changes.version)
        self.actor.notice("settings_changed", "settings", f"{user} changed {_in_words(edits)}")
        return {}

    async def past_incidents(self, request: web.Request) -> Json:
        """Each incident is replayed under both settings, so that only the change can make a difference."""
        changes = await body_of(request, Changes)
        changed = await asyncio.to_thread(
            preview_within_limits, self.document(), changes.as_edits, self.config
        )
        incidents = await _stored_incidents(self.config)
        return {"incidents": await asyncio.to_thread(list, _compared(incidents, self.config, changed))}

    async def wifi_sensor(self, request: web.Request) -> Json:
        """A new sensor's YAML and the edits that add it. Its key means nothing until they are saved."""
        wanted, document = await body_of(request, _NewSensor), self.document()
        config = await asyncio.to_thread(document.preview, [])
        name, settings, yaml = plan_sensor(config, wanted.room, wanted.chip, wanted.host, wanted.repository)
        edits = [Edit(("links", name), settings), *_into_an_area(config, settings["zone"])]
        return {"name": name, "yaml": yaml, "edits": as_json(edits), "version": document.version}

    async def wifi_sensor_yaml(self, request: web.Request) -> Json:
        """It holds the sensor's key, so it takes what saving a new key would."""
        wanted = await body_of(request, _KnownSensor)
        await self.permission.allow_change(wanted.code)
        config = await asyncio.to_thread(self.document().preview, [])
        return {"yaml": sensor_yaml(config, wanted.name, wanted.chip, wanted.host, wanted.repository)}

    def _require_users(self, changed: Config) -> None:
        """A tag that acts for a misspelt name would fail only at the door. Names are told only for a code."""
        before = self.config.alarm.buttons if self.config.alarm else {}
        for name, button in (changed.alarm.buttons if changed.alarm else {}).items():
            if button.user and button != before.get(name):
                users = read_users(self.config.data_dir)
                if not users.named(button.user):
                    fix = f"there is no such user; choose from {', '.join(it.name for it in users.users)}"
                    raise ConfigError(self.file, [FieldError(("alarm", "buttons", name, "user"), None, fix)])


async def _stored_incidents(config: Config) -> list[Incident]:
    query = IncidentQuery(limit=_REPLAYED_INCIDENTS)
    async with connect(config.mqtt) as session:
        await session.subscribe(INCIDENT_PAGE)
        await session.publish(LIST_INCIDENTS.request, query)
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                while not (isinstance(page := await session.receive(), IncidentPage) and page.id == query.id):
                    pass
        except TimeoutError:
            raise unanswered(LIST_INCIDENTS) from None
    return page.incidents


def _compared(incidents: list[Incident], present: Config, changed: Config) -> Iterator[Json]:
    for incident in incidents:
        if before := replay_incident(present, incident):
            facts = incident.model_dump(include={"started", "sources", "false_alarm"})
            yield facts | {"before": before, "after": replay_incident(changed, incident)}


def _into_an_area(config: Config, zone: str) -> list[Edit]:
    """Every zone needs an area, so a new one joins the first."""
    areas = config.alarm.areas if config.alarm else {}
    if not areas or any(zone in area.zones for area in areas.values()):
        return []
    name, area = next(iter(areas.items()))
    return [Edit(("alarm", "areas", name, "zones"), [*area.zones, zone])]


def _in_words(edits: list[Edit]) -> str:
    """Keys only, since a value may be a secret."""
    keys = list(dict.fromkeys(".".join(map(str, it.path[:4]))[:150] for it in edits))
    more = f" and {len(keys) - _NAMED_CHANGES} more" if len(keys) > _NAMED_CHANGES else ""
    return (", ".join(keys[:_NAMED_CHANGES]) or "nothing") + more


@cache
def _schema() -> Json:
    schema = Config.model_json_schema()
    return schema | {
        "properties": {key: it for key, it in schema["properties"].items() if key not in FILE_ONLY}
    }
