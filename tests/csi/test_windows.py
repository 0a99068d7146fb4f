"""Streams and windows: what may share a window, and when one is cut."""

from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.csi import wire
from tests.csi.wire import MAC, STRAY, merged, session
from wavewarden.csi_collector.device_clock import DeviceClock
from wavewarden.csi_collector.packet import Packet
from wavewarden.csi_collector.packet_router import PacketRouter
from wavewarden.csi_collector.window_shape import HOP_SECONDS, LONGEST_SECONDS
from wavewarden.errors import WavewardenError
from wavewarden_schemas.config.links import Link


def streams(recording):
    return [list(windows) for _, windows in groupby(recording.windows(), lambda window: window.stream)]


def contents(windows):
    return [(window.time, window.offsets, window.amplitudes) for window in windows]


def test_windows_come_each_hop_and_rest_only_on_the_past(saved):
    windows = list(saved(merged(session(6))).windows())
    assert np.diff([window.time for window in windows]) == pytest.approx(HOP_SECONDS, abs=0.011)
    assert [window.sequence for window in windows] == sorted({window.sequence for window in windows})
    early = list(saved(merged(session(3))).windows())
    assert contents(early) == contents(windows[: len(early)])


@pytest.mark.parametrize(
    ("change", "said"),
    [({"channel": 1}, "channel 1,"), ({"mac": STRAY}, STRAY), ({"secondary": 1}, "centred")],
)
def test_a_change_starts_a_stream_that_holds_nothing_older(saved, change, said):
    """Field reports 1 and 2."""
    recording = saved(merged(session(5), session(5, start=5, **change)))
    _, after = streams(recording)
    assert after[0].time < 6.1
    assert min(window.time + wire.offsets(window)[0] for window in after) >= 5 - 1e-5
    assert said in recording.notes[0].partition(" to ")[2]


def test_a_link_roams_to_an_access_point_that_it_overheard_and_back(saved):
    """Field report 2."""
    beacons = session(10, start=0.001, rate=10, mac=STRAY)
    recording = saved(merged(session(10), beacons, session(5, start=10, mac=STRAY), session(5, start=15)))
    assert [windows[0].transmitter for windows in streams(recording)] == [MAC, STRAY, MAC]


@pytest.mark.parametrize("rate", [1, 10, 100])
def test_a_stray_changes_no_window_and_does_not_inherit_a_dead_link(saved, rate):
    alone = contents(saved(merged(session(6))).windows())
    recording = saved(merged(session(6), session(30, start=0.003, rate=rate, mac=STRAY)))
    assert contents(recording.windows()) == alone
    assert recording.rejected == {"other transmitter": 30 * rate}


def test_a_slow_stray_does_not_take_a_link_over_in_a_pause(saved):
    """Field report 20."""
    recording = saved(merged(session(5), session(30, start=5.5, rate=10, mac=STRAY), session(5, start=20)))
    assert [windows[0].transmitter for windows in streams(recording)] == [MAC]


def test_a_slow_transmitter_takes_over_once_the_old_one_is_surely_gone(saved):
    _, after = streams(saved(merged(session(5), session(30, start=5, rate=10, mac=STRAY))))
    assert after[0].time == pytest.approx(25, abs=0.2)


def test_a_transmitter_that_returns_gets_its_link_back_from_a_stand_in(saved):
    recording = saved(merged(session(5), session(20, start=5.003, mac=STRAY), session(10, start=15)))
    first, stand_in, back = streams(recording)
    assert [windows[0].transmitter for windows in (first, stand_in, back)] == [MAC, STRAY, MAC]
    assert back[0].time < 16.1


def test_the_beacons_of_the_old_access_point_do_not_undo_roaming(saved):
    recording = saved(merged(session(5), session(20, start=5, mac=STRAY), session(15, start=8.003, rate=10)))
    assert [windows[0].transmitter for windows in streams(recording)] == [MAC, STRAY]


def test_a_strays_burst_does_not_take_a_link_over(saved):
    burst = session(2, start=20.001, rate=300, mac=STRAY)
    assert len(streams(saved(merged(session(30, rate=20), burst)))) == 1


def test_a_stray_that_is_heard_first_gives_way_quietly(saved):
    recording = saved(merged(session(5, rate=10, mac=STRAY), session(5, start=0.001)))
    *_, main = streams(recording)
    assert (main[0].transmitter, main[0].time < 0.3) == (MAC, True)
    assert "changed" not in str(recording.notes)


def test_a_crowd_of_strays_changes_no_window(saved):
    crowd = [
        session(0.01, start=1.0001 + n / 251, mac=f"02:00:00:00:{n >> 8:02x}:{n & 255:02x}")
        for n in range(600)
    ]
    assert contents(saved(merged(session(4), *crowd)).windows()) == contents(
        saved(merged(session(4))).windows()
    )


