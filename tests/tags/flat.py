"""A simulated row of rooms, 5 m apart with a receiver in each. It tests behaviour, never accuracy."""

import math
from datetime import UTC

import numpy as np

from wavewarden.mold_detector import methods
from wavewarden.mold_detector.tracks import Track
from wavewarden_schemas.config.tags import Paper
from wavewarden_schemas.messages.tags import TagTuple

ROOMS = ["hall", "kitchen", "lounge", "study", "attic"]
ADDRESS = "c0:ff:ee:11:22:33"
KEYS = {"id": ADDRESS, "owner": "ann"}
MIDNIGHT = 20_000 * 86_400
USUAL = [("hall", 60), ("kitchen", 120), ("lounge", 120), ("kitchen", 60)]


def walk(stays, *, still=False, seed=0):
    """dBm by second and receiver, for (room, seconds) stays. A carried tag sways; a still one only hisses."""
    random = np.random.default_rng(seed)
    places = np.concatenate([np.full(seconds, ROOMS.index(room)) for room, seconds in stays])
    apart = np.abs(places[:, None] - np.arange(len(ROOMS)))
    levels = (
        -55 - 22 * np.log10(5 * apart + 1) - 3 * apart + random.normal(0, 1.5 if still else 5, apart.shape)
    )
    return np.where(levels > -97, levels.round(), np.nan)


def track(levels, start=MIDNIGHT + 1, receivers=ROOMS):
    return Track(start, receivers, levels)


def enrolled(stays=USUAL, method="default"):
    model = methods.blank(method, Paper(), UTC)
    model.admit(ROOMS)
    model.learn(track(walk(stays, seed=1)))
    return model


def judged(model, levels, **where):
    return list(methods.scorer_for(model).feed(track(levels, **where)))


def tuples(levels, start=MIDNIGHT + 1, tag="keys"):
    for time, row in enumerate(levels.tolist(), start):
        heard = {room: None if math.isnan(level) else level for room, level in zip(ROOMS, row, strict=True)}
        yield TagTuple(tag=tag, time=time, levels=heard, present=True, room=ROOMS[np.nanargmax(row)])


def write_csv(path, levels, tag="keys"):
    rows = [
        f"{MIDNIGHT + second + 0.25},{tag},{ROOMS[column]},{levels[second, column]:.0f}"
        for second, column in np.argwhere(~np.isnan(levels))
    ]
    path.write_text("\n".join(["time,tag,receiver,rssi", *rows, ""]))
    return path
