"""A plain MQTT client that sees the broker as a user's own rules would."""

import json
import socket
import time
from contextlib import suppress
from dataclasses import dataclass

import paho.mqtt.client as paho

from tests.support.background import repeatedly
from tests.support.waiting import PATIENCE, until


@dataclass
class Seen:
    topic: str
    payload: bytes
    retained: bool
    time: float

    @property
    def value(self):
        """The payload as JSON, or else as text."""
        with suppress(ValueError):
            return json.loads(self.payload)
        return self.payload.decode(errors="replace")


def _encoded(payload):
    return payload if isinstance(payload, str | bytes) else json.dumps(payload)


class Probe:
    """Records everything on `pattern`, and reconnects by itself."""

    def __init__(self, port, pattern="#", login=None):
        self.seen = []
        self.subscribed = False
        self._taken = set()
        self.client = paho.Client(paho.CallbackAPIVersion.VERSION2, protocol=paho.MQTTv5)
        self.client.reconnect_delay_set(0.05, 0.2)
        if login:
            self.client.username_pw_set(*login)
        self.client.on_connect = lambda *_: self._subscribe(pattern)
        self.client.on_subscribe = lambda *_: setattr(self, "subscribed", True)
        self.client.on_disconnect = lambda *_: setattr(self, "subscribed", False)
        self.client.on_publish = lambda _client, _data, number, *_: self._taken.add(number)
        self.client.on_message = lambda _client, _data, message: self.seen.append(
            Seen(message.topic, message.payload, bool(message.retain), time.monotonic())
        )
        self.client.connect_async("127.0.0.1", port)

    async def __aenter__(self):
        self.client.loop_start()
        await until(lambda: self.subscribed, "the probe to subscribe")
        return self

    async def __aexit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()

    async def publish(self, topic, payload, *, retain=False, qos=1):
        """Publish text, bytes, or anything else as JSON, and wait until the broker has it."""
        await until(lambda: self.subscribed, "the probe to reconnect")
        # Not `is_published`, which raises if the connection has just gone, though QoS 1 is sent again.
        number = self.client.publish(topic, _encoded(payload), qos, retain).mid
        await until(lambda: number in self._taken, f"the broker to take {topic}")
        self._taken.discard(number)

    def repeating(self, messages, seconds=0.1):
        """Publish each `topic: payload` again and again, like a device: what a dead broker misses is lost."""

        def publish(_):
            for topic, payload in messages.items():
                self.client.publish(topic, _encoded(payload))

        return repeatedly(publish, seconds)

    def mark(self):
        """A place in the record, for `since`."""
        return len(self.seen)

    def values(self, pattern, since=0):
        return [seen.value for seen in self.seen[since:] if paho.topic_matches_sub(pattern, seen.topic)]

    def last(self, pattern):
        return next(reversed(self.values(pattern)), None)

    async def wait_for(self, pattern, wanted=lambda _: True, *, since=0, seconds=PATIENCE):
        """The first value that equals `wanted`, holds its fields if it is a dict, or passes it."""

        def fits(value):
            if isinstance(wanted, dict):
                return isinstance(value, dict) and all(value.get(k, ...) == v for k, v in wanted.items())
            return wanted(value) if callable(wanted) else value == wanted

        def found():
            nonlocal since
            fresh, since = self.seen[since : (end := self.mark())], end
            return [s.value for s in fresh if paho.topic_matches_sub(pattern, s.topic) and fits(s.value)]

        def what():
            return f"{wanted} on {pattern}; the last were {str(self.values(pattern)[-3:])[:1500]}"

        return (await until(found, what, seconds))[0]

    async def online(self, service, *, since=0):
        """Wait until a service has subscribed and said so."""
        return await self.wait_for(f"wavewarden/service/{service}/+/status", {"state": "online"}, since=since)

    def _subscribe(self, pattern):
        self.client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.client.subscribe(pattern, qos=1)
