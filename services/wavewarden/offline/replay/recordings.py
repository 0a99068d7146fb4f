"""Replaying the files that the command line names."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from wavewarden.alarm_router.core.event_queue import join_limited
from wavewarden.errors import UsageError, WavewardenError
from wavewarden.offline.replay.files import read_log, read_periods
from wavewarden.offline.replay.history import History, Period
from wavewarden.offline.replay.player import Player, TimedEvidence
from wavewarden_schemas.config.alarm import Alarm
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.alarm import Event

Note = Callable[[str], object]


def replay_files(
    config: Config, logs: Sequence[Path], csi: Sequence[str], armed: Path | None, note: Note
) -> Iterator[Event]:
    """The events, in the inputs' time. `csi` holds `LINK=FILE`; `note` is told what was left out."""
    if not logs and not csi:
        raise UsageError("there is nothing to replay", "give a log of sensor states, or --csi LINK=FILE")
    links = [_link(config, name, path, note) for name, path in _recordings(config, csi).items()]
    history = History.of(config, itertools.chain.from_iterable(read_log(path, config) for path in logs))
    if history.unknown:
        unknown = join_limited(it if it.isprintable() else repr(it) for it in sorted(history.unknown))
        if not history.sensors and not links:
            raise WavewardenError(
                f"no row is of a configured sensor; the log has {unknown}", "use those names"
            )
        note(f"left out, as the configuration has no such sensor: {unknown}")
    if logs and not history.sensors:
        note("the log has no state of a sensor, so no sensor could raise an alarm")
    if armed or history.people:
        periods = read_periods(armed, config) if armed else history.absences()
        if not periods:
            note(f"{armed} lists no period" if armed else "at no time was every person away")
        return Player(config).play(history, periods, links)
    note("with no --armed and no person entities, the panel is armed throughout")
    played = [list(link) for link in links]
    times = [row[0] for row in history.sensors] + [time for link in played for time, _ in link] or [0]
    delay = (config.alarm or Alarm()).modes.away.entry_delay
    return Player(config).play(history, [Period(min(times), max(times) + delay)], played)


def _recordings(config: Config, csi: Sequence[str]) -> dict[str, Path]:
    recordings: dict[str, Path] = {}
    for name, _, file in (pair.partition("=") for pair in csi):
        if not file:
            raise UsageError(f"--csi {name} names no file", "write it like --csi hall=walk.csv")
        if name not in config.links:
            known = join_limited(config.links) or "none"
            raise UsageError(f"--csi: no link is named {name}", f"the configuration has {known}")
        if name in recordings:
            raise UsageError(f"--csi names {name} twice", "give each link one file")
        recordings[name] = Path(file)
    return recordings


def _link(config: Config, name: str, path: Path, note: Note) -> TimedEvidence:
    # Here, so that a replay of sensors alone need not load the detector.
    from wavewarden.csi_collector.csi_file import CsiFile
    from wavewarden.offline.replay.links import link_evidence

    recording, judged = CsiFile(path), False
    for time, evidence in link_evidence(name, config.links[name], recording):
        judged = judged or evidence.active is not None
        yield time, evidence
    for remark in (*recording.notes, *(() if judged else [f"{path} gave no verdict, so {name} saw nothing"])):
        note(remark)
