"""However a connection ends, it leaves no socket or task behind."""

import asyncio
from pathlib import Path

import pytest

from tests.support.house import running
from tests.support.recorder import Recorder
from tests.support.waiting import until
from wavewarden.mqtt import connection
from wavewarden.mqtt.client import BrokerError, Outgoing
from wavewarden.mqtt.session import connect
from wavewarden_schemas.topics.base import Delivery


def held():
    return len(list(Path("/proc/self/fd").iterdir())), len(asyncio.all_tasks())


async def back_to(before):
    await until(lambda: all(now <= then for now, then in zip(held(), before, strict=True)), held)


async def test_a_life_that_ends_while_connecting_leaves_nothing(mosquitto, house):
    """An actor that crashes in its first job does so again every few seconds, for days."""
    config, before = house.configure(), held()
    for _ in range(10):
        async with running(Recorder(config)):
            await asyncio.sleep(0)
    await back_to(before)


async def test_reconnecting_leaves_nothing(mosquitto, house, monkeypatch):
    monkeypatch.setattr(connection, "backoff", lambda: iter(lambda: 0.01, None))
    async with running(Recorder(house.configure())) as actor:
        await until(lambda: actor.connections)
        before = held()
        for times in range(2, 22):
            mosquitto.restart()
            await until(lambda times=times: actor.connections.count(True) >= times)
        await back_to(before)


async def test_a_cancellation_that_comes_with_an_acknowledgement_is_not_swallowed(mosquitto, house):
    async with connect(house.configure().mqtt) as caller:
        sending = asyncio.create_task(caller.send(Outgoing("word", b"", Delivery.DECISION.value)))
        paho = caller.client._client
        acknowledged = paho.on_publish

        def acknowledge_and_cancel(*arguments):
            acknowledged(*arguments)
            sending.cancel()

        paho.on_publish = acknowledge_and_cancel
        await asyncio.wait([sending])
    assert sending.cancelled()


async def test_a_host_that_is_no_name_is_an_error_and_no_crash(house):
    with pytest.raises(BrokerError, match="name"):
        async with connect(house.configure(mqtt={"host": "127.0.0..1"}).mqtt):
            pass


async def test_a_broker_that_dies_is_said_to_be_lost_in_plain_words(mosquitto, house):
    async def outlive_the_broker():
        async with connect(house.configure().mqtt) as session:
            mosquitto.kill()
            await session.client.lost()

    with pytest.raises(BrokerError, match=r": the connection was lost$"):
        await outlive_the_broker()
