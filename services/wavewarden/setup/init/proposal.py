"""What set-up proposes, as the user has changed it, and the settings that follow from it."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Annotated, Any

from pydantic import BaseModel, Field

from wavewarden.config.document import Edit
from wavewarden_schemas.messages.walks import MAX_PEOPLE

MAX_CANDIDATES = 1000  # of each kind; as many sensors as a configuration may hold
_LONGEST_STEM = 58  # characters, which leaves space for a number within a name's 64
_LEAST_WALK_SENSORS = 3  # by judgement: with fewer, every walk looks the same


class Candidate(BaseModel):
    """Something in the home that the alarm could use."""

    name: str
    """Its name in the configuration."""
    label: str
    """What the user calls it."""
    settings: dict[str, str]
    """Its entry in the configuration."""
    entity: str | None = None
    """Its entity in Home Assistant, which has its history even if we read it directly."""
    room: str | None = None
    chosen: bool = True
    remark: str = ""
    """How it is read, or why it is not chosen."""
    configured: bool = False
    """Whether the configuration has it already."""

    @property
    def kind(self) -> str:
        """What it senses, if it is a sensor."""
        return self.settings.get("kind", "")


Candidates = Annotated[list[Candidate], Field(max_length=MAX_CANDIDATES)]


class Proposal(BaseModel):
    """It travels to the browser and back, so nothing in it is trusted before the configuration is checked."""

    sensors: Candidates = []
    people: Candidates = []
    sirens: Candidates = []
    phones: Candidates = []
    keypads: Candidates = []
    buttons: Candidates = []
    """Only for the settings to suggest, since nothing tells what a button is for."""
    vacuums: Candidates = []
    panels: Candidates = []
    """Other alarms, of which a trial follows the first."""
    pets: bool = False
    trial: bool = False
    timezone: str | None = None
    has_alarmo: bool = False
    areas: dict[str, list[str]] = {}
    """The zones of each area that was taken over from another alarm."""
    rules: dict[str, dict[str, Any]] = {}
    """The rules that were taken over for each sensor."""
    imported: dict[str, Any] = {}
    """The other keys of the `alarm` section that were taken over."""
    notes: list[str] = []
    """What could not be looked at, and why."""

    def add_sensor(self, called: str, settings: dict[str, str], **more: Any) -> Candidate:
        name = unused_name(called, {it.name for it in self.sensors}, settings["kind"])
        sensor = Candidate(name=name, settings=settings, **{"label": called, **more})
        if len(self.sensors) < MAX_CANDIDATES:
            self.sensors.append(sensor)
        return sensor

    def sections(self) -> dict[str, Any]:
        """The sections of a first configuration."""
        sensors, people = (
            _by_name(self.sensors),
            dict(itertools.islice(_by_name(self.people).items(), MAX_PEOPLE)),
        )
        alarm = {
            "pets": self.pets,
            "sirens": [it.settings for it in chosen(self.sirens)],
            "notify": _by_name(self.phones),
            "keypads": _by_name(self.keypads),
            "movers": _by_name(self.vacuums),
            "trial": self._trial() if self.trial else None,
            **self._imported_for(sensors),
        }
        walked_past = sum(it.get("kind") in ("motion", "door") for it in sensors.values())
        sections = {
            "timezone": self.timezone,
            "sensors": sensors,
            "walks": {"residents": people} if people and walked_past >= _LEAST_WALK_SENSORS else None,
        }
        return _given(sections) | {"alarm": _given(alarm)}

    def first_edits(self) -> list[Edit]:
        """The same as changes to a file that has no alarm yet. Whatever else it holds stays."""
        return [Edit(("alarm",), {}), *_edits_for(self.sections())]

    def imported_edits(self) -> list[Edit]:
        """Only the sensors and what was taken over, as changes to a file that may have an alarm."""
        sensors = _by_name(self.sensors)
        return list(_edits_for({"sensors": sensors, "alarm": self._imported_for(sensors)}))

    def _trial(self) -> dict[str, Any]:
        if self.panels:
            return {"panel_entity": self.panels[0].entity}
        return {"person_entity": [it.entity for it in chosen(self.people)]}

    def _imported_for(self, sensors: dict[str, Any]) -> dict[str, Any]:
        """The user may have ticked and unticked sensors since, and every zone needs exactly one area."""
        zones = dict.fromkeys(it.get("zone") or name for name, it in sensors.items())
        areas = {name: [it for it in own if it in zones] for name, own in self.areas.items()}
        placed = {zone for own in areas.values() for zone in own}
        for first in itertools.islice(areas.values(), 1):
            first.extend(it for it in zones if it not in placed)
        return self.imported | {
            "sources": {name: it for name, it in self.rules.items() if name in sensors},
            "areas": {name: {"zones": own} for name, own in areas.items() if own},
        }


def _edits_for(sections: dict[str, Any], path: tuple[str, ...] = ()) -> Iterator[Edit]:
    """One edit for each value, since an edit of a whole section would drop the keys that it lacks."""
    for key, value in sections.items():
        if isinstance(value, dict):
            yield from _edits_for(value, (*path, key))
        else:
            yield Edit((*path, key), value)


def chosen(candidates: Iterable[Candidate]) -> list[Candidate]:
    return [it for it in candidates if it.chosen]


def as_name(text: str) -> str:
    """A name that suits a topic. Home Assistant often doubles a word, as in "Front door Door"."""
    words = re.findall(r"\w+", re.sub("['\N{RIGHT SINGLE QUOTATION MARK}]", "", text.lower()))
    return "_".join(word for word, _ in itertools.groupby(words))[:_LONGEST_STEM]


def unused_name(called: str, taken: Collection[str], fallback: str) -> str:
    stem = as_name(called) or fallback
    names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def _by_name(candidates: Iterable[Candidate]) -> dict[str, dict[str, Any]]:
    return {it.name: it.settings for it in chosen(candidates)}


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value}
