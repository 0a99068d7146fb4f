"""The simulated flat on real sockets: Wi-Fi sensors, Zigbee2MQTT sensors and ESPresense scanners."""

import itertools
import json
import socket
from collections.abc import Mapping
from contextlib import ExitStack
from typing import NoReturn

import numpy as np

from wavewarden.mqtt.client import Outgoing
from wavewarden.mqtt.session import BrokerSession
from wavewarden.simulation.broker import LOOPBACK
from wavewarden.simulation.plan import SCANNERS
from wavewarden.simulation.radio import SimulatedSensor
from wavewarden.simulation.scene import DOOR, READINGS_PER_SECOND, TAG_ADDRESS, Scene
from wavewarden.timing import SYSTEM_CLOCK, Clock
from wavewarden_schemas.topics.base import Delivery

PACKETS_PER_SECOND = 100  # of each link, as an ESP32 sends them
_CATCH_UP_SECONDS = 0.25  # packets that are overdue by more are lost, as from a full buffer


async def send_csi(
    scene: Scene, port: int, clock: Clock = SYSTEM_CLOCK, keys: Mapping[str, str] = {}
) -> NoReturn:
    """Send each link's packets as they fall due: signed with its key, or with none as a RuView node does.

    Scene time is `clock.now()`, here and below.
    """
    with socket.socket(type=socket.SOCK_DGRAM) as radio, ExitStack() as stack:
        sensors = {
            room: stack.enter_context(SimulatedSensor(key, (LOOPBACK, port))) for room, key in keys.items()
        }
        due = clock.now()
        while True:
            now = clock.now()
            times = np.arange(max(due, now - _CATCH_UP_SECONDS), max(due, now) + 1e-6, 1 / PACKETS_PER_SECOND)
            for room, link in scene.links.items():
                tracks = scene.tracks_in(room, times)
                if room in sensors:
                    sensors[room].send(link.buffers(len(times), tracks), times)
                else:
                    for datagram in link.datagrams(len(times), tracks):
                        radio.sendto(datagram, (LOOPBACK, port))
            due = float(times[-1]) + 1 / PACKETS_PER_SECOND
            await clock.sleep(due - clock.now())


async def send_reports(scene: Scene, session: BrokerSession, clock: Clock) -> None:
    async def report(topic: str, fields: object, delivery: Delivery) -> None:
        await session.send(Outgoing(topic, json.dumps(fields).encode(), delivery.value))

    for tick in itertools.count():
        now = clock.now()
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
        await clock.sleep(now + 0.1 - clock.now())
