"""Learning from Home Assistant's history: what would have alarmed, and how the residents walk."""

import asyncio
import heapq
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, islice
from operator import itemgetter
from typing import Any, NamedTuple

from wavewarden.alarm_router.core.state import EngineState, Suspect
from wavewarden.alarm_router.storage.paths import database_file
from wavewarden.alarm_router.storage.store import AlarmStore
from wavewarden.errors import WavewardenError
from wavewarden.home_assistant.websocket import connect_api
from wavewarden.offline.replay.history import History, LoggedState, Period
from wavewarden.offline.replay.player import Player
from wavewarden.offline.replay.summary import ReplaySummary
from wavewarden.offline.walks.files import labelled_by_presence
from wavewarden.sensors.payloads import STATE_WORDS
from wavewarden.setup.init.packed import PackedRows
from wavewarden.setup.init.proposal import Proposal, chosen
from wavewarden.trajectory_identifier.activity import walk_events
from wavewarden.trajectory_identifier.history import MAX_HISTORY_EVENTS, WalkHistory
from wavewarden.trajectory_identifier.household import person_is_home
from wavewarden.trajectory_identifier.sensor_map import SensorMap
from wavewarden.trajectory_identifier.walks import SensorEvent
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.names import SourceId

HISTORY_SECONDS = 10 * 86_400  # what Home Assistant keeps by default
_READING_SHARE = 0.6  # of the progress bar, by judgement: a Raspberry Pi's database is the slower half
_BATCH_EVENTS = 10_000  # labelled at a time, which takes about 1 MB

_Past = dict[str, PackedRows[LoggedState]]
"""The states of each entity. Those of a sensor bear its name in the configuration."""
Progress = Callable[[str, float], object]
"""Takes what is being done, and the share of all that is done."""


class PastAlarm(NamedTuple):
    """An alarm that would have been raised while everyone was out."""

    time: float
    sensors: list[str]
    siren: bool
    at_homecoming: bool
    """Whether a resident came home just after, so that it was probably them."""


@dataclass(frozen=True)
class PastDays:
    """What the history has shown."""

    start: float
    end: float
    periods: list[Period]
    """When everyone was out."""
    alarms: list[PastAlarm]
    learnt: dict[str, str]
    """A sentence for each sensor that something was learnt about."""
    suspects: dict[SourceId, Suspect]
    walks: Sequence[SensorEvent]

    def summary(self) -> dict[str, Any]:
        return {
            "start": self.start,
            "end": self.end,
            "periods": self.periods,
            "alarms": [it._asdict() for it in self.alarms],
            "learnt": [{"sensor": sensor, "text": text} for sensor, text in self.learnt.items()],
            "walk_events": len(self.walks),
        }

    def sentences(self) -> list[str]:
        hours = sum(end - start for start, end in self.periods) / 3600
        counts = f"Alarms: {len(self.alarms)}. With the siren: {sum(it.siren for it in self.alarms)}."
        return [
            f"Everyone was out for {hours:.0f} hours. {counts}",
            *(f"  {sensor}: {text}" for sensor, text in self.learnt.items()),
        ]

    def keep(self, config: Config) -> None:
        """Store what was learnt where the services will find it when they first start."""
        if self.suspects and not (database := database_file(config.data_dir)).exists():  # or it knows better
            database.parent.mkdir(0o700, parents=True, exist_ok=True)
            with closing(AlarmStore(config)) as store:
                if not store.save(EngineState(suspects=self.suspects), self.end, durable=True):
                    raise WavewardenError(str(store.failure))
        if self.walks:
            WalkHistory(config.data_dir / "walks").add(
                islice(self.walks, max(len(self.walks) - MAX_HISTORY_EVENTS, 0), None)
            )


async def replay_past_days(
    config: Config, proposal: Proposal, now: float, progress: Progress = lambda stage, share: None
) -> PastDays:
    """`config` is what the proposal would give. The proposal also knows the entities of MQTT sensors."""
    people = {it.entity: it.name for it in chosen(proposal.people) if it.entity}
    if not people:
        raise WavewardenError(
            "it is not known when the house was empty", "that takes Home Assistant's people"
        )
    sensors = {
        it.entity: it.name for it in chosen(proposal.sensors) if it.entity and it.name in config.sensors
    }
    entities = list(
        dict.fromkeys([*people, *sensors, *(it.entity for it in chosen(proposal.vacuums) if it.entity)])
    )
    past: _Past = {}
    async with connect_api(config.home_assistant) as api:
        for done, entity in enumerate(entities):
            progress("Reading the history from Home Assistant…", _READING_SHARE * done / len(entities))
            rows, name = await api.history([entity], now - HISTORY_SECONDS, now), sensors.get(entity, entity)
            past[entity] = PackedRows(((it.time, name, it.state) for it in rows), tuple)
    return await asyncio.to_thread(_replay, config, past, sensors, people, now, progress)


def _replay(
    config: Config,
    past: _Past,
    sensors: dict[str, str],
    people: dict[str, str],
    now: float,
    progress: Progress,
) -> PastDays:
    start = min((rows[0][0] for rows in past.values() if rows), default=now)
    changes = PackedRows[LoggedState](heapq.merge(*map(past.pop, sensors), key=itemgetter(0)), tuple)
    history = replace(History.of(config, chain.from_iterable(past.values())), sensors=changes)
    away, player = history.absences(), Player(config)
    events = player.play(
        history,
        away,
        on_progress=lambda share: progress("Replaying it…", _READING_SHARE + (1 - _READING_SHARE) * share),
    )
    alarms = [
        PastAlarm(it.time, [source.name for source in it.sources], it.siren, it.at_homecoming)
        for it in ReplaySummary.of(events).alarms
    ]
    suspects = player.engine.state.suspects
    learnt = {source.name: player.engine.trust.reason(source) for source in suspects}
    presence = [(time, people[it], person_is_home(state)) for it in people for time, _, state in past[it]]
    walks = PackedRows(_walks(config, changes, presence, away), SensorEvent._make)
    return PastDays(start, now, away, alarms, learnt, suspects, walks)


def _walks(
    config: Config,
    changes: Iterable[LoggedState],
    presence: list[tuple[float, str, bool | None]],
    away: Sequence[Period],
) -> Iterator[SensorEvent]:
    """Each time that a sensor went on while somebody was in. In an empty house it was no resident."""
    if not config.walks:
        return
    walked_past, edges = SensorMap(config, config.walks).zones, [time for period in away for time in period]
    events = walk_events(
        (SensorEvent(time, sensor), STATE_WORDS.get(state))
        for time, sensor, state in changes
        if sensor in walked_past
    )
    at_home = (it for it in events if bisect_right(edges, it.time) % 2 == 0)
    while batch := list(islice(at_home, _BATCH_EVENTS)):
        yield from labelled_by_presence(batch, presence)
