"""The app as a real process, with Mosquitto, Home Assistant and the stand-in for Supervisor (Linux only).

It times an entity's change in Home Assistant up to `triggered`, beside the same change up to a bare
WebSocket client, and reads the app's memory. The house's entities are simulated.
python -m benchmarks.app [ENTITIES]
"""

import asyncio
import statistics
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

import yaml

from benchmarks.processes import cpu_seconds, peak_megabytes, resident_megabytes
from tests.support.hass import HomeAssistant
from tests.support.house import wavewarden
from tests.support.mosquitto import Mosquitto
from tests.support.probe import Probe
from tests.support.supervisor import Supervisor
from tests.support.waiting import until
from wavewarden.simulation.broker import free_port

ROUNDS, SENSORS, IDLE_SECONDS = 100, 50, 20
DOORS = [f"binary_sensor.door_{number}" for number in range(SENSORS)]
STATE, COMMAND = "wavewarden/alarm/state", "wavewarden/alarm/command"


def report(what, seconds):
    ms = [1000 * share for share in statistics.quantiles(seconds, n=100, method="inclusive")]
    print(f"{what}: median {ms[49]:.1f} ms, 99th percentile {ms[98]:.1f} ms")


def configure(supervisor):
    """Every service runs."""
    house = {
        "sensors": {it.split(".")[1]: {"entity": it, "kind": "door"} for it in DOORS},
        "links": {"hall": {"source": f"udp://127.0.0.1:{free_port()}"}},
        "tags": {"keys": {"id": "c0:ff:ee:11:22:33"}},
        "walks": {},
        "alarm": {"modes": {"away": {"exit_delay": 0, "entry_delay": 0}}},
    }
    supervisor.file.write_text(yaml.safe_dump(house))
    add_ann = ("user", "add", "ann", "--code-stdin", "--config", supervisor.file)
    wavewarden(*add_ann, stdin="0123\n", env={"WAVEWARDEN_DATA_DIR": str(supervisor.data)})


async def command(probe, action, state):
    start = probe.mark()
    await probe.publish(COMMAND, {"action": action, "code": "0123", "bypass_open_sensors": True})
    await probe.wait_for(STATE, state, since=start)


async def break_ins(hass, probe):
    """Both times count from when Home Assistant stamped the change."""
    bare, triggered = [], []

    def on_change(event):
        if (new := event["data"]["new_state"])["entity_id"] in DOORS and new["state"] == "on":
            bare.append(time.time() - _stamp(new))

    async with hass.connect() as api:
        await api.subscribe("subscribe_events", on_change, event_type="state_changed")
        for number in range(ROUNDS):
            await command(probe, "ARM_AWAY", "armed_away")
            await asyncio.sleep(0.1)
            door, start = DOORS[number % SENSORS], probe.mark()
            opened = await asyncio.to_thread(hass.api, f"states/{door}", {"state": "on"})
            await probe.wait_for(STATE, "triggered", since=start)
            seen = next(it for it in probe.seen[start:] if (it.topic, it.value) == (STATE, "triggered"))
            triggered.append(seen.time + time.time() - time.monotonic() - _stamp(opened))
            await asyncio.to_thread(hass.put, door, "off")
            await command(probe, "DISARM", "disarmed")
    report("entity to a bare WebSocket client", bare)
    report("entity to triggered", triggered)


def _stamp(state):
    return datetime.fromisoformat(state["last_changed"]).timestamp()


async def measure(folder, hass, entities):
    for door in DOORS:
        hass.put(door, "off", device_class="door")
    for number in range(entities - SENSORS):
        hass.put(f"sensor.other_{number}", "21.5", friendly_name=f"Other {number}", unit_of_measurement="C")
    async with Supervisor(folder, hass.broker, hass) as supervisor, Probe(hass.broker.port) as probe:
        configure(supervisor)
        await supervisor.start_app()
        await probe.wait_for("wavewarden/alarm/detail", {"unknown_sensors": []}, seconds=90)
        await until(lambda: probe.last(STATE) == "disarmed")
        await asyncio.sleep(IDLE_SECONDS / 2)  # the bridge looks around and saves the dashboard
        before = cpu_seconds(app := supervisor.process)
        await asyncio.sleep(IDLE_SECONDS)
        share = (cpu_seconds(app) - before) / IDLE_SECONDS
        print(f"idle with {entities} entities: {resident_megabytes(app):.0f} MB, {share:.1%} of a core")
        await break_ins(hass, probe)
        print(f"at most: {peak_megabytes(app):.0f} MB")
        await supervisor.stop_app()


def main(entities=2000):
    with tempfile.TemporaryDirectory() as name, Mosquitto(folder := Path(name)) as broker:
        hass = HomeAssistant(folder / "hass", broker)
        try:
            hass.start()
            asyncio.run(measure(folder, hass, entities))
        finally:
            hass.stop()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
