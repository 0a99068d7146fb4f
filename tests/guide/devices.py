"""Invented payloads in the shape of Zigbee2MQTT's and ESPresense's."""

import asyncio
from contextlib import asynccontextmanager


def paired(name, *properties, **more):
    exposes = [{"type": "binary", "name": it, "property": it} for it in properties]
    return {"friendly_name": name, "type": "EndDevice", "definition": {"exposes": exposes}, **more}


async def bridge(probe, *devices, base="zigbee2mqtt"):
    coordinator = {"friendly_name": "Coordinator", "type": "Coordinator", "definition": None}
    await probe.publish(f"{base}/bridge/state", {"state": "online"}, retain=True)
    await probe.publish(f"{base}/bridge/devices", [coordinator, *devices], retain=True)


@asynccontextmanager
async def repeating(probe, messages):
    async def repeat():
        while True:
            for topic, payload in messages.items():
                await probe.publish(topic, payload)
            await asyncio.sleep(0.1)

    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        task.cancel()
