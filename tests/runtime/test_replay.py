"""Asking the broker again for what it retains."""

import pytest

from tests.support.house import running
from tests.support.waiting import until
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.names import Service


class Listener(Actor):
    service = Service.ALARM_ROUTER

    def start(self):
        self.heard = []
        self.subscribe_raw("door", lambda message: self.heard.append((message.payload, message.retained)))


async def ask_between_two_messages(house, probe):
    async with running(Listener(house.configure())) as listener:
        await probe.online("alarm-router")
        await probe.publish("door", "open", retain=True)
        await until(lambda: listener.heard)
        listener.replay_raw("door")
        for word in (b"shut", b"done"):
            await probe.publish("door", word)
            await until(lambda last=word: (last, False) in listener.heard)
    assert [payload for payload, retained in listener.heard if not retained] == [b"open", b"shut", b"done"]
    return [payload for payload, retained in listener.heard if retained]


@pytest.mark.usefixtures("mosquitto")
async def test_mosquitto_replays_and_doubles_nothing(house, probe):
    assert await ask_between_two_messages(house, probe) == [b"open"]


@pytest.mark.usefixtures("embedded")
async def test_the_embedded_broker_doubles_nothing(house, probe):
    """It does not replay to a client that is subscribed already, so only the live messages come."""
    assert await ask_between_two_messages(house, probe) == []
