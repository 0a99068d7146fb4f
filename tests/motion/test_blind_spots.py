"""Walks that hide in how the packets come, or in how little of the room they stir. All are simulated."""

import numpy as np
import pytest

from tests.motion.rooms import Packets, detected, simulated


def in_bursts(packets, rate, size, spacing):
    """From 1000 packets a second, `rate` bursts a second."""
    starts = np.arange(0, len(packets.times) - size * spacing, 1000 // rate)
    return packets.keep((starts[:, None] + spacing * np.arange(size)).ravel())


@pytest.fixture(scope="module")
def rooms():
    return {speed: simulated(15, speed, rate=1000) for speed in (0, 0.7)}


@pytest.mark.parametrize(
    ("rate", "size", "spacing"), [(6, 2, 3), (6, 4, 1), (8, 20, 2), (10, 3, 2), (20, 3, 2), (50, 3, 1)]
)
def test_packets_in_bursts_hide_no_walk_and_invent_none(rooms, rate, size, spacing):
    single = in_bursts(rooms[0.7], rate, 1, spacing).flagged()
    assert in_bursts(rooms[0.7], rate, size, spacing).flagged() > max(0.5, single - 0.15)
    assert in_bursts(rooms[0], rate, size, spacing).flagged() < 0.05


def test_many_packets_in_too_few_bursts_give_no_verdict_and_say_why(rooms):
    verdicts = in_bursts(rooms[0.7], 2, 12, 1).verdicts()
    assert {verdict.motion for verdict in verdicts} == {None}
    assert verdicts[-1].problem.code == "too_slow"


@pytest.mark.parametrize("rate", [50, 100])
@pytest.mark.parametrize("hertz", [2, 4, 6])
@pytest.mark.parametrize(("size", "noise"), [(0.015, 0.001), (0.08, 0.02)])
@pytest.mark.parametrize("turns", [0.3, 2])
def test_a_walker_with_a_single_echo_is_seen(rate, hertz, size, noise, turns):
    """`hertz` is how fast the echo's path changes, and `turns` how long it is, in turns across the band."""
    times, chance = np.arange(0, 10, 1 / rate), np.random.default_rng(0)
    phases = hertz * (times + 0.03 * np.sin(6 * times))[:, None] + turns * np.arange(52) / 52
    still = 1 + chance.normal(0, noise, phases.shape)
    assert Packets(times, np.abs(still + size * np.exp(2j * np.pi * phases))[:, None]).flagged() > 0.8
    assert Packets(times, still[:, None]).flagged() < 0.05


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [("walk-bursts", 0.6, 1), ("walk-single", 0.6, 1), ("one-echo-walk", 0.75, 1), ("one-echo-still", 0, 0)],
)
def test_the_small_faulty_inputs(data, name, least, most):
    motions = [row["motion"] for row in detected(data / f"faults/{name}.csv") if row["motion"] is not None]
    assert least <= np.mean(motions) <= most
