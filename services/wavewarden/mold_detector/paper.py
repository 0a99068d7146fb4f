"""The method of "Intelligent Security IT System for Detecting Intruders Based on RSSI", as published."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from wavewarden.mold_detector.profiles import FLOOR_DBM
from wavewarden.mold_detector.stillness import CarryDetector
from wavewarden.mold_detector.stored import MAX_KINDS, StoredBox, StoredPaper
from wavewarden.mold_detector.tracks import Floats, LevelBuffer, Track, heard, row_shares
from wavewarden.mold_detector.verdict import LYING_STILL, TOO_LITTLE_HEARD, TagVerdict
from wavewarden_schemas.config.tags import Paper
from wavewarden_schemas.messages.tags import MAX_RECEIVERS

Key = tuple[int, ...]
SampleKind = bytes
"""A sample's rounded tuple and its cell, packed: learning looks up millions of them."""

_CARRY_SECONDS = 75  # of levels that show whether a tag is carried, as in the default method


class Box(NamedTuple):
    """The bounds of some samples in dBm, and how many they are. `|` joins two boxes."""

    low: Floats
    high: Floats
    size: float

    def __or__(self, other: "Box") -> "Box":
        return Box(np.minimum(self.low, other.low), np.maximum(self.high, other.high), self.size + other.size)


def table_difference(learnt: Floats, observed: Floats) -> float:
    """From two tables of counts. The paper's text says the average, but its figures are the sum."""
    return float(np.abs(row_shares(learnt) - row_shares(observed)).sum())


def _keys(samples: Floats, size: float) -> list[Key]:
    return list(map(tuple, np.floor(samples / size).astype(int).tolist()))


