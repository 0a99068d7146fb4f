"""The default mold: cells around the places where the owner has been, and a threshold to go with them.

The paper lays its cells on a grid, of which many receivers leave nearly all empty, and asks only
in or out. These grow around the samples, and say how far out.
"""

import numpy as np

from wavewarden.mold_detector.profiles import AVERAGING_SECONDS, FLOOR_DBM, profiles, squared_distances
from wavewarden.mold_detector.stored import MAX_CELLS, SHIFT_BINS, StoredCell, StoredDefault
from wavewarden.mold_detector.tracks import VERDICT_SECONDS, Flags, Floats

# Distances are between profiles (see profiles.py), and were chosen on the data of docs/accuracy/tags.md.
_FIRST_RADIUS = 0.06  # the distance within which a sample joins a cell, until there are too many cells
_NEIGHBOURHOOD = 0.15  # the distance within which cells count together against rarity
_RARITY = 0.025  # the squared distance added for each factor of e by which a cell is too rare

# The threshold is this many times the enrolment's novelty, within bounds. The factor and the bounds were
# chosen on both houses. The lower bound allows for another pocket; past the upper, rooms are not told apart.
_NOVELTY_FACTOR = 2.25
_THRESHOLD_BOUNDS = (0.2, 0.45)
_APART_SECONDS = 60  # steps that are closer share a verdict, and so say nothing of each other
_SCATTERS = 2.0  # with many noisy receivers, the threshold is this many times the usual step's novelty
_EARLIER_DAY = 18 * 3600  # seconds after which a cell counts as an earlier day's; chosen in simulation
_USUAL_SHARE = 0.995  # of the owner's minutes on later days, which must pass; chosen in simulation
_DAY_MARGIN = 1.2  # the factor by which they pass; likewise
_STEPS_PER_MINUTE = 60 // VERDICT_SECONDS


