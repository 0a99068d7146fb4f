"""The CPU and memory of both tag services for 50 tags at 10 receivers, at one reading a second each.

The readings are simulated ESPresense messages on loopback. Needs Linux.

python -m benchmarks.tags_live
"""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from datetime import UTC
from pathlib import Path

import numpy as np
import yaml

from benchmarks.processes import cpu_seconds, peak_megabytes
from benchmarks.tags_learning import readings
from wavewarden.config.loader import load_config
from wavewarden.mold_detector.default_model import DefaultModel
from wavewarden.mold_detector.tracks import Track
from wavewarden.mqtt.client import Outgoing
from wavewarden.mqtt.session import connect
from wavewarden.offline.tags.learn import save_models
from wavewarden.simulation.broker import embedded_broker
from wavewarden_schemas.topics.base import Delivery
from wavewarden_schemas.topics.tags import TAG_STATE

TAGS, RECEIVERS = [f"c0ffee0000{number:02x}" for number in range(50)], [f"r{number}" for number in range(10)]
WARM_UP, SECONDS = 50, 20


async def scan(caller, seconds):
    levels = readings(len(RECEIVERS), 120 * len(TAGS), np.random.default_rng(2))
    start, sent = time.monotonic(), 0
    for second in range(seconds):
        for number, tag in enumerate(TAGS):
            for receiver, rssi in zip(RECEIVERS, levels[120 * number + second].tolist(), strict=True):
                payload = json.dumps(
                    {"mac": tag, "id": tag, "rssi": rssi, "distance": 2.1, "int": 412}
                ).encode()
                await caller.send(
                    Outgoing(f"espresense/devices/{tag}/{receiver}", payload, Delivery.STREAM.value)
                )
                sent += 1
                await asyncio.sleep(start + sent / len(TAGS) / len(RECEIVERS) - time.monotonic())


async def measure(config, services):
    async with connect(config.mqtt) as caller:
        await scan(caller, WARM_UP)
        before, start = [cpu_seconds(process) for process in services.values()], time.monotonic()
        await scan(caller, SECONDS)
        shares = [
            (cpu_seconds(process) - earlier) / (time.monotonic() - start)
            for process, earlier in zip(services.values(), before, strict=True)
        ]
        await caller.subscribe(TAG_STATE)
        judged = sum([(await caller.receive()).intruder is not None for _ in TAGS])
    for (name, process), share in zip(services.items(), shares, strict=True):
        print(f"{name}: {share:.1%} of a core, {peak_megabytes(process):.0f} MB")
    print(f"together: {sum(shares):.1%} of a core, with {judged} of {len(TAGS)} tags judged")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, embedded_broker() as port:
        model = DefaultModel(UTC)
        model.admit(RECEIVERS)
        for hour in range(24):
            model.learn(Track(3600 * hour, RECEIVERS, readings(10, 3600, np.random.default_rng(hour)) * 1.0))
        save_models(Path(folder, "model.json"), {"any": model})
        file = Path(folder, "wavewarden.yaml")
        tags = {tag: {"id": tag, "model": "model.json"} for tag in TAGS}
        file.write_text(yaml.safe_dump({"mqtt": {"port": port}, "tags": tags}))
        command = [sys.executable, "-m", "wavewarden", "run", "--config", file]
        services = {
            name: subprocess.Popen([*command, name], stderr=subprocess.DEVNULL)
            for name in ("rssi-collector", "mold-detector")
        }
        try:
            asyncio.run(measure(load_config(file), services))
        finally:
            for process in services.values():
                process.terminate()
                process.wait()
