"""`wavewarden motion record`."""

import asyncio
import itertools
import signal
import socket

import numpy as np
import pytest

from tests.csi import wire
from tests.csi.radios import datagrams
from tests.support.house import COMMAND, running
from tests.support.waiting import until
from wavewarden.csi_collector.actor import CsiCollector
from wavewarden.csi_collector.csi_file import CsiFile
from wavewarden.csi_collector.recorder import AmplitudeCsvWriter
from wavewarden.csi_collector.window_shape import HOP_SECONDS
from wavewarden.errors import WavewardenError


@pytest.fixture
def udp():
    return wire.free_port()


def counting(number):
    return wire.nexmon([number + 1, 0] * 64, number)


async def record(house, *arguments):
    return await asyncio.to_thread(house.command, "motion", "record", *arguments, cwd=house.folder)


def assert_whole(path):
    packets = list(CsiFile(path).packets())
    assert set(np.diff([packet.amplitudes[0, 0] for packet in packets])) == {1}
    return packets[-1].time


async def test_it_records_while_the_collector_holds_the_port(house, probe, udp):
    config = house.configure(links={"hall": {"source": f"udp://127.0.0.1:{udp}"}})
    async with running(CsiCollector(config)), datagrams(udp, counting):
        await probe.online("csi-collector")
        done = await record(house, "hall", "--seconds", 2)
    assert done.returncode == 0, done.stderr
    (path,) = house.folder.glob("hall-*.csv")
    assert assert_whole(path) >= 2
    assert path.name in done.stdout


async def test_it_needs_no_broker_and_ctrl_c_keeps_what_it_has(house, udp):
    nowhere = {"port": wire.free_port(socket.SOCK_STREAM)}
    house.configure(links={"hall": {"source": f"udp://127.0.0.1:{udp}"}}, mqtt=nowhere)
    path = house.folder / "empty.csv"
    async with datagrams(udp, counting):
        words = ["motion", "record", "hall", "-o", path, "--config", house.file]
        process = await asyncio.create_subprocess_exec(*COMMAND, *words)
        await until(lambda: path.exists() and path.read_text().count("\n") > 20, "some rows")
        process.send_signal(signal.SIGINT)
        assert await process.wait() == 0
    assert assert_whole(path) > 0


async def test_it_never_overwrites_and_leaves_no_empty_file(house):
    house.configure(links={"hall": {"source": f"serial:{house.folder}/tty"}})
    (house.folder / "old.csv").write_text("precious")
    for arguments, status, said in (
        (["hall", "-o", "old.csv"], 2, "old.csv exists"),
        (["attic"], 2, "no link is named attic"),
        (["hall"], 1, "plug the device in"),
    ):
        done = await record(house, *arguments)
        assert (done.returncode, said in done.stderr) == (status, True), done.stderr
    assert [path.read_text() for path in house.folder.glob("*.csv")] == ["precious"]


def test_several_antennas_survive_the_round_trip(saved, tmp_path):
    original = saved(b"".join(wire.intel([n, 2, 3], n * 50_000) for n in range(100)))
    with (tmp_path / "copy.csv").open("w") as file:
        writer = AmplitudeCsvWriter(file)
        for window in original.windows():
            writer.add(window)
    copy = list(CsiFile(tmp_path / "copy.csv").packets())
    assert len(copy) >= 100 - HOP_SECONDS / 0.05  # the rest came after the last window
    for ours, theirs in zip(copy, original.packets(), strict=False):
        assert ours.time == pytest.approx(theirs.time)
        assert ours.amplitudes.tolist() == theirs.amplitudes.tolist()


def test_a_change_of_stream_ends_a_recording_unless_it_has_only_begun(saved, tmp_path):
    lines = (
        wire.session(0.01, mac=wire.STRAY),
        wire.session(4, start=0.01),
        wire.session(2, start=4.01, channel=1),
    )
    windows = list(saved(wire.merged(*lines)).windows())
    with (tmp_path / "copy.csv").open("w") as file:
        writer = AmplitudeCsvWriter(file)
        for window in itertools.takewhile(lambda window: window.channel != 1, windows):
            writer.add(window)
        with pytest.raises(WavewardenError, match="changed"):
            writer.add(windows[-1])
    assert 350 < writer.packets == len(list(CsiFile(tmp_path / "copy.csv").packets()))


def test_a_jump_of_the_devices_clock_does_not_pass_for_recorded_time(saved, tmp_path):
    windows = saved(wire.merged(wire.session(1), wire.session(3, start=500))).windows()
    with (tmp_path / "copy.csv").open("w") as file:
        writer = AmplitudeCsvWriter(file)
        for window in windows:
            writer.add(window)
    assert 2.5 < writer.seconds < 3
