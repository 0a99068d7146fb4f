"""The signed format against forgers, recorders and restarts, on a made-up clock."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.csi import wire
from wavewarden.csi_collector.link_health import LinkHealthMonitor
from wavewarden.csi_collector.packet_router import PacketRouter
from wavewarden.simulation.radio import SensorFirmware
from wavewarden_schemas.config.links import Link

SOURCE, ADDRESS, STEP = "udp://0.0.0.0:5005", "192.168.1.60", 0.04
BUFFERS = [np.int8(wire.buffer(seed)).tobytes() for seed in range(97)]


class Network:
    """A sensor, a collector, and somebody between them who keeps all that the sensor sends."""

    def __init__(self, **link):
        self.now, self.recorded, self.link = 0.0, [], link
        self.restart_collector()
        self.restart_sensor()

    def restart_collector(self):
        self.windows = []
        link = Link(source=SOURCE, key=wire.KEY.hex(), **self.link)
        self.router = PacketRouter({"hall": link}, self.windows.append)
        self.session, self.monitor = (
            self.router.sessions["hall"],
            LinkHealthMonitor("hall", self.router, self.now),
        )

    def restart_sensor(self):
        self.sensor = SensorFirmware(wire.KEY.hex(), self.now)

    def report(self, sensor=None, packets=4):
        times = self.now + np.arange(packets) / 100
        batch = [(time, BUFFERS[round(time * 100) % len(BUFFERS)]) for time in times]
        self.recorded.append((sensor or self.sensor).report(batch, self.now))
        return self.recorded[-1]

    def deliver(self, datagram, sensor=None):
        if answer := self.router.take_signed(datagram, self.now, ADDRESS):
            (sensor or self.sensor).hear(answer, self.now)
        return answer

    def run(self, seconds, each=None):
        for step in range(1, round(seconds / STEP) + 1):
            self.now += STEP
            each() if each else self.deliver(self.report())
            if step % 25 == 0:
                self.health = self.monitor.check(self.now, 1000 + self.now)

    def play(self, datagrams):
        """How many packets a recording gets accepted."""
        before, waiting = self.session.packets, iter(list(datagrams))
        self.run(len(datagrams) * STEP, lambda: self.deliver(next(waiting)))
        return self.session.packets - before

    def problem_after(self, each=lambda: None):
        self.run(16, each)
        return self.health.problem_detail


@pytest.fixture
def network():
    network = Network()
    network.run(12)
    return network


def test_a_working_sensor_loses_nothing_and_is_timed_by_its_radio(network):
    health = network.health
    assert (health.rate, health.rejected, health.problem) == (pytest.approx(100, abs=1), {}, None)
    assert (health.transmitter, health.channel, health.sensor.chip) == ("02:00:00:00:00:01", 6, "esp32s3")
    assert np.diff(wire.offsets(network.windows[-1])) == pytest.approx(0.01, abs=1e-5)
    assert len({window.stream for window in network.windows}) == 1


@pytest.mark.parametrize("restarted", ["", "sensor", "collector", "sensor collector"])
@pytest.mark.parametrize("alive", [True, False])
def test_a_recording_is_refused_whichever_side_has_restarted(network, restarted, alive):
    recording = network.recorded[:]
    for side in restarted.split():
        getattr(network, f"restart_{side}")()
    if alive:
        network.run(1)
    assert network.play(recording[::-1] + recording) == 0
    assert network.health.problem_detail.code in ("replayed", "old_ticket", "delayed")
    network.run(2)
    assert network.health.problem is None


def test_a_restarted_collector_misses_one_datagram(network):
    network.restart_collector()
    network.run(1)
    assert network.health.rejected == {"old ticket": 1}


def test_a_restarted_sensor_begins_a_new_stream(network):
    network.restart_sensor()
    network.run(2)
    assert len({window.stream for window in network.windows}) == 2
    assert (network.health.sensor.restarts, network.health.rejected) == (1, {})


def test_datagrams_that_were_held_back_are_refused(network):
    """Nobody has seen their counters, so only their age gives them away."""
    network.run(3, network.report)
    held = network.recorded[-75:]
    assert network.play(held) == 0
    assert network.session.rejected == {"delayed": 75}


def test_a_standing_delay_is_refused_although_tickets_pass(network):
    network.run(3, network.report)
    before = network.session.packets
    problem = network.problem_after(lambda: (network.report(), network.deliver(network.recorded[-75])))
    assert (network.session.packets, problem.code) == (before, "delayed")


def test_a_flood_of_recordings_does_not_keep_the_sensor_out(network):
    old = iter(network.recorded[:])
    network.restart_collector()
    network.run(10, lambda: (network.deliver(next(old)), network.deliver(network.report())))
    assert (network.health.problem, network.health.rate) == (None, pytest.approx(100, abs=1))


def test_no_changed_bit_passes_or_is_answered(network):
    genuine, before = network.report(packets=1), network.session.reports
    for bit in range(8 * len(genuine)):
        forged = bytearray(genuine)
        forged[bit // 8] ^= 1 << bit % 8
        assert network.deliver(bytes(forged)) is None
    assert network.session.reports == before
    assert network.router.dropped == 8 * len(genuine)


def test_an_unsigned_datagram_never_reaches_a_link_with_a_key():
    links = {"hall": Link(source=SOURCE, key=wire.KEY.hex()), "study": Link(source=SOURCE, sender=ADDRESS)}
    windows = []
    router = PacketRouter(links, windows.append)
    assert not router.admits("192.168.1.61")
    router.take_datagram(wire.ruview(wire.buffer()), 0, ADDRESS)
    assert [window.link for window in windows] == ["study"]


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["send", "hold", "wait", "sensor", "collector"]) | st.integers(0, 99), max_size=60
    )
)
def test_whatever_happens_a_datagram_counts_at_most_once_and_only_while_fresh(moves):
    network, made, accepted = Network(), {}, set()
    for move in ["send", *moves]:
        network.now += 1.1 if move == "wait" else 0.01
        if move in ("sensor", "collector"):
            getattr(network, f"restart_{move}")()
        if move in ("send", "hold"):
            made[network.report()] = network.now
        if move == "send" or isinstance(move, int):
            datagram = network.recorded[-1 if move == "send" else move % len(network.recorded)]
            before = network.session.reports
            network.deliver(datagram)
            if network.session.reports > before:
                assert datagram not in accepted
                assert network.now - made[datagram] <= 2
                accepted.add(datagram)


def test_two_boards_with_one_key_get_no_verdict(network):
    twin = SensorFirmware(wire.KEY.hex(), network.now)

    def both():
        network.deliver(network.report())
        network.now += 0.001
        network.deliver(network.report(twin), twin)

    network.run(1, both)
    network.windows.clear()
    assert network.problem_after(both).code == "shared_key"
    assert not network.windows
    network.run(12)
    assert network.health.problem is None


def test_roaming_is_followed_unless_the_transmitter_is_named(network):
    pinned = Network(transmitter="02:00:00:00:00:01")
    for each in (network, pinned):
        each.sensor.transmitter = bytes.fromhex("020000000002")
        each.run(10)
    assert (network.health.transmitter, network.health.problem) == ("02:00:00:00:00:02", None)
    assert pinned.health.problem_detail.code == "other_transmitter"


@pytest.mark.parametrize(
    ("status", "words"),
    [
        ({}, "good signal (-52 dBm); check that it and the access point have power"),
        ({"signal": -85}, "weak signal (-85 dBm); move it closer"),
        ({"reset_reason": 9}, "voltage had dropped; give it a better power supply"),
        ({"reset_reason": 6}, "after a crash"),
    ],
)
def test_a_silence_is_explained_by_what_was_last_known(network, status, words):
    network.sensor.status |= status
    network.run(1)
    assert words in network.problem_after().text
    assert (network.health.sensor.address, network.health.sensor.heard) == (ADDRESS, 1013)


@pytest.mark.parametrize(("error", "code"), [(0, "no_frames"), (0x3001, "radio_error")])
def test_a_sensor_that_is_online_and_measures_nothing_says_so(network, error, code):
    network.sensor.status["radio_error"] = error
    assert network.problem_after(lambda: network.deliver(network.report(packets=0))).code == code


@pytest.mark.parametrize(
    ("datagram", "code"),
    [
        (None, "sensor_never_heard"),
        (SensorFirmware("ab" * 16).report([], 0), "other_key"),
        (wire.report(), "greeting"),
        (wire.report(version=2), "other_version"),
        (wire.report()[:-1] + b"?", "forged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_sensor_that_never_got_through_is_explained(datagram, code):
    network = Network()
    assert network.problem_after(lambda: datagram and network.deliver(datagram)).code == code


@pytest.mark.parametrize(
    ("chip", "bins", "secondary", "first", "last"),
    [(9, 128, 0, 38, 26), (0, 128, 2, 6, 58), (13, 64, 0, 6, 58), (13, 128, 0, 6, 58), (23, 57, 0, 2, 56)],
)
def test_tones_are_ordered_by_chip_and_channel_and_time_runs_across_the_wrap(
    chip, bins, secondary, first, last
):
    network = Network()
    ticket = network.deliver(wire.report())[28:44]
    records = [wire.record(wire.ramp(bins), 2**32 + 300_000 * n, secondary=secondary) for n in (-1, 0, 1)]
    network.deliver(wire.report(records, 1, ticket, chip=chip))
    window = network.windows[-1]
    assert wire.amplitudes(window)[0, 0, [0, -1]].tolist() == [first, last]
    assert window.elapsed == pytest.approx(0.6)


def test_beacons_and_other_kinds_of_frame_stay_out_of_the_windows():
    network = Network()
    ticket = network.deliver(wire.report())[28:44]
    for number in range(1, 200):
        stray = {3: {"flags": 0x08}, 5: {"flags": 0x04}, 7: {"kind": 0}, 9: {"flags": 0x02}}.get(
            number % 10, {}
        )
        record = wire.record([0, 50 if stray else 9] * 64, number * 10_000, **stray)
        network.deliver(wire.report([record], number, ticket))
    assert set(wire.amplitudes(network.windows[-1]).ravel()) == {9}


def send_records(network, records):
    ticket = network.deliver(wire.report())[28:44]
    for number, record in enumerate(records, 1):
        network.deliver(wire.report([record], number, ticket))


@pytest.mark.parametrize("length", [234, 468, 490, 512])
def test_a_long_buffer_of_an_older_chip_is_not_taken_for_another_chips_field(length):
    network = Network()
    send_records(network, [wire.record(wire.ramp(64) + [0] * (length - 128))])
    assert wire.amplitudes(network.windows[-1])[0, 0, [0, -1]].tolist() == [38, 26]


def test_a_useless_record_does_not_cost_the_others_of_its_report():
    network, good = Network(), [wire.record(wire.buffer(n), 10_000 * n) for n in range(2)]
    send_records(network, [good[0] + wire.record([1, 2, 3, 4]) + good[1]])
    assert (network.session.packets, network.session.rejected) == (2, {"wrong length": 1})


@pytest.mark.parametrize(("old_in_20", "layout"), [(1, "802.11g"), (3, "802.11g"), (8, "802.11n")])
def test_a_link_soon_follows_the_kind_of_frame_that_has_come_to_prevail(old_in_20, layout):
    network, kinds = Network(), [1] * 1000 + [int(n % 20 < old_in_20) for n in range(300)]
    send_records(network, [wire.record(wire.buffer(n), 10_000 * n, kind=it) for n, it in enumerate(kinds)])
    assert network.router.windowers["hall"].origin.layout.name.startswith(layout)
