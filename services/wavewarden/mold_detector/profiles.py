"""Signal strengths in a form that stays the same from day to day.

A tag's level at every receiver moves together with its battery, its pocket and the body in the way,
and faint levels are mostly noise. So places are compared by each receiver's share of the signal.
"""

import numpy as np

from wavewarden.mold_detector.tracks import VERDICT_SECONDS, Flags, Floats, heard

FLOOR_DBM = -100.0
"""Below this many dBm, hearing a tag is chance, so fainter and unheard count alike."""

# Chosen on the recordings of docs/accuracy/tags.md.
_AVERAGING_STEPS = 4  # steps in a running mean
AVERAGING_SECONDS = _AVERAGING_STEPS * VERDICT_SECONDS
_DB_PER_FOLD = 14.0  # a receiver this much stronger than another has e times its share
_FADED_SHARE = 1.0  # a constant share, which takes over as the tag fades from all receivers
_LOUDNESS = 0.14  # the weight with which the overall level still counts


def smooth(rows: Floats) -> tuple[Floats, Flags]:
    """Running means, one per step once the first is full, and which of them rest on enough seconds."""
    audible = heard(rows)
    values = np.column_stack([np.fmax(rows, FLOOR_DBM) - FLOOR_DBM, audible])
    steps = values.reshape(-1, VERDICT_SECONDS, values.shape[1]).sum(axis=1)
    count = len(steps) - _AVERAGING_STEPS + 1
    sums = np.sum([steps[lag : lag + count] for lag in range(_AVERAGING_STEPS)], axis=0)
    seconds = sums[:, -1]
    enough = (seconds >= AVERAGING_SECONDS / 2) & (steps[-count:, -1] > 0)
    return sums[:, :-1] / np.maximum(seconds, 1)[:, None] + FLOOR_DBM, enough


def profiles(levels: Floats) -> Floats:
    """Points about 1.4 apart for places by different receivers, however many receivers there are."""
    shares = np.expm1((levels - FLOOR_DBM) / _DB_PER_FOLD)
    size = np.sqrt(np.square(shares).sum(axis=1, keepdims=True) + _FADED_SHARE**2)
    return np.concatenate([shares / size, _FADED_SHARE / size, _LOUDNESS * np.log(size)], axis=1)


def squared_distances(these: Floats, those: Floats) -> Floats:
    table = these @ (-2 * those.T)
    table += np.square(those).sum(axis=1)
    table += np.square(these).sum(axis=1)[:, None]
    return np.maximum(table, 0, out=table)
