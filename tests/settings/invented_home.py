"""An invented home behind a stand-in for Home Assistant's WebSocket API.

The real one cannot be given ten days of history. The answers have the shape of 2026.12's, and
test_home_assistant.py runs the same code against that.
"""

import random
import time
from contextlib import asynccontextmanager
from datetime import datetime

from aiohttp import web

from tests.support.zigbee2mqtt import exposing, paired

TOKEN = "invented-token"
DAY = 86_400
FRONT_DOOR = "0x00158d0000000001"
ZIGBEE_DEVICES = [
    paired("Front door", "contact", ieee_address=FRONT_DOOR),
    paired("Shed door", "contact"),
    paired("Hall keypad", "action_code", "action", "tamper"),
    exposing("Bedside", {"type": "enum", "property": "action", "values": ["single", "double"]}),
]


class InventedHome:
    """`add` makes an entity, `past` holds its history, and `calls` are the actions that were asked for."""

    def __init__(self):
        self.states, self.registry, self.devices, self.past = {}, [], {}, {}
        self.calls, self.more_commands = [], {}
        app = {"name": "Anns phone", "name_by_user": "Ann's phone", "identifiers": [["mobile_app", "1"]]}
        self.devices["phone"] = {"id": "phone", "area_id": None, **app}

    def add(self, entity, name, device_class=None, area=None, state="off", platform="zha", **more):
        device = more.get("device", entity)
        attributes = {"friendly_name": name, "device_class": device_class}
        self.states[entity] = {"entity_id": entity, "state": state, "attributes": attributes}
        unique_id = more.get("unique_id", entity)
        self.registry.append(
            {"entity_id": entity, "platform": platform, "device_id": device, "unique_id": unique_id}
        )
        facts = {"manufacturer": more.get("manufacturer"), "name": name, "identifiers": []}
        self.devices.setdefault(device, {"id": device, "area_id": area, **facts})

    def record(self, entity, at, state, back_after=None):
        self.past.setdefault(entity, []).append((at, state))
        if back_after:
            self.record(entity, at + back_after, "off")

    def live(self, movements=150, days=10):
        """Everyone is out from 8:30 to 16:30 on five days of seven, and the sun sets off the conservatory."""
        chance, start = random.Random(1), (time.time() // DAY - days) * DAY
        people = [it for it in self.states if it.startswith("person.")]
        motion = [it for it, state in self.states.items() if state["attributes"]["device_class"] == "motion"]
        for entity in self.states:
            self.record(entity, start, "home" if entity in people else "off")
        for number in range(days):
            midnight, out = start + number * DAY, number % 7 < 5
            leaving, back = (midnight + hour * 3600 + chance.uniform(-1800, 1800) for hour in (8.5, 16.5))
            for at in (midnight + chance.uniform(6, 23) * 3600 for _ in range(movements)):
                if not (out and leaving - 300 < at < back + 300):
                    self.record(chance.choice(motion), at, "on", back_after=60)
            for hour in (11, 12, 13, 14) if number % 3 == 0 else ():
                self.record(
                    "binary_sensor.conservatory", midnight + (hour + chance.random() / 2) * 3600, "on", 60
                )
            if out:
                self.record("binary_sensor.front_door", leaving - 120, "on", back_after=8)
                self.record("binary_sensor.front_door", back + 60, "on", back_after=8)
                for person in people:
                    self.record(person, leaving, "not_home")
                    self.record(person, back, "home")

    def answer(self, message):
        kind = message["type"]
        if kind == "history/history_during_period":
            start = datetime.fromisoformat(message["start_time"]).timestamp()
            known = (it for it in message["entity_ids"] if it in self.past)
            return {
                it: [{"s": state, "lu": max(at, start)} for at, state in sorted(self.past[it])]
                for it in known
            }
        if kind == "call_service":
            self.calls.append(message)
        areas = {it["area_id"] for it in self.devices.values()} - {None}
        return {
            "get_states": list(self.states.values()),
            "config/entity_registry/list": self.registry,
            "config/device_registry/list": list(self.devices.values()),
            "config/area_registry/list": [{"area_id": it, "name": it} for it in areas],
            "get_config": {"time_zone": "Europe/London", "components": [], "state": "RUNNING"},
            "get_services": {"notify": {"mobile_app_anns_phone": {}}},
            **{it: {} for it in ("subscribe_entities", "subscribe_events", "call_service")},
            "auth/current_user": {"is_admin": True},
            **self.more_commands,
        }.get(kind)

    @asynccontextmanager
    async def serving(self):
        """Yields the `home_assistant` section for it."""
        app = web.Application()
        app.router.add_get("/api/websocket", self._talk)
        runner = web.AppRunner(app, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        try:
            yield {"url": f"http://127.0.0.1:{runner.addresses[0][1]}", "token": TOKEN}
        finally:
            await runner.cleanup()

    async def _talk(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "auth_required", "ha_version": "2026.12.4"})
        right = (await socket.receive_json())["access_token"] == TOKEN
        await socket.send_json({"type": "auth_ok" if right else "auth_invalid", "ha_version": "2026.12.4"})
        async for frame in socket:
            message = frame.json()
            result, unknown = self.answer(message), {"code": "unknown_command", "message": "Unknown command."}
            outcome = (
                {"success": False, "error": unknown}
                if result is None
                else {"success": True, "result": result}
            )
            await socket.send_json({"id": message["id"], "type": "result", **outcome})
            if message["type"] == "subscribe_entities":
                wanted = (it for it in message.get("entity_ids", ()) if it in self.states)
                states = {
                    it: {"s": self.states[it]["state"], "a": {}, "lc": time.time() - 60} for it in wanted
                }
                await socket.send_json({"id": message["id"], "type": "event", "event": {"a": states}})
        return socket


def family_home():
    home = InventedHome()
    zigbee = {"platform": "mqtt", "unique_id": f"{FRONT_DOOR}_contact_zigbee2mqtt"}
    home.add("binary_sensor.front_door", "Front door", "door", "Hall", **zigbee)
    home.add("binary_sensor.hall_motion", "Hall motion", "motion", "Hall")
    home.add("binary_sensor.smoke", "Smoke alarm", "smoke", "Hall")
    home.add("binary_sensor.back_door", "Back door", "door", "Kitchen")
    home.add("binary_sensor.fridge", "Fridge door", "door", "Kitchen")
    home.add("binary_sensor.sink", "Under the sink", "moisture", "Kitchen")
    home.add("binary_sensor.bay_window", "Bay window", "window", "Living room")
    home.add("binary_sensor.sofa", "Sofa corner", "motion", "Living room", platform="esphome", device="board")
    home.add("sensor.sofa_movement", "Movement", platform="esphome", device="board", state="0.2")
    home.add("binary_sensor.conservatory", "Conservatory motion", "motion", "Conservatory")
    home.add("person.ann", "Ann", state="home", platform="person")
    home.add("person.ben", "Ben", state="home", platform="person")
    home.add("siren.hall", "Hall siren", area="Hall")
    home.add("vacuum.robot", "Robot vacuum", area="Kitchen", state="docked", platform="roborock")
    home.add("media_player.kitchen", "Kitchen speaker", area="Kitchen", platform="sonos")
    home.live()
    return home
