"""The faults. Each is done to an armed house, checks that an outage is shown, and then ends it."""

import asyncio
import json
import signal
import socket
import time
from contextlib import asynccontextmanager

from paho.mqtt.client import topic_matches_sub

from tests.support.fault_rig import CODE, DOOR, LINKS, PROCESSES, REPLICAS, ROUTER, SINGLES, TAG
from tests.support.radio import stamped
from tests.support.waiting import until
from wavewarden.simulation.broker import LOOPBACK
from wavewarden_schemas.messages.service import SILENCE_SECONDS
from wavewarden_schemas.topics.base import MAX_PAYLOAD_BYTES

STRANGER = "127.0.0.2"
FLOOD_SECONDS = 4
JUNK = [b"", b"\xff\xfe\x00", b"null", b"[]", b"{}", b'{"version": NaN}', b"[" * 5000, b'{"active": tr']


@asynccontextmanager
async def _killed(rig, name):
    rig.kill(name)
    try:
        yield
    finally:
        rig.launch(name)


@asynccontextmanager
async def _frozen(rig, name):
    rig.processes[name].send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        rig.processes[name].send_signal(signal.SIGCONT)
        await _restart_if_ended(rig, name)


async def _restart_if_ended(rig, name):
    """As the restart policy does for a process that ends itself after a long stall."""
    thawed, process = time.time(), rig.processes[name]
    await until(lambda: process.poll() is not None or rig.heartbeat(name).stat().st_mtime > thawed + 1)
    if process.poll() is not None:
        rig.launch(name)


@asynccontextmanager
async def _cut(rig, name):
    rig.cables[name].cut()
    try:
        yield
    finally:
        rig.cables[name].restore()


@asynccontextmanager
async def _muted(rig, name):
    rig.cables[name].mute()
    try:
        yield
    finally:
        rig.cables[name].restore()


OUTAGES = {"kill": _killed, "freeze": _frozen, "cut": _cut, "mute": _muted}


async def _shown(rig, service, since):
    """The router names a lost service. Its own loss is told by its will, which Home Assistant acts on."""

    def will():
        return any(it["service"] == service and it["state"] == "offline" for it in rig.watch.statuses(since))

    await until(
        will if service == ROUTER else lambda: f"service:{service}" in rig.troubles, f"{service} missed"
    )


async def lose_service(rig, chance, how, name):
    since = time.monotonic()
    async with OUTAGES[how](rig, name):
        await _shown(rig, name, since)
        await asyncio.sleep(chance.uniform(0, 2))


async def lose_replica(rig, chance, how, name):
    """The other two go on, and no link is ever without a verdict."""
    since, mark = time.monotonic(), rig.watch.mark()
    async with OUTAGES[how](rig, name):
        await until(lambda: any(it["state"] == "offline" for it in rig.watch.statuses(since)), "its will")
        await rig.recovered(PROCESSES[:-1])
    verdicts = rig.watch.values("wavewarden/evidence/link/+", mark)
    assert {(it["source"], it["active"]) for it in verdicts} == {(link, False) for link in LINKS}


async def lose_all_replicas(rig, chance, how):
    first, second, third = (OUTAGES[how](rig, name) for name in REPLICAS)
    async with first, second, third:
        await _shown(rig, "feature-service", time.monotonic())


async def lose_broker(rig, chance, how):
    """The phone is told without the broker. A wiped broker is filled again."""
    before, told = await _retained(rig), len(rig.notifications)
    if how == "freeze":
        rig.broker.freeze()
    elif how == "restart":
        rig.broker.process.terminate()
        rig.broker.process.wait()
    else:
        _wipe(rig)
    try:
        await until(lambda: "broker" in "".join(rig.notifications[told:]).lower(), "word of the broker", 60)
    finally:
        rig.broker.thaw() if how == "freeze" else rig.broker.start()
    await rig.recovered()
    assert before - await _retained(rig) == set()


async def power_cut(rig, chance):
    """Everything dies at once, just after the panel took its command, and comes back in any order."""
    for name in PROCESSES:
        rig.kill(name)
    _wipe(rig)
    for name in chance.sample([*PROCESSES, "broker"], len(PROCESSES) + 1):
        rig.broker.start() if name == "broker" else rig.launch(name)
        await asyncio.sleep(chance.uniform(0, 0.5))


def _wipe(rig):
    rig.broker.kill()
    (rig.broker.folder / "mosquitto.db").unlink(missing_ok=True)


async def _retained(rig):
    async with rig.probe() as newcomer:
        await newcomer.publish("nowhere", "")  # answered after the broker has replayed what it keeps
        return {it.topic for it in newcomer.seen if it.retained and not it.topic.endswith("/status")}


