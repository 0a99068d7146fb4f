"""A link's health, on a made-up clock."""

import itertools

import numpy as np
import pytest

from tests.csi import wire
from wavewarden.csi_collector.link_health import LinkHealthMonitor
from wavewarden.csi_collector.packet_router import PacketRouter
from wavewarden.timing import Throttle
from wavewarden_schemas.config.links import Link

VALUES = wire.buffer()


def published(rates, make=lambda n: wire.ruview(VALUES, n), **settings):
    """The health messages, by second, of a link that gets so many datagrams in each second."""
    router = PacketRouter(
        {"hall": Link(source="udp://127.0.0.1:5005", **settings)}, lambda _: None, lambda *_: None
    )
    monitor, throttle, numbers, said = LinkHealthMonitor("hall", router, 0), Throttle(), itertools.count(), {}
    for second, rate in enumerate(rates, start=1):
        for step in range(rate):
            router.take_datagram(make(next(numbers)), second - 1 + step / rate, "127.0.0.1")
        health = monitor.check(second)
        if throttle.due("hall", second, monitor.fingerprint(health)):
            said[second] = health
    return said


def test_a_quiet_hour_with_a_wavering_rate_and_pauses_writes_at_most_60_states():
    """Field reports 20 and 32."""
    rates = np.random.default_rng(0).integers(2, 12, 3600)
    rates[np.arange(3600) % 100 > 93] = 0
    said = published(rates.tolist())
    assert 40 < len(said) <= 60
    assert not any(health.problem for health in said.values())


def test_silence_and_recovery_are_told_at_once():
    """Field report 21."""
    said = published([100] * 10 + [0] * 20 + [50] * 10)
    assert (said[18].rate, "nothing arrives" in said[18].problem) == (0, True)
    assert said[31].problem is None
    assert said[max(said)].rate == pytest.approx(50)


@pytest.mark.parametrize(
    ("make", "settings", "fix"),
    [
        (lambda n: wire.ruview(VALUES, n)[:-2], {}, "all that arrives is dropped (wrong length)"),
        (lambda n: wire.ruview([0] * 128, n), {}, "all that arrives is dropped (empty or garbled)"),
        (lambda n: wire.ruview(VALUES, n), {"format": "nexmon"}, "check `format`"),
        (lambda n: wire.ruview(VALUES, n), {"node": 2}, "`node`"),
        (lambda n: wire.nexmon(VALUES, n), {"transmitter": wire.STRAY}, "`transmitter`"),
        (
            lambda _: b"\x00\x81\x11\xc5" + bytes(40),
            {"format": "ruview"},
            "online there, but measures nothing",
        ),
        (lambda n: wire.nexmon(VALUES, n), {"antenna": 1}, "`antenna`"),
    ],
)
def test_dropping_every_packet_is_a_problem_that_names_its_fix(make, settings, fix):
    """Field report 17."""
    *_, last = published([20] * 10, make, **settings).values()
    assert fix in last.problem


@pytest.mark.parametrize("magic", [0xC5110002, 0xC5118100, 0xC511A110])
def test_what_a_ruview_node_sends_beside_csi_is_no_fault(magic):
    other = magic.to_bytes(4, "little") + bytes(28)
    *_, last = published([20] * 10, lambda n: wire.ruview(VALUES, n) if n % 4 else other).values()
    assert (last.rejected, last.problem) == ({}, None)


def test_a_silent_nexmon_link_names_the_missing_address():
    *_, last = published([0] * 10, format="nexmon").values()
    assert "ip addr add" in last.problem
