"""The whole configuration file."""

from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator, model_validator

from wavewarden_schemas.config.alarm import Alarm, SourceInfo
from wavewarden_schemas.config.base import LocalPath, Section, TimeZoneName, TopicName, named_entities
from wavewarden_schemas.config.broker import HomeAssistant, Mqtt
from wavewarden_schemas.config.console import ConsoleSettings
from wavewarden_schemas.config.links import Links
from wavewarden_schemas.config.sensors import Sensor
from wavewarden_schemas.config.tags import Scanners, Tag, require_distinct
from wavewarden_schemas.config.walks import Walks
from wavewarden_schemas.names import WALKER, Name, SourceId


class Config(Section):
    """`wavewarden.yaml`. Every section is optional."""

    mqtt: Mqtt = Field(default_factory=Mqtt)
    """The broker."""
    home_assistant: HomeAssistant = Field(default_factory=HomeAssistant)
    """Discovery of the entities."""
    data_dir: LocalPath = Field(default=Path("data"), validate_default=True)
    """Where models, users and incidents are kept. Relative paths start at this file."""
    timezone: TimeZoneName | None = None
    """The home's time zone, such as `Europe/Berlin`, for habits by the hour. By default the system's."""
    links: Links = Field(default={}, max_length=1000)
    """Wi-Fi links, by name."""
    sensors: dict[Name, Sensor] = Field(default={}, max_length=1000)
    """Door, window, motion and tamper sensors, by name."""
    tags: dict[Name, Tag] = Field(default={}, max_length=1000)
    """BLE tags, by name."""
    scanners: Scanners = Field(default_factory=Scanners)
    """The BLE scanners that hear the tags."""
    walks: Walks | None = None
    """Recognising who is walking. Leave it out to go without."""
    alarm: Alarm | None = None
    """The alarm panel. Leave it out to use only the sensors, for example under Alarmo."""
    armed_topic: TopicName | None = None
    """The state topic of another panel, such as `alarmo/state`, for the detectors to follow."""
    console: ConsoleSettings = Field(default_factory=ConsoleSettings)
    """The live console in the browser."""

    _file: Path | None = None

    def model_post_init(self, context: Any) -> None:
        self._file = (context or {}).get("file")

    @property
    def file(self) -> Path | None:
        """The file that it was read from."""
        return self._file

    @property
    def entities(self) -> set[str]:
        """Every entity of Home Assistant that it names. The bridge forwards these, and controls no other."""
        return set(named_entities(self))

    @field_validator("links", "sensors", "tags", "walks", "alarm", mode="before")
    @classmethod
    def _bare_heading(cls, section: Any) -> Any:
        """`alarm:` with nothing under it asks for an alarm with the defaults, not for none."""
        return {} if section is None else section

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        require_distinct(self.tags)
        if self.walks:
            self.walks.floor_plan.require_known(self.sensors, self.links)
        if self.alarm and self.armed_topic:
            raise ValueError("armed_topic follows another panel; remove it or the alarm section")
        if self.alarm:
            self.alarm.check_against(self.alarm_sources)
        return self

    @property
    def zone_info(self) -> ZoneInfo | None:
        """None stands for the system's zone, as it does in `datetime`."""
        return ZoneInfo(self.timezone) if self.timezone else None

    @property
    def alarm_sources(self) -> dict[SourceId, SourceInfo]:
        """Every source of evidence for the alarm, by its full name."""
        return {
            **{
                SourceId.of("sensor", name): SourceInfo(it.kind, it.zone or name)
                for name, it in self.sensors.items()
            },
            **{
                SourceId.of("link", name): SourceInfo("link", it.zone or name)
                for name, it in self.links.items()
            },
            **{SourceId.of("tag", name): SourceInfo("tag", None) for name in self.tags},
            **({WALKER: SourceInfo("walk", None)} if self.walks else {}),
        }
