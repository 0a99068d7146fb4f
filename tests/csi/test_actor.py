"""csi-collector on a real broker, with ptys and sockets for radios."""

import asyncio
import socket
import time

import numpy as np
import pytest
import serialx

from tests.csi import wire
from tests.csi.radios import Cable, datagrams, line, node, sending
from tests.support.house import running
from tests.support.waiting import until
from wavewarden.csi_collector.actor import CsiCollector
from wavewarden.mqtt import outbox
from wavewarden_schemas.messages.csi import Window

HEALTH, WINDOW = "wavewarden/link/hall/health", "wavewarden/link/hall/window"
NOTICE = "wavewarden/service/csi-collector/notice"


@pytest.fixture
def udp():
    return wire.free_port()


@pytest.fixture
def collector(house, clock):
    return lambda **hall: running(CsiCollector(house.configure(links={"hall": hall}), clock=clock))


@pytest.fixture
def hurry_to(probe, clock):
    """Wait for a message while the collector's timers run fast."""

    async def wait_for(*what, **options):
        async with clock.hurrying():
            return await probe.wait_for(*what, **options)

    return wait_for


def saying(words):
    return lambda health: words in (health["problem"] or "")


def windows(probe, topic=WINDOW):
    return [Window.model_validate_json(seen.payload) for seen in probe.seen[:] if seen.topic == topic]


async def test_a_serial_device_is_waited_for_and_reopened_after_unplugging(
    collector, probe, hurry_to, tmp_path
):
    """Field report 8: without a device there is a problem, and no data."""
    async with collector(source=f"serial:{tmp_path}/tty"):
        await hurry_to(HEALTH, saying("plug the device in"))
        assert not windows(probe)
        for _ in range(2):
            mark = probe.mark()
            with Cable(tmp_path / "tty") as cable:
                async with sending(cable.write, line):
                    await hurry_to(WINDOW, {"transmitter": wire.MAC, "sequence": 3}, since=mark)
                    await hurry_to(HEALTH, {"problem": None, "channel": 11}, since=mark)
                    mark = probe.mark()
            await hurry_to(HEALTH, saying("cannot read serial:"), since=mark)
    assert len({window.stream for window in windows(probe)}) == 2


async def test_serial_bursts_are_timed_by_the_device(collector, probe, tmp_path):
    """Field report 20."""

    def burst(number):
        return b"".join(wire.csi_tool([9] * 128, (number * 10 + n) * 10_000) for n in range(10))

    with Cable(tmp_path / "tty") as cable:
        async with collector(source=f"serial:{tmp_path}/tty"), sending(cable.write, burst, pause=0.02):
            await probe.wait_for(WINDOW, {"sequence": 10})
    window = windows(probe)[-1]
    assert np.median(np.diff(wire.offsets(window))) == pytest.approx(0.01, abs=1e-5)
    assert window.time == pytest.approx(time.time(), abs=30)


async def test_bytes_without_frames_name_the_baud_rate_and_the_format(collector, hurry_to, tmp_path):
    """Field report 15."""
    with Cable(tmp_path / "tty") as cable:
        noise = sending(cable.write, lambda _: b"\xe0\x1c\xfe\0" * 20)
        async with collector(source=f"serial:{tmp_path}/tty", baud=115_200), noise:
            health = await hurry_to(HEALTH, saying("check the baud rate (`baud` is 115200)"))
    assert "format" in health["problem"]


async def test_links_share_a_port_and_a_silent_one_says_so(house, clock, probe, hurry_to, udp):
    """Field report 21."""
    links = {
        name: {"source": f"udp://127.0.0.1:{udp}", "node": n} for n, name in enumerate(["hall", "study"])
    }
    study = datagrams(udp, lambda n: wire.ruview([0, 7] * 64, n, node=1))
    async with running(CsiCollector(house.configure(links=links), clock=clock)), study:
        async with datagrams(udp, lambda n: wire.ruview([0, 9] * 64, n, node=0)):
            await probe.wait_for(WINDOW)
            await hurry_to(HEALTH, lambda health: health["rate"] > 0)
            mark = probe.mark()
        silent = await hurry_to(HEALTH, saying("nothing arrives"), since=mark)
        await probe.wait_for("wavewarden/link/study/window", since=probe.mark())
        status = await hurry_to("wavewarden/service/+/+/status", lambda it: "hall" in str(it["problems"]))
    assert ("link:hall", "no_packets") in [(it["subject"], it["code"]) for it in status["problem_details"]]
    assert silent["problem"] == "{cause}; {fix}".format(**silent["problem_detail"])
    assert silent["rate"] == 0
    for name, value in (("hall", 9), ("study", 7)):
        seen = windows(probe, f"wavewarden/link/{name}/window")
        assert {size for window in seen for size in wire.amplitudes(window).ravel()} == {value}


async def test_only_the_configured_sender_is_heard(collector, probe, hurry_to, udp):
    async with collector(source=f"udp://127.0.0.1:{udp}", sender="127.0.0.2"), datagrams(udp, node):
        await hurry_to(HEALTH, saying("such as 127.0.0.1"))
        assert not windows(probe)
        async with datagrams(udp, node, sender="127.0.0.2"):
            await probe.wait_for(WINDOW)


