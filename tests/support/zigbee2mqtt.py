"""Invented payloads in the shape of Zigbee2MQTT's, and a stand-in for the bridge and its devices."""

import json


def paired(name, *properties, **more):
    exposes = [{"type": "binary", "name": it, "property": it} for it in properties]
    return {"friendly_name": name, "type": "EndDevice", "definition": {"exposes": exposes}, **more}


async def bridge(probe, *devices, base="zigbee2mqtt"):
    coordinator = {"friendly_name": "Coordinator", "type": "Coordinator", "definition": None}
    await probe.publish(f"{base}/bridge/state", {"state": "online"}, retain=True)
    await probe.publish(f"{base}/bridge/devices", [coordinator, *devices], retain=True)


def exposing(name, *exposes):
    return {
        "friendly_name": name,
        "ieee_address": f"0x{name.encode().hex()}",
        "definition": {"exposes": exposes},
    }


def flag(key, access=1, on=True, off=False):
    return {
        "type": "binary",
        "name": key,
        "property": key,
        "access": access,
        "value_on": on,
        "value_off": off,
    }


WARNING = {"type": "composite", "name": "warning", "property": "warning", "access": 2}
SIRENS = {  # what each model exposes, as in zigbee-herdsman-converters
    "heiman": [WARNING],
    "develco": [
        WARNING,
        {**WARNING, "name": "squawk", "property": "squawk"},
        flag("alarm", 2, "START", "OFF"),
    ],
    "neo": [flag("alarm", 3)],
    "plug": [{"type": "switch", "features": [flag("state", 7, "ON", "OFF")]}],
}
OWN_TIMER_SECONDS = 10


class Zigbee2mqtt:
    """A stand-in for the bridge, which speaks through the probe.

    Like the real one it reports at QoS 0 and retains no report, fills every report in from a cache that it
    saves only now and then, replays that cache when it starts, and takes no orders while it is down.
    Its sirens stop by their own timer, whatever duration they are given.
    """

    def __init__(self, probe, clock, base="zigbee2mqtt"):
        self.probe, self.clock, self.base = probe, clock, base
        self.devices, self.truth, self.cache, self.saved = {}, {}, {}, {}
        self.orders, self.deaf = [], set()
        self.running = True
        self._sounds_until = {}
        record = probe.client.on_message
        probe.client.on_message = lambda *given: (self._on_message(given[2]), record(*given))

    async def pair(self, **devices):
        self.devices |= {name: exposing(name, *exposes) for name, exposes in devices.items()}
        await bridge(self.probe, *self.devices.values(), base=self.base)

    async def sense(self, name, **values):
        """The device's state changes, and it says so if the bridge is there to hear."""
        self.truth[name] = self.truth.get(name, {}) | values
        if self.running:
            await self.report(name, **values)

    async def report(self, name, **values):
        """A routine report, such as of the battery."""
        self._publish(name, values)
        await self.probe.publish("nowhere", "")

    def save_cache(self):
        self.saved = {name: dict(state) for name, state in self.cache.items()}

    async def die(self, *, will=True):
        self.running, self.cache = False, {name: dict(state) for name, state in self.saved.items()}
        if will:
            await self.probe.publish(f"{self.base}/bridge/state", {"state": "offline"}, retain=True)

    async def start(self):
        self.running = True
        await self.pair()
        for name in self.cache:
            await self.report(name)

    async def rename(self, old, new):
        self.devices[new] = self.devices.pop(old) | {"friendly_name": new}
        for states in (self.truth, self.cache):
            states[new] = states.pop(old, {})
        await self.probe.publish(f"{self.base}/{old}", "", retain=True)
        await self.pair()
        await self.report(new)

    def sounds(self, name):
        return self.clock.now() < self._sounds_until.get(name, 0)

    def _publish(self, name, values):
        self.cache[name] = self.cache.get(name, {}) | values
        self.probe.client.publish(f"{self.base}/{name}", json.dumps(self.cache[name]))

    def _on_message(self, message):
        name, _, verb = message.topic.removeprefix(f"{self.base}/").rpartition("/")
        if not self.running or name not in self.devices or verb not in ("get", "set") or name in self.deaf:
            return
        exposes = self.devices[name]["definition"]["exposes"]
        features = {it["property"]: it for top in exposes for it in top.get("features", [top])}
        for key, value in json.loads(message.payload).items():
            if verb == "set" and key in features:
                self._obey(name, features[key], value)
            elif features.get(key, {}).get("access", 0) & 4:
                self._publish(name, {key: self.truth[name][key]})

    def _obey(self, name, feature, value):
        key = feature["property"]
        self.orders.append((name, key, value))
        if key == "warning":
            seconds = 0 if value["mode"] == "stop" else min(value.get("duration", 10), OWN_TIMER_SECONDS)
        elif key == "squawk":
            return
        else:  # Develco's converter takes anything but its word for "off" as "on"
            seconds = 0 if value == feature["value_off"] else OWN_TIMER_SECONDS if key == "alarm" else 1e9
        self._sounds_until[name] = self.clock.now() + seconds
        if feature["access"] & 1:
            self._publish(name, {key: value})
