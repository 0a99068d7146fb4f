"""How soon an edit of the file is in force, and which retained states flap meanwhile.

python -m benchmarks.reload

Each way of saving adds a link, a tag and a sensor, and then takes them out again. The time runs from
the end of the save until the router and the detectors have all published by the new settings.
"""

import asyncio
import json
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import yaml

from tests.support.full_house import DOOR, TAG, sections
from tests.support.house import COMMAND, House
from tests.support.mosquitto import Mosquitto
from tests.support.probe import Probe
from tests.support.radio import Radio
from wavewarden.simulation.broker import free_port

LAYOUTS = {
    "one process": [[]],
    "three processes": [
        ["alarm-router"],
        ["csi-collector", "feature-service", "svm-detector"],
        ["rssi-collector", "mold-detector", "trajectory-identifier"],
    ],
}
WATCHED = {
    "service/+/main/status": ["state"],
    "alarm/detail": ["state"],
    "link/hall/motion": ["motion"],
    "tag/keys/state": ["present", "room", "intruder", "reason", "learning"],
    "tag/keys/receivers": ["working"],
    "walker/state": ["walking", "sensor", "reason"],
    "walker/learning": ["learning", "reason"],
}


def rename_over(file, text):
    (draft := file.with_suffix(".new")).write_text(text)
    draft.replace(file)


def truncate_then_write(file, text):
    file.write_text("")
    time.sleep(0.8)  # as over a slow network share
    file.write_text(text)


def delete_then_create(file, text):
    file.unlink()
    time.sleep(0.8)
    file.write_text(text)


def enlarged(settings):
    return settings | {
        "links": settings["links"] | {"den": settings["links"]["hall"] | {"node": 1, "zone": "den"}},
        "tags": settings["tags"] | {"cat": {"id": "tile:1"}},
        "sensors": settings["sensors"] | {"back": {"kind": "door", "topic": "zigbee2mqtt/back"}},
    }


async def seconds_to_apply(probe, save, file, settings):
    await asyncio.to_thread(save, file, yaml.safe_dump(settings))
    mark, began = probe.mark(), time.monotonic()
    for service, section in (("svm-detector", "links"), ("mold-detector", "tags")):
        status = f"wavewarden/service/{service}/main/status"
        await probe.wait_for(status, {"claims": sorted(settings[section])}, since=mark)
    has_back = "back" in settings["sensors"]
    sources = "wavewarden/alarm/sources"
    await probe.wait_for(sources, lambda it: ("sensor:back" in json.dumps(it)) == has_back, since=mark)
    return time.monotonic() - began


def flaps(probe, since):
    """Each watched field that took more than one value, or lost its value."""
    for pattern, fields in WATCHED.items():
        for field in fields:
            values = {it[field] if it else "deleted" for it in probe.values(f"wavewarden/{pattern}", since)}
            if len(values) > 1 or (values & {None, "deleted"} and field != "intruder"):
                yield f"{pattern} {field}: {values}"


async def measure(house, name):
    settings, times = yaml.safe_load(house.file.read_text()), []
    reading = {"wavewarden/receiver/hall/reading": {"id": TAG, "rssi": -60}}
    async with Probe(house.port, "wavewarden/#") as probe, probe.repeating(reading, 0.5):
        await probe.online("trajectory-identifier")
        await probe.wait_for("wavewarden/link/hall/motion", {"motion": False})
        await probe.wait_for("wavewarden/tag/keys/state", {"present": True})
        for contact in (True, False, True):
            await probe.publish(DOOR, {"contact": contact})
        await probe.wait_for("wavewarden/walker/state", {"walking": True})
        await asyncio.sleep(1)
        mark = probe.mark()
        for save in (rename_over, truncate_then_write, delete_then_create):
            for changed in (enlarged(settings), settings):
                times.append(await seconds_to_apply(probe, save, house.file, changed))
                await asyncio.sleep(1.5)
        print(f"{name}: median {statistics.median(times):.2f} s, worst {max(times):.2f} s of {len(times)}")
        print("  flapped:", "; ".join(flaps(probe, mark)) or "nothing")


def main():
    for name, layout in LAYOUTS.items():
        with (
            tempfile.TemporaryDirectory() as folder,
            Mosquitto(Path(folder)) as broker,
            Radio(free_port(socket.SOCK_DGRAM), 2) as radio,
        ):
            house = House(Path(folder), broker.port)
            house.configure(**sections(radio.port, ["hall"]), console={"port": free_port()})
            processes = [house.start(*services) for services in layout]
            console = [*COMMAND, "console", "--config", house.file]
            processes.append(subprocess.Popen(console, stderr=subprocess.DEVNULL))
            try:
                asyncio.run(measure(house, name))
                assert all(process.poll() is None for process in processes)
            finally:
                for process in processes:
                    process.kill()
                    process.wait()


if __name__ == "__main__":
    main()