async def test_a_port_in_use_is_a_problem_until_it_is_free(collector, hurry_to, udp):
    with socket.socket(type=socket.SOCK_DGRAM) as rival:
        rival.bind(("127.0.0.1", udp))
        async with collector(source=f"udp://127.0.0.1:{udp}"):
            await hurry_to(HEALTH, saying("stop the other program"))
            rival.close()
            async with datagrams(udp, lambda n: wire.espectre(wire.buffer(n), n)):
                await hurry_to(WINDOW, {"tones": 51})


async def test_a_new_transmitter_is_a_new_stream_with_a_notice(collector, probe, udp):
    """Field report 2."""
    async with collector(source=f"udp://127.0.0.1:{udp}", format="nexmon"):
        async with datagrams(udp, lambda n: wire.nexmon(wire.buffer(n), n)):
            before = await probe.wait_for(WINDOW, {"transmitter": wire.MAC, "sequence": 8})
        async with datagrams(udp, lambda n: wire.nexmon(wire.buffer(n), n, mac=wire.STRAY)):
            after = await probe.wait_for(WINDOW, {"transmitter": wire.STRAY})
            notice = await probe.wait_for(NOTICE, {"event_type": "transmitter_changed", "subject": "hall"})
    assert before["stream"] != after["stream"]
    assert wire.STRAY in notice["detail"]


async def test_an_intel_logger_may_reconnect_and_a_stranger_may_not_connect(collector, probe, hurry_to):
    port, writers = wire.free_port(socket.SOCK_STREAM), []
    async with collector(source=f"tcp://127.0.0.1:{port}", sender="127.0.0.2", antenna=2):
        await hurry_to(HEALTH)
        for sender, value in (("127.0.0.2", 30), ("127.0.0.1", 40), ("127.0.0.2", 50)):
            reader, writer = await asyncio.open_connection("127.0.0.1", port, local_addr=(sender, 0))
            writers.append(writer)
            if sender == "127.0.0.1":
                assert await reader.read() == b""
            else:
                mark = probe.mark()
                writer.write(wire.intel([10, 20, value]))
                await probe.wait_for(WINDOW, since=mark)
    for writer in writers:
        writer.close()
    assert [set(wire.amplitudes(window).ravel()) for window in windows(probe)] == [{30}, {50}]
    assert len({window.stream for window in windows(probe)}) == 2


async def test_a_file_plays_once_in_real_time(collector, probe, hurry_to, tmp_path):
    """Field report 8."""
    (tmp_path / "walk.csv").write_bytes(wire.table(rows=21))
    start = time.time()
    async with collector(source="file:walk.csv"):
        await hurry_to(HEALTH, saying("has played to its end"))
    played = windows(probe)
    assert len({window.stream for window in played}) == 1
    assert played[-1].time - start >= played[-1].elapsed > 1.7


async def test_reading_goes_on_while_the_broker_is_stalled(mosquitto, collector, probe, udp):
    """Field report 16."""
    async with collector(source=f"udp://127.0.0.1:{udp}") as actor, datagrams(udp, node):
        await probe.wait_for(WINDOW)
        totals = actor.health.totals
        mosquitto.freeze()
        try:
            before = totals["packets"]
            await until(lambda: totals["dropped"] + totals["unsent"], "lost windows to be counted")
            await until(lambda: totals["packets"] > before + 100, "reading to go on")
            assert len(actor.outbox._streamed) <= outbox.MAX_STREAMED
        finally:
            mosquitto.thaw()
        await probe.wait_for(WINDOW, since=probe.mark())


async def test_each_link_has_a_rate_entity(collector, probe, udp):
    async with collector(source=f"udp://127.0.0.1:{udp}", zone="hall"):
        device = await probe.wait_for("homeassistant/device/+/link_hall/config")
    assert device["components"]["rate"]["state_topic"] == HEALTH


async def test_a_serial_port_that_another_program_holds_is_a_problem(collector, hurry_to, tmp_path):
    with Cable(tmp_path / "tty"), serialx.Serial(str(tmp_path / "tty"), baudrate=921_600):
        async with collector(source=f"serial:{tmp_path}/tty"):
            await hurry_to(HEALTH, saying("stop the other program"))


async def test_a_flood_from_a_stranger_leaves_the_link_and_the_heartbeat_alive(house, probe, udp):
    hall = {"source": f"udp://127.0.0.1:{udp}", "sender": "127.0.0.2"}
    house.configure(links={"hall": hall})
    house.start("csi-collector")
    await probe.online("csi-collector")
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:

        def burst(datagram):
            for _ in range(500):
                stranger.sendto(datagram, ("127.0.0.1", udp))

        async with datagrams(udp, node, sender="127.0.0.2"), sending(burst, node, pause=0):
            await probe.wait_for(WINDOW, lambda window: window["sequence"] > 10)
            status = "wavewarden/service/csi-collector/+/status"
            await probe.wait_for(status, lambda said: said["totals"].get("packets_rejected", 0) > 10_000)