def test_alternating_lengths_share_one_stream(saved):
    """Field report 17."""
    sizes = [128, 256, 384, 612] * 75
    recording = saved(
        b"".join(wire.esp_csi(wire.buffer(n, size), n * 10_000) for n, size in enumerate(sizes))
    )
    (windows,) = streams(recording)
    assert np.diff(wire.offsets(windows[-1])) == pytest.approx(0.01, abs=1e-5)


def test_of_alternating_layouts_one_is_kept(saved):
    """Field report 17."""
    sizes = [114, 228, 106] * 100
    recording = saved(b"".join(wire.esp_c5(wire.buffer(n, size), n * 10_000) for n, size in enumerate(sizes)))
    assert len(streams(recording)) == 1
    assert recording.rejected == {"other channel or layout": 100}


def test_a_pause_leaves_a_thin_window_and_nothing_is_made_up(saved):
    """Field report 20."""
    (windows,) = streams(saved(merged(session(3), session(3, start=15))))
    assert all(-wire.offsets(window)[0] <= LONGEST_SECONDS for window in windows)
    after = next(window for window in windows if window.time > 3)
    assert (after.time, len(wire.offsets(after))) == (15, 1)


def test_a_restart_of_the_device_starts_a_stream(saved):
    before, after = streams(saved(merged(session(3, start=3000)) + merged(session(3))))
    assert before[-1].time < after[0].time < 3.1
    assert len(wire.offsets(after[0])) == 1


@pytest.mark.parametrize(
    ("sequence", "pause", "expected"),
    [(lambda n: n % 100, 1.5, 2), (lambda n: n % 100, 0, 1), (lambda n: n, 1.5, 1), (lambda _: 0, 1.5, 1)],
    ids=["restart", "wrap", "pause", "constant"],
)
def test_a_sequence_that_begins_again_after_a_silence_starts_a_stream(sequence, pause, expected):
    windows = []
    router = PacketRouter({"hall": Link(source="udp://127.0.0.1:5005")}, windows.append, lambda *_: None)
    for n in range(200):
        router.take_datagram(
            wire.ruview(wire.buffer(n), sequence(n)), n / 20 + pause * (n >= 100), "127.0.0.1"
        )
    assert len({window.stream for window in windows}) == expected
    assert not router.dropped


def test_copies_and_empty_packets_are_dropped(saved):
    empty = [(0.505, wire.esp_csi([0] * 128, 505_000))]
    recording = saved(merged(session(2), session(2), empty))
    assert contents(recording.windows()) == contents(saved(merged(session(2))).windows())
    assert recording.rejected == {"copy": 200, "empty or garbled": 1}


def test_one_antenna_can_be_chosen(saved):
    recording = saved(b"".join(wire.intel([10, 20, 30], n * 50_000) for n in range(20)))
    assert set(wire.amplitudes(list(recording.windows(antenna=1))[-1]).ravel()) == {20}
    with pytest.raises(WavewardenError, match="antenna missing"):
        list(recording.windows(antenna=3))


def clocked(stamps):
    clock, packets = DeviceClock(), (Packet(0, None, b"", stamp % 2**32) for stamp in stamps)
    return [*clock.timed(packets), *clock.finish()]


@pytest.mark.parametrize(
    ("stamps", "times"),
    [
        ([-10_000, 0, 10_000], [0, 0.01, 0.02]),
        ([-10_000, 2_000_000, 2_010_000], [0, 2.01, 2.02]),
        ([1_000_000, 91_010_000, 1_020_000], [0, 0, 0.02]),
        ([1_000_000, 101_000, 1_020_000], [0, 0, 0.02]),
        ([0, 2_000_000, 4_000_000], [0, 2, 4]),
    ],
    ids=["wrap", "pause across the wrap", "garbled digit", "lost digit", "slow"],
)
def test_the_devices_clock(stamps, times):
    packets = clocked(stamps)
    assert [packet.time for packet in packets] == pytest.approx(times)
    assert not any(packet.after_break for packet in packets)


@pytest.mark.parametrize("step", [0, 10], ids=["constant", "milliseconds"])
def test_a_clock_that_stands_still_gives_way_to_arrival_times(step):
    clock = DeviceClock()
    packets = [
        packet for n in range(200) for packet in clock.timed([Packet(0, None, b"", n * step)], 50 + n / 100)
    ]
    assert packets[-1].time - packets[-101].time == pytest.approx(1, abs=0.01)


@given(st.lists(st.integers(0, 2**32) | st.integers(0, 10**6)))
def test_the_clock_loses_no_packet_and_never_runs_backwards(stamps):
    packets = clocked(stamps)
    assert len(packets) == len(stamps)
    assert all(one.time <= other.time for one, other in pairwise(packets))
