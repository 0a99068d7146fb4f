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

# The threshold where places differ as much as in a flat with a receiver to a room. It was fitted to
# owners returning on another day, which an enrolment of minutes cannot show.
_FLAT_THRESHOLD, _FLAT_SPREAD = 0.41, 0.9
_SPREAD_POWER = 0.35  # the exponent by which the threshold follows the spread
_LEEWAY = (0.8, 1.25)  # how far the enrolment's own spread, or its own days, may move it
_SCATTERS = 2.0  # the threshold is never under this many times the enrolment's own scatter
_EARLIER_DAY = 18 * 3600  # seconds after which a cell counts as an earlier day's; chosen in simulation
_ENOUGH_MINUTES = 600  # compared with earlier days, before they move the threshold; chosen in simulation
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
        self.radius = stored.radius if stored else _FIRST_RADIUS
        self.shifts = np.array(stored.shifts, float) if stored else np.zeros(SHIFT_BINS)

    def cells(self) -> list[StoredCell]:
        sides = (side.round(1).tolist() for side in (self.centres, self.lows, self.highs))
        return [
            StoredCell(centre=centre, low=low, high=high, count=count, born=born)
            for centre, low, high, count, born in zip(*sides, self.counts, self.born, strict=True)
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
        self._merge(levels, levels, levels, np.full(len(levels), weight), times)
        while len(self.counts) > MAX_CELLS:  # coarser cells keep time and memory bounded
            self.radius *= 1.1 * (len(self.counts) / MAX_CELLS) ** 0.2
            order = np.argsort(-self.counts, kind="stable")
            old = [part[order] for part in (self.centres, self.lows, self.highs, self.counts, self.born)]
            self.centres, self.lows, self.highs, self.counts, self.born = (part[:0] for part in old)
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
        """The mean distance from the mold at which a minute is unusual."""
        points, weights = profiles(self.centres), np.minimum(self.counts, self.usual_count)
        table = squared_distances(points, points)
        spread = np.sqrt(weights @ table @ weights) / weights.sum()
        level = _FLAT_THRESHOLD * float(np.clip((spread / _FLAT_SPREAD) ** _SPREAD_POWER, *_LEEWAY))
        level = max(level, _SCATTERS * self._scatter(table))
        if self.shifts.sum() < _ENOUGH_MINUTES:
            return level
        rare = (np.searchsorted(self.shifts.cumsum(), 0.995 * self.shifts.sum()) + 1) / SHIFT_BINS
        return level * float(np.clip(1.2 * rare / level, *_LEEWAY))

    def _scatter(self, table: Floats) -> float:
        """How far the usual step lay from the rest of the enrolment. It grows with receivers and noise."""
        later = self.born[:, None] >= self.born + AVERAGING_SECONDS  # closer steps share their readings
        to_others = np.sqrt(table.min(axis=1, where=later | later.T, initial=_FLAT_THRESHOLD**2))
        distances = np.where(self.counts * VERDICT_SECONDS > AVERAGING_SECONDS, self.radius, to_others)
        return float(np.quantile(distances, 0.5, weights=self.counts, method="inverted_cdf"))

    def _merge(self, centres: Floats, lows: Floats, highs: Floats, counts: Floats, born: Floats) -> None:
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
        before = np.pad(self.counts, (0, len(founders)))
        self.counts = before + np.bincount(homes, counts, len(before))
        sums = self.centres * before[:, None]
        np.add.at(sums, homes, centres * counts[:, None])
        self.centres = sums / self.counts[:, None]
        np.minimum.at(self.lows, homes, lows)
        np.maximum.at(self.highs, homes, highs)
        np.minimum.at(self.born, homes, born)
