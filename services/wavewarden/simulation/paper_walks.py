"""Simulated stand-ins for the tracks that the trajectory paper's volunteers drew with a mouse."""

from collections.abc import Sequence

import numpy as np

from wavewarden_schemas.config.walks import Point

_TRACK_POINTS = 10  # as in the paper
TRAINING_VOLUNTEERS = 4  # as in the paper

# A sketch of a house, eight metres by seven.
_DOOR, _WINDOW = (0.0, 3.7), (7.9, 6.2)
_SOFA, _STOVE, _COT, _TOYS, _DESK = (1.2, 1.0), (7.0, 0.8), (0.7, 6.4), (2.3, 5.2), (6.8, 6.0)
_HALL, _BATH, _RUG = (4.0, 3.7), (4.0, 5.7), (3.8, 2.0)
_STOPS = {
    "mother": [_DOOR, _HALL, _STOVE, _STOVE, _HALL, _COT],
    "grandfather": [_DOOR, (2.5, 3.7), _SOFA, _SOFA, _SOFA],
    "child": [_DOOR, _TOYS, _RUG, _BATH, _TOYS, _TOYS],
    "maid": [_DOOR, _HALL, _BATH, _BATH, _RUG, _STOVE],
    "burglar": [_WINDOW, _DESK, _HALL, _COT, _HALL, _WINDOW],
}
_SITUATIONS = {
    "sitter near baby": ([_RUG, _HALL, _TOYS, _TOYS], [_RUG, _HALL, _TOYS, _TOYS]),
    "TV, baby playing": ([_SOFA, _SOFA], [_RUG, _HALL, _TOYS, _COT, _TOYS]),
    "TV, baby asleep": ([_COT, _HALL, _SOFA, _SOFA, _SOFA], [_COT, _COT]),
    "preparing a meal": ([_RUG, _STOVE, _STOVE, _STOVE], [_RUG, _RUG]),
}
_HABIT_METRES, _HAND_METRES = 0.4, 0.2  # invented: how far volunteers differ, and how far a hand strays


class Volunteers:
    """Simulated volunteers. Each has their own idea of places and times, and an unsteady hand."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)

    def walks(self, volunteers: int) -> list[tuple[str, list[Point]]]:
        return [(person, self._draw(stops)) for _ in range(volunteers) for person, stops in _STOPS.items()]

    def scenes(self, volunteers: int) -> list[tuple[str, list[Point], list[Point]]]:
        return [
            (situation, self._draw(sitter), self._draw(baby))
            for _ in range(volunteers)
            for situation, (sitter, baby) in _SITUATIONS.items()
        ]

    def _draw(self, stops: Sequence[Point]) -> list[Point]:
        corners = np.array(stops) + self._random.normal(0, _HABIT_METRES, (len(stops), 2))
        reached = np.cumsum([0, *self._random.uniform(0.5, 1.5, len(stops) - 1)])
        minutes = np.linspace(0, reached[-1], _TRACK_POINTS)
        track = np.column_stack([np.interp(minutes, reached, part) for part in corners.T])
        track += self._random.normal(0, _HAND_METRES, track.shape)
        return [(x, y) for x, y in track.clip(0.01).tolist()]
