"""The simulated flat on real sockets: RuView datagrams, Zigbee2MQTT sensors and ESPresense scanners."""

import asyncio
import itertools
import json
import socket
import time
from typing import NoReturn

import numpy as np

from wavewarden.mqtt.client import Outgoing
from wavewarden.mqtt.session import BrokerSession
from wavewarden.simulation.broker import LOOPBACK
from wavewarden.simulation.plan import SCANNERS
from wavewarden.simulation.scene import DOOR, READINGS_PER_SECOND, TAG_ADDRESS, Scene
from wavewarden_schemas.topics.base import Delivery

PACKETS_PER_SECOND = 100


async def send_csi(scene: Scene, port: int) -> NoReturn:
    """Scene time is `time.monotonic()`, here and below."""
    with socket.socket(type=socket.SOCK_DGRAM) as radio:
        due = time.monotonic()
        while True:
            for datagram in scene.datagrams(np.array([due])):
                radio.sendto(datagram, (LOOPBACK, port))
            due = max(due + 1 / PACKETS_PER_SECOND, time.monotonic())
            await asyncio.sleep(due - time.monotonic())


async def send_reports(scene: Scene, caller: BrokerSession) -> None:
    async def report(topic: str, fields: object, delivery: Delivery) -> None:
        await caller.send(Outgoing(topic, json.dumps(fields).encode(), delivery.value))

    for tick in itertools.count():
        now = time.monotonic()
        for name, active in scene.sensor_changes(now):
            state = {"contact": not active} if name == DOOR else {"occupancy": active}
            await report(f"zigbee2mqtt/{name}", state, Delivery.STATE)
        if tick % 50 == 0:
            for room in SCANNERS:
                await report(f"espresense/rooms/{room}/telemetry", {}, Delivery.STREAM)
        if tick % (10 // READINGS_PER_SECOND) == 0:
            for room, rssi in scene.tag_strengths(now).items():
                reading = {"mac": TAG_ADDRESS, "id": TAG_ADDRESS, "rssi": rssi}
                await report(f"espresense/devices/{TAG_ADDRESS}/{room}", reading, Delivery.STREAM)
        await asyncio.sleep(0.1)