class Mold:
    """The cells of signal strength in which the owner has been. Each array has one row for each cell."""

    def __init__(self, stored: StoredDefault | None) -> None:
        cells, width = (stored.cells, len(stored.receivers)) if stored else ([], 0)
        self.centres: Floats = np.array([cell.centre for cell in cells]).reshape(len(cells), width)
        self.lows: Floats = np.array([cell.low for cell in cells]).reshape(len(cells), width)
        self.highs: Floats = np.array([cell.high for cell in cells]).reshape(len(cells), width)
        self.counts: Floats = np.array([cell.count for cell in cells])
        self.born: Floats = np.array([cell.born for cell in cells])
        self.last: Floats = np.array([cell.last or cell.born for cell in cells])
        self.radius = stored.radius if stored else _FIRST_RADIUS
        self.shifts = np.array(stored.shifts, float) if stored else np.zeros(SHIFT_BINS)

    def cells(self) -> list[StoredCell]:
        sides = (side.round(1).tolist() for side in (self.centres, self.lows, self.highs))
        return [
            StoredCell(centre=centre, low=low, high=high, count=count, born=born, last=last)
            for centre, low, high, count, born, last in zip(
                *sides, self.counts, self.born, self.last, strict=True
            )
        ]

    def widen(self, width: int) -> None:
        """Make room for new receivers, as if they had heard nothing so far."""
        more = ((0, 0), (0, width - self.centres.shape[1]))
        self.centres, self.lows, self.highs = (
            np.pad(side, more, constant_values=FLOOR_DBM) for side in (self.centres, self.lows, self.highs)
        )

    def complete(self, levels: Floats, working: Flags) -> Floats:
        """Fill in the offline receivers from the nearest cells, so that an outage is not learnt."""
        if working.all() or not len(self.counts):
            return levels
        table = squared_distances(profiles(levels[:, working]), profiles(self.centres[:, working]))
        return np.where(working, levels, self.centres[table.argmin(axis=1)])

    def note_shifts(self, levels: Floats, time: float) -> None:
        """Before consecutive steps are absorbed, measure how new they are to the earlier days."""
        earlier = self.born <= time - _EARLIER_DAY
        if earlier.any() and (minutes := len(levels) // _STEPS_PER_MINUTE):
            table = squared_distances(profiles(levels), profiles(self.centres[earlier]))
            gaps = np.sqrt(table.min(axis=1))[: minutes * _STEPS_PER_MINUTE]
            means = gaps.reshape(minutes, -1).mean(axis=1)
            self.shifts += np.histogram(np.minimum(means, 1), SHIFT_BINS, (0, 1))[0]

    def absorb(self, levels: Floats, times: Floats, weight: float = 1) -> None:
        self._merge(levels, levels, levels, np.full(len(levels), weight), times, times)
        while len(self.counts) > MAX_CELLS:  # coarser cells keep time and memory bounded
            self.radius *= 1.1 * (len(self.counts) / MAX_CELLS) ** 0.2
            order = np.argsort(-self.counts, kind="stable")
            old = [
                part[order]
                for part in (self.centres, self.lows, self.highs, self.counts, self.born, self.last)
            ]
            self.centres, self.lows, self.highs, self.counts, self.born, self.last = (
                part[:0] for part in old
            )
            self._merge(*old)

    @property
    def usual_count(self) -> float:
        """A place is fully usual after this many steps there: half a minute, or more in a long enrolment."""
        return max(6.0, float(self.counts.sum()) / 5000)

    def rarity(self) -> Floats:
        """What to add to the squared distance from each cell, for places that the owner only brushed."""
        points = profiles(self.centres)
        support = (squared_distances(points, points) < _NEIGHBOURHOOD**2) @ self.counts
        return np.asarray(_RARITY * np.maximum(np.log(self.usual_count / support), 0))

    def threshold(self) -> float:
        """The mean distance from the mold at which a minute is unusual, as the enrolment itself shows it.

        An owner who kept reaching new places will reach more, so the threshold is high. One who
        came back to the same places has shown them all. Later days add what changes overnight.
        """
        unseen = (
            _STEPS_PER_MINUTE  # one more minute that is wholly new, so that a short enrolment claims little
        )
        novelty = self._novelty(_APART_SECONDS) @ self.counts + unseen * _THRESHOLD_BOUNDS[1]
        level = _NOVELTY_FACTOR * novelty / (self.counts.sum() + unseen)
        if minutes := self.shifts.sum():
            rare = (np.searchsorted(self.shifts.cumsum(), _USUAL_SHARE * minutes) + 1) / SHIFT_BINS
            level = max(level, _DAY_MARGIN * rare)
        scatter = np.quantile(
            self._novelty(AVERAGING_SECONDS), 0.5, weights=self.counts, method="inverted_cdf"
        )
        return float(max(np.clip(level, *_THRESHOLD_BOUNDS), _SCATTERS * scatter))

    def _novelty(self, seconds: float) -> Floats:
        """How far each cell's steps lay from all that was learnt at least so long before or after them."""
        points = profiles(self.centres)
        middle = (self.born + self.last)[:, None] / 2
        apart = (self.born <= middle - seconds) | (self.last >= middle + seconds)
        nearest = squared_distances(points, points).min(
            axis=1, where=apart, initial=_THRESHOLD_BOUNDS[1] ** 2
        )
        return np.asarray(np.maximum(np.sqrt(nearest), self.radius / 2))

    def _merge(
        self, centres: Floats, lows: Floats, highs: Floats, counts: Floats, born: Floats, last: Floats
    ) -> None:
        """Each sample joins the nearest cell within the radius, or else founds one."""
        points, known = profiles(centres), len(self.counts)
        homes, gaps = np.zeros(len(points), np.intp), np.full(len(points), np.inf)
        if known:
            table = squared_distances(points, profiles(self.centres))
            homes = table.argmin(axis=1)
            gaps = table[np.arange(len(points)), homes]
        founders: list[int] = []
        while (outside := gaps > self.radius**2).any():
            founder = int(outside.argmax())
            to_founder = np.square(points - points[founder]).sum(axis=1)
            homes[to_founder < gaps] = known + len(founders)
            gaps = np.minimum(gaps, to_founder)
            founders.append(founder)

        self.centres = np.concatenate([self.centres, centres[founders]])
        self.lows = np.concatenate([self.lows, lows[founders]])
        self.highs = np.concatenate([self.highs, highs[founders]])
        self.born = np.concatenate([self.born, born[founders]])
        self.last = np.concatenate([self.last, last[founders]])
        before = np.pad(self.counts, (0, len(founders)))
        self.counts = before + np.bincount(homes, counts, len(before))
        sums = self.centres * before[:, None]
        np.add.at(sums, homes, centres * counts[:, None])
        self.centres = sums / self.counts[:, None]
        np.minimum.at(self.lows, homes, lows)
        np.maximum.at(self.highs, homes, highs)
        np.minimum.at(self.born, homes, born)
        np.maximum.at(self.last, homes, last)
