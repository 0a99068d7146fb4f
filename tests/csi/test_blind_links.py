"""What would make a link say "quiet" during a walk, or "motion" in a still room."""

import json

import numpy as np
import pytest

from tests.csi import wire
from tests.support.house import wavewarden
from wavewarden.csi_collector.csi_file import CsiFile
from wavewarden.csi_collector.link_health import LinkHealthMonitor
from wavewarden.csi_collector.packet_router import PacketRouter
from wavewarden.simulation.person import Person
from wavewarden.simulation.plan import LINKS
from wavewarden.simulation.radio import WifiLink
from wavewarden_schemas.config.links import Link

SECONDS = 6


def sender(seed, rate=100, heard=1.0, strength=1.0, walking=False, seconds=SECONDS):
    """Simulated packets with their times. No two senders' clocks run quite alike."""
    chance = np.random.default_rng(seed)
    times = (np.arange(seconds * rate) + chance.random()) / rate * (1 + 0.003 * seed)
    walker = Person(1.0, (1, 1))
    walker.walk(0, (4, 1), (4, 2.5), (1, 2.5), (4, 1), (1, 1))
    buffers = WifiLink(LINKS["living_room"], seed).buffers(len(times), [walker.track(times)] * walking)
    return [
        (time, (np.frombuffer(buffer, np.int8) * strength).round().astype(int).tolist())
        for time, buffer in zip(times, buffers, strict=True)
        if chance.random() < heard
    ]


def lines(*senders):
    return wire.merged(
        *([(at, wire.esp_csi(values, round(at * 1e6))) for at, values in it] for it in senders)
    )


def verdicts(path):
    done = wavewarden("motion", "detect", "--json", path)
    return [json.loads(line)["motion"] for line in done.stdout.splitlines()], done.stderr


@pytest.mark.parametrize(
    ("rate", "others"),
    [
        (100, [{}]),
        (100, [{"heard": 0.5, "strength": 0.3}]),
        (100, [{"heard": 0.5}]),
        (100, [{"rate": 20}]),
        (100, [{}, {"heard": 0.7}]),
        (20, [{"rate": 20}]),
        (20, [{"rate": 20, "heard": 0.5}]),
        (20, [{}]),
    ],
)
def test_a_walk_beside_other_senders_is_never_quiet(saved, rate, others):
    mixed = lines(sender(0, rate, walking=True), *(sender(seed, **it) for seed, it in enumerate(others, 1)))
    said, notes = verdicts(saved(mixed).path)
    assert False not in said[10:]
    assert True in said or "several senders" in notes


def test_one_sender_that_switches_antennas_keeps_its_verdicts(saved):
    chance = np.random.default_rng(0)
    pairs = zip(sender(0, seconds=30), sender(1, seconds=30), strict=True)
    flipping = [(one[0], (one, other)[chance.integers(2)][1]) for one, other in pairs]
    assert not any(window.unfit for window in saved(lines(flipping)).windows())


def test_a_live_link_tells_of_a_second_sender_and_recovers():
    windows, codes = [], []
    router = PacketRouter({"hall": Link(source="udp://127.0.0.1:5005")}, windows.append)
    monitor = LinkHealthMonitor("hall", router, 0)
    second = [(time + 5, values) for time, values in sender(1, heard=0.5)]
    for number, (time, values) in enumerate(sorted(sender(0, seconds=45) + second)):
        router.take_datagram(wire.ruview(values, number), time, "127.0.0.1")
        if time > len(codes):
            codes.append((problem := monitor.check(time).problem_detail) and problem.code)
    assert (codes[4], codes[9], codes[-1]) == (None, "several_senders", None)
    assert all(window.unfit for window in windows if 8 < window.time < 11)


@pytest.mark.parametrize("name", ["walk", "quiet"])
def test_two_real_senders_under_one_address_get_no_verdict_and_a_cause(data, name):
    said, notes = verdicts(data / f"faults/two-senders-{name}.log")
    assert set(said) == {None}
    assert "several senders" in notes


def test_no_real_recording_of_one_sender_loses_a_verdict(data):
    files = [path for path in (data / "csi").glob("*/**/*") if path.is_file()]
    assert len(files) > 200
    assert not [path.name for path in files if any(window.unfit for window in CsiFile(path).windows())]


@pytest.mark.parametrize("size", [5, 40, 300, 1400])
@pytest.mark.parametrize("extended", [False, True])
@pytest.mark.parametrize(
    "carry",
    [
        wire.esp_c5,
        lambda values: wire.esp_c5([value & 255 for value in values]),
        lambda values: wire.radar(values, encoded=True),
        lambda values: wire.pcap([wire.ruview(values)]),
        lambda values: wire.pcap([wire.espectre(values, chip=5)]),
    ],
)
def test_twelve_bit_values_are_read_in_every_format(saved, carry, extended, size):
    parts = np.random.default_rng(size).integers(-size, size + 1, 52)
    [packet] = saved(carry(wire.twelve_bit(parts, extended))).packets()
    assert packet.amplitudes[0] == pytest.approx(np.hypot(parts[2::2], parts[3::2]))


@pytest.mark.parametrize("size", [5, 15, 127])
def test_eight_bit_values_of_the_same_length_stay_so(saved, size):
    parts = np.random.default_rng(size).integers(-size, size + 1, 106)
    [packet] = saved(wire.esp_c5(parts.tolist())).packets()
    assert packet.amplitudes.shape == (1, 50)


def test_a_still_room_is_quiet_in_twelve_bits(data):
    packed, _ = verdicts(data / "faults/c5-quiet-packed.log")
    assert set(packed[5:]) == {False}
