"""A running svm-detector, and the features that a test feeds it."""

import asyncio
import itertools
from contextlib import asynccontextmanager

from tests.motion.rooms import with_margins
from tests.support.house import running
from wavewarden.csi_collector.window_shape import HOP_SECONDS
from wavewarden.svm_detector.actor import SvmDetector
from wavewarden.timing import SYSTEM_CLOCK

HALL = {"source": "udp://127.0.0.1:5005", "zone": "downstairs"}
STREAMS = itertools.count()


@asynccontextmanager
async def detector(config, probe, clock=SYSTEM_CLOCK, only=frozenset()):
    mark = probe.mark()
    async with running(SvmDetector(config, only, clock)) as actor:
        await probe.online("svm-detector", since=mark)
        yield actor


async def send(probe, messages, leaf="features"):
    """Publish in order, without waiting for the broker between messages."""
    topic = f"wavewarden/link/hall/{leaf}"
    await asyncio.gather(*(probe.publish(topic, message.model_dump_json()) for message in messages))


@asynccontextmanager
async def scoring(probe, margin, clock=None, **fields):
    """A link that keeps giving this margin. A driven clock moves on by one hop with each pair of windows."""
    stream = f"stream-{next(STREAMS)}"

    async def forever():
        for number in itertools.count(step=2):
            await send(probe, with_margins([margin] * 2, start=number, stream=stream, **fields))
            await (clock.advance(HOP_SECONDS) if clock else asyncio.sleep(0.05))

    task = asyncio.create_task(forever())
    try:
        yield
    finally:
        task.cancel()
