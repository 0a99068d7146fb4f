"""The component's C++ as a Linux process, with a stand-in radio that plays a real recording."""

import os
import socket
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from tests.csi import wire
from tests.support.full_house import CODE
from wavewarden.csi_collector.csi_file import CsiFile

RECORDING = "csi/espectre/test_s3_64sc_20260518_180502.npz"
QUIET, WALKING = (2, 31), (34, 59)  # seconds, as its authors labelled them
DEVICE = """
esphome:
  name: sensor
  includes: [{radio}]
host:
logger:
network:
external_components:
  - source: components
wavewarden:
  host: 127.0.0.1
  port: {port}
  key: "{key}"
"""


@pytest.fixture(scope="module")
def udp():
    return wire.free_port()


@pytest.fixture(scope="module")
def board(esphome, data, udp, tmp_path_factory):
    """Starts the firmware, which plays these seconds of the recording."""
    radio, folder = Path(__file__).with_name("recorded_radio.cpp"), tmp_path_factory.mktemp("board")
    done = esphome(DEVICE.format(radio=radio, port=udp, key=wire.KEY.hex()), "compile")
    assert done.returncode == 0, done.stdout[-4000:]
    packets = list(CsiFile(data / RECORDING).packets())

    @contextmanager
    def powered(start, end):
        chosen = (it for it in packets if start <= it.time < end)
        records = (wire.record(np.frombuffer(it.raw, np.int8), round(it.time * 1e6)) for it in chosen)
        (folder / "records").write_bytes(b"".join(records))
        settings = os.environ | {"RECORDING": str(folder / "records"), "ESPHOME_PREFDIR": str(folder)}
        with subprocess.Popen([esphome.builds / "sensor/.pioenvs/sensor/program"], env=settings) as process:
            try:
                yield
            finally:
                process.kill()

    return powered


async def test_a_real_walk_sets_off_the_alarm_across_restarts_of_both_sides(board, udp, house, probe):
    house.configure(
        links={"hall": {"source": f"udp://127.0.0.1:{udp}", "key": wire.KEY.hex()}},
        alarm={"modes": {"away": {"exit_delay": 0, "entry_delay": 0}}},
    )
    house.add_user()
    house.start("feature-service", "svm-detector", "alarm-router")
    for service in ("feature-service", "svm-detector", "alarm-router"):
        await probe.online(service)
    with board(*QUIET):
        for last in (False, True):
            mark, collector = probe.mark(), house.start("csi-collector")
            await probe.wait_for("wavewarden/link/hall/window", {"sequence": 10}, since=mark)
            if not last:
                collector.terminate()
                collector.wait()
        await probe.wait_for("wavewarden/link/hall/score", {"motion": False}, since=probe.mark())
        await probe.publish("wavewarden/alarm/command", {"action": "ARM_AWAY", "code": CODE})
        await probe.wait_for("wavewarden/alarm/state", "armed_away")
    assert True not in [score["motion"] for score in probe.values("wavewarden/link/hall/score")]
    with board(*WALKING):
        await probe.wait_for("wavewarden/alarm/state", "triggered")
    health = await probe.wait_for(
        "wavewarden/link/hall/health", lambda it: (it["sensor"] or {}).get("restarts")
    )
    assert health["sensor"]["chip"] == "esp32s3"
    assert not {"forged", "replayed", "wrong length"} & set(health["rejected"])


def test_it_takes_only_a_signed_new_ticket_for_this_boot_and_then_sends_batches(board, udp):
    with socket.socket(type=socket.SOCK_DGRAM) as collector:
        collector.bind(("127.0.0.1", udp))
        collector.settimeout(30)
        with board(*QUIET):
            greeting, sensor = collector.recvfrom(2000)
            assert (len(greeting), greeting[28:44]) == (80, bytes(16))

            def answer(ticket, boot=greeting[12:20], counter=1, kind=2, key=wire.KEY):
                body = b"WW\1%c%b%b%b%b" % (
                    kind,
                    greeting[4:12],
                    boot,
                    struct.pack("<Q", counter),
                    ticket * 16,
                )
                collector.sendto(wire.with_signature(body, key), sensor)

            answer(b"g")
            answer(b"r")  # no newer than the last
            answer(b"f", counter=2, key=bytes(16))
            answer(b"b", counter=2, boot=b"old boot")
            answer(b"k", counter=2, kind=1)
            reports = [collector.recv(2000) for _ in range(60)][-30:]
    assert {report[28:44] for report in reports} == {b"g" * 16}
    assert all(report == wire.with_signature(report[:-16]) and len(report) <= 1400 for report in reports)
    assert np.median([(len(report) - 80) / 146 for report in reports]) >= 3
