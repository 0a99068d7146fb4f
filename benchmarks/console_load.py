"""The console's processor time and memory under 100 simulated links, with and without pages open.

Linux only.

python -m benchmarks.console_load
"""

import asyncio
import itertools
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import aiohttp
import numpy as np

from benchmarks.processes import cpu_seconds, resident_megabytes
from wavewarden.config.loader import load_config
from wavewarden.console.request_filter import TOKEN_HEADER
from wavewarden.mqtt.client import Outgoing
from wavewarden.mqtt.session import connect
from wavewarden.simulation.broker import embedded_broker, free_port
from wavewarden_schemas.messages.csi import Window
from wavewarden_schemas.messages.motion import Score
from wavewarden_schemas.topics.csi import WINDOW
from wavewarden_schemas.topics.motion import SCORE

LINKS = [f"link{number}" for number in range(100)]
SECONDS = 20
CASES = {"no page": (0, 0), "1 page, 4 links on screen": (1, 4), "5 pages, 24 links on screen": (5, 24)}


async def transmit(config):
    offsets = np.linspace(-1, 0, 100, dtype="<f4").tobytes()
    amplitudes = np.random.default_rng(0).uniform(5, 15, (100, 56)).astype("<f4").tobytes()
    window = Window(
        link="a", stream="a", sequence=0, time=0, tones=56, offsets=offsets, amplitudes=amplitudes
    )
    score = Score(link="a", time=0, motion=False, score=-1, threshold=0)
    payloads = [(WINDOW, WINDOW.encode(window)), (SCORE, SCORE.encode(score))]
    async with connect(config.mqtt) as session:
        while True:
            due = time.monotonic() + 0.2
            for link, (topic, payload) in itertools.product(LINKS, payloads):
                await session.send(
                    Outgoing(topic.path("wavewarden", link=link), payload, topic.delivery.value)
                )
            await asyncio.sleep(due - time.monotonic())


async def page(url, links):
    """Poll as the page does, and return how many samples came."""
    poll = {"since": 0, "trails": [f"{kind}/{link}" for link in links for kind in ("window", "score")]}
    samples, end = 0, time.monotonic() + SECONDS
    async with aiohttp.ClientSession(headers={TOKEN_HEADER: "none"}) as session:
        while time.monotonic() < end:
            news = await (await session.post(f"{url}api/news", json=poll)).json()
            if poll["since"]:  # the first answer holds the backlog
                samples += sum(map(len, news["trails"].values()))
            poll["since"] = news["cursor"]
            await asyncio.sleep(0.2)
    return samples


async def measure(config, process):
    sending = asyncio.create_task(transmit(config))
    for name, (pages, shown) in [*CASES.items(), ("the same again", (5, 24))]:
        before = cpu_seconds(process)
        visits = [page(config.console.url, LINKS[:shown]) for _ in range(pages)]
        _, *samples = await asyncio.gather(asyncio.sleep(SECONDS), *visits)
        after, megabytes = cpu_seconds(process), resident_megabytes(process)
        rate = max(samples, default=0) / SECONDS
        print(f"{name}: {(after - before) / SECONDS:.1%} of a core, {megabytes:.0f} MB, {rate:.0f} samples/s")
    sending.cancel()


def main():
    with embedded_broker() as port, tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "wavewarden.yaml")
        links = {link: {"source": f"file:{link}.csv"} for link in LINKS}
        file.write_text(
            json.dumps({"mqtt": {"port": port}, "console": {"port": free_port()}, "links": links})
        )
        command = [sys.executable, "-m", "wavewarden", "console", "--config", file]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                next(line for line in process.stderr if "connected to" in line)
                asyncio.run(measure(load_config(file), process))
            finally:
                process.terminate()


if __name__ == "__main__":
    main()