def _unpack(kind: SampleKind) -> tuple[Key, Key]:
    steps = np.frombuffer(kind, np.int16).tolist()
    return tuple(steps[: len(steps) // 2]), tuple(steps[len(steps) // 2 :])


def _samples(rows: Floats) -> Floats:
    return np.nan_to_num(rows[heard(rows)], nan=FLOOR_DBM)


def _count_moves(tuples: list[Key], states: Mapping[Key, int]) -> Floats:
    counts = np.zeros((len(states), len(states)))
    for before, after in itertools.pairwise(map(states.get, tuples)):
        if before is not None and after is not None:
            counts[before, after] += 1
    return counts


class PaperModel:
    """What the paper's method has learnt of a tag: counts and bounds, so that it can always learn more."""

    def __init__(self, parameters: Paper, stored: StoredPaper | None = None) -> None:
        self.parameters = parameters
        self.receivers = list(stored.receivers) if stored else []
        self.seconds = stored.seconds if stored else 0
        self._boxes: dict[SampleKind, Box] = {}
        self._moves: Counter[tuple[SampleKind, SampleKind]] = Counter()
        self._levels = LevelBuffer(1)
        if stored:
            boxes = [Box(np.array(box.low), np.array(box.high), box.count) for box in stored.boxes]
            self._index(boxes, stored.moves)

    @property
    def usable(self) -> bool:
        return bool(self.common())

    def admit(self, receivers: list[str]) -> None:
        """Learn these receivers too from now on, as if they had heard nothing so far."""
        unknown = [name for name in receivers if name not in self.receivers]
        if new := unknown[: MAX_RECEIVERS - len(self.receivers)]:
            self.receivers += new
            more = np.full(len(new), FLOOR_DBM)
            boxes = [Box(np.r_[low, more], np.r_[high, more], n) for low, high, n in self._boxes.values()]
            self._index(boxes, self._numbered_moves())

    def learn(self, track: Track, *, confirmed: bool = False) -> None:
        """Add a track. One that the owner has `confirmed` passes the filter, however brief it was."""
        rows = self._levels.extend(track, self.receivers)
        self.seconds += track.heard_seconds
        audible, samples = heard(rows), np.nan_to_num(rows, nan=FLOOR_DBM).round(1)
        kinds = self._kinds(samples)
        for row in np.flatnonzero(audible[1:]).tolist():
            kind, sample = kinds[row + 1], samples[row + 1].copy()
            box = Box(sample, sample, self.parameters.epsilon if confirmed else 1)
            self._boxes[kind] = self._boxes[kind] | box if kind in self._boxes else box
            if audible[row] and kinds[row] in self._boxes:
                self._moves[kinds[row], kind] += 1
        if len(self._boxes) > MAX_KINDS:  # the rarest go first, as they would in the filter
            self._boxes = dict(sorted(self._boxes.items(), key=lambda it: -it[1].size)[: MAX_KINDS * 3 // 4])
            for before, after in list(self._moves):
                if before not in self._boxes or after not in self._boxes:
                    self._moves.pop((before, after))
        if len(self._moves) > 10 * MAX_KINDS:
            self._moves = Counter(dict(self._moves.most_common(5 * MAX_KINDS)))

    def common(self) -> list[Key]:
        """The rounded tuples that pass the filter, commonest first."""
        counts: Counter[Key] = Counter()
        for kind, box in self._boxes.items():
            counts[_unpack(kind)[0]] += int(box.size)
        passed = (rounded for rounded, count in counts.items() if count >= self.parameters.epsilon)
        return sorted(passed, key=lambda rounded: (-counts[rounded], rounded))

    def mold(self) -> list[Box]:
        """Each cell that holds samples, shrunk to their bounds and then grown."""
        common, zeta = set(self.common()), self.parameters.zeta
        cells: dict[Key, Box] = {}
        for kind, box in self._boxes.items():
            rounded, cell = _unpack(kind)
            if rounded in common:
                cells[cell] = cells[cell] | box if cell in cells else box
        return [Box(box.low - zeta, box.high + zeta, box.size) for box in cells.values()]

    def states(self) -> dict[Key, int]:
        """The tuples of the table, with their rows."""
        return {rounded: row for row, rounded in enumerate(self.common()[: self.parameters.kappa])}

    def transitions(self) -> Floats:
        states = self.states()
        counts = np.zeros((len(states), len(states)))
        rows = {kind: states[rounded] for kind in self._boxes if (rounded := _unpack(kind)[0]) in states}
        for (before, after), count in self._moves.items():
            if before in rows and after in rows:
                counts[rows[before], rows[after]] += count
        return counts

    def transitions_of(self, tracks: Iterable[Track]) -> Floats:
        """The same counts for other tracks."""
        states, psi = self.states(), self.parameters.psi
        runs = (_keys(_samples(track.among(self.receivers)), psi) for track in tracks)
        return sum((_count_moves(run, states) for run in runs), _count_moves([], states))

    def stored(self) -> StoredPaper:
        kept = self._boxes.values()
        return StoredPaper(
            receivers=self.receivers,
            seconds=self.seconds,
            parameters=self.parameters,
            boxes=[StoredBox(low=it.low.tolist(), high=it.high.tolist(), count=it.size) for it in kept],
            moves=self._numbered_moves(),
        )

    def _kinds(self, samples: Floats) -> list[SampleKind]:
        steps = np.floor(np.hstack([samples / self.parameters.psi, samples / self.parameters.delta]))
        return [row.tobytes() for row in steps.astype(np.int16)]

    def _numbered_moves(self) -> list[tuple[int, int, int]]:
        numbers = {kind: number for number, kind in enumerate(self._boxes)}
        return [(numbers[before], numbers[after], count) for (before, after), count in self._moves.items()]

    def _index(self, boxes: list[Box], moves: list[tuple[int, int, int]]) -> None:
        kinds = self._kinds(np.array([box.low for box in boxes]))
        self._boxes = dict(zip(kinds, boxes, strict=True))
        self._moves = Counter({(kinds[before], kinds[after]): count for before, after, count in moves})


class PaperScorer:
    """Turns a tag's tracks into verdicts by the paper's two tests: the mold and the transition table."""

    moved = None
    """The published method does not look for moved receivers."""

    def __init__(self, model: PaperModel) -> None:
        self._receivers, self._parameters = list(model.receivers), model.parameters
        self._common, self._states, self._learnt = set(model.common()), model.states(), model.transitions()
        mold = model.mold()
        self._lows, self._highs = np.array([box.low for box in mold]), np.array([box.high for box in mold])
        self._levels, self._carry_levels = LevelBuffer(model.parameters.window), LevelBuffer(_CARRY_SECONDS)
        self._carry: CarryDetector | None = None
        self._assumes_still = False

    def assume_still(self) -> None:
        """From now on, excuse a tag that lies still. The published method would let it confirm an alarm."""
        self._carry, self._assumes_still = CarryDetector(len(self._receivers), starts_still=True), True

    def feed(self, track: Track) -> Iterator[TagVerdict]:
        if not (carry := self._carry):
            yield from self._as_published(track)
            return
        if self._assumes_still:
            carry.assume_still(track.start)
            self._assumes_still = False
        windows = self._carry_levels.windows(track, self._receivers)
        for verdict, (time, rows) in zip(self._as_published(track), windows, strict=True):
            is_carried = heard(rows).any() and carry.carried(time, rows)
            is_excused = verdict.intruder and not is_carried
            yield verdict._replace(reason=LYING_STILL, intruder=False, still=True) if is_excused else verdict

    def _as_published(self, track: Track) -> Iterator[TagVerdict]:
        complete = track.covers(self._receivers).all()
        for time, rows in self._levels.windows(track, self._receivers):
            if not complete:
                yield TagVerdict(time, "the paper's method needs every enrolled receiver")
            elif np.count_nonzero(heard(rows)) < len(rows) / 2:
                yield TagVerdict(time, TOO_LITTLE_HEARD)
            else:
                yield self._verdict(time, _samples(rows))

    def _verdict(self, time: int, samples: Floats) -> TagVerdict:
        psi, mu, tau = self._parameters.psi, self._parameters.mu, self._parameters.tau
        tuples = _keys(samples, psi)
        passed = samples[[rounded in self._common for rounded in tuples]]
        inside = sum(bool(((it >= self._lows) & (it <= self._highs)).all(axis=1).any()) for it in passed)
        percentage = 100 * inside / len(samples)
        difference = table_difference(self._learnt, _count_moves(tuples, self._states))
        anomaly = round(max((100 - percentage) / (100 - mu), difference / tau), 3)
        if percentage < mu:
            return TagVerdict(time, f"under {mu:g} % of its readings lie in the mold", anomaly, True)
        if difference > tau:
            return TagVerdict(time, f"its transition table differs by more than {tau:g}", anomaly, True)
        return TagVerdict(time, "it fits the mold and the transition table", anomaly, False)