async def late_command(rig, chance, how):
    """A disarming that the router cannot hear now must not be carried out when it is back."""
    since = time.monotonic()
    async with OUTAGES[how](rig, ROUTER):
        await asyncio.sleep(0.2)
        await rig.watch.publish("wavewarden/alarm/command", {"action": "DISARM", "code": CODE})
        await _shown(rig, ROUTER, since)
        await asyncio.sleep(since + SILENCE_SECONDS + 2 - time.monotonic())


async def scramble(rig, chance):
    """Every service gets its messages up to three times, and out of order."""
    cables = rig.cables.values()
    before = rig.cables[ROUTER].tampered
    for cable in cables:
        cable.scramble(chance)
    await asyncio.sleep(7)
    for cable in cables:
        cable.restore()
    assert rig.cables[ROUTER].tampered > before


async def replay(rig, chance):
    """The evidence of the last burglar arrives again, in any order."""
    assert any(seen.value["active"] for seen in rig.burglary)
    for _ in range(3):
        for seen in chance.sample(rig.burglary, len(rig.burglary)):
            await rig.watch.publish(seen.topic, seen.payload)
        await asyncio.sleep(1.5)


def _forgeries(rig, topic):
    """Messages that would do harm, were they not of a version that this release does not know."""
    if topic == "wavewarden/alarm/command":
        yield {"version": 2, "action": "DISARM", "code": CODE}
    elif isinstance(real := rig.watch.now(topic.removeprefix("wavewarden/")), dict) and "version" in real:
        yield real | {"version": 2, "active": True, "state": "offline", "sequence": 10**9}


def _subscribed_topics(rig):
    heard = [*rig.watch.latest, f"espresense/devices/{TAG}/hall"]
    for pattern in sorted({pattern for account, pattern in rig.subscriptions() if account != "tester"}):
        made_up = pattern.replace("+", "hall").replace("#", "hall")
        yield next((topic for topic in heard if topic_matches_sub(pattern, topic)), made_up)


async def junk(rig, chance):
    """Malformed, oversized and wrong-version payloads on every topic that a service subscribes to."""
    before = {
        it["run"]: it["totals"]["rejected"] for it in rig.online(time.monotonic() - SILENCE_SECONDS / 2)
    }
    topics = list(dict.fromkeys(_subscribed_topics(rig)))
    assert {DOOR, "wavewarden/alarm/command", "wavewarden/link/hall/window"} <= {*topics}
    for topic in chance.sample(topics, len(topics)):
        oversized = b" " * MAX_PAYLOAD_BYTES + b"{}"
        payloads = [*JUNK, chance.randbytes(200), *map(json.dumps, _forgeries(rig, topic))]
        for payload in payloads:
            rig.watch.client.publish(topic, payload, qos=1)
        await rig.watch.publish(topic, oversized)
    since = time.monotonic()
    await rig.recovered()
    after = {it["run"]: it["totals"] for it in rig.online(since)}
    assert after.keys() >= before.keys(), "a service started anew"
    assert all(after[run]["rejected"] > count for run, count in before.items())
    assert not any(totals.get("failed") for totals in after.values())


async def udp_flood(rig, chance):
    """20,000 datagrams a second that show a walker, from an address that no link names."""

    def flood():
        with socket.socket(type=socket.SOCK_DGRAM) as stranger:
            stranger.bind((STRANGER, 0))
            for burst in range(FLOOD_SECONDS * 100):
                for sequence in range(burst * 200, burst * 200 + 200):
                    datagram = rig.radio.walking[sequence // len(LINKS) % len(rig.radio.walking)]
                    sent = stamped(datagram, sequence % len(LINKS), sequence // len(LINKS))
                    stranger.sendto(sent, (LOOPBACK, rig.radio.port))
                time.sleep(0.01)

    mark = rig.watch.mark()
    await asyncio.to_thread(flood)
    await rig.recovered()
    assert not any(it["active"] for it in rig.watch.values("wavewarden/evidence/link/+", mark))


async def restart_home_assistant(rig, chance):
    await asyncio.to_thread(rig.hass.restart)
    await rig.hass.wait_for("alarm_control_panel.wavewarden_alarm_panel", rig.watch.now("alarm/state"))
    await rig.hass.wait_for("binary_sensor.wavewarden_hall_motion", "off")
    assert rig.hass.complaints() == []


EVERY_FAULT = [
    *((lose_service, how, name) for how in OUTAGES for name in SINGLES),
    *((lose_replica, how, name) for how in OUTAGES for name in REPLICAS),
    *((lose_all_replicas, how) for how in ("kill", "freeze")),
    *((lose_broker, how) for how in ("restart", "wipe", "freeze")),
    *((late_command, how) for how in ("kill", "freeze")),
    *((fault,) for fault in (power_cut, scramble, replay, junk, udp_flood, restart_home_assistant)),
]

# Those that need real processes. The other files of this folder do more, quickly, on a driven clock.
SHORT_FORM = [(power_cut,), (junk,)]
