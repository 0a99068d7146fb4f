"""What an actor can count on: bad input, overload and crashes stay contained."""

import asyncio
import json
import math
import os
import time

import pytest

from tests.support.house import running
from tests.support.recorder import EVIDENCE, STATUS, Recorder, evidence
from tests.support.waiting import until
from wavewarden.detection.arming import ArmedState
from wavewarden.detection.training import in_subprocess
from wavewarden.errors import UsageError, WavewardenError
from wavewarden.mqtt import inbox
from wavewarden.mqtt.client import Incoming
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.supervisor import Supervisor
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.base import MAX_PAYLOAD_BYTES


class Detector(Actor):
    service = Service.SVM_DETECTOR

    def start(self):
        self.assigned(dict.fromkeys(["hall", "study"]))
        self.arming = ArmedState(self)


def incoming(topic, payload):
    return Incoming(topic, payload.encode(), False, lambda: None)


async def test_bad_messages_are_counted_and_dropped(house, probe):
    bad = ["", "{", b"\xff", "[" * 100_000, evidence(1, version=2), evidence(-1), evidence(1, score=math.nan)]
    bad.append(evidence(1, padding="x" * MAX_PAYLOAD_BYTES))
    async with running(Recorder(house.configure())) as actor:
        await probe.online("alarm-router")
        for payload in [*bad, evidence(5, added_in_a_later_release=True)]:
            await probe.publish(EVIDENCE, payload)
        assert await until(lambda: actor.handled) == [5]
    assert actor.health.totals["rejected"] == len(bad)


async def test_overload_drops_the_oldest_streams_and_serves_decisions_first(house, probe, clock):
    async with running(Recorder(house.configure(), clock=clock)) as actor:
        await probe.online("alarm-router")
        for number in range(inbox.MAX_STREAMED + 20):
            actor.subscriptions.deliver(incoming("stream", str(number)))
        actor.subscriptions.deliver(incoming(EVIDENCE, json.dumps(evidence(1))))
        await clock.advance(3)
        status = await probe.wait_for(STATUS, lambda status: status["totals"]["dropped"] == 20)
    assert actor.handled == [1, *map(str, range(20, inbox.MAX_STREAMED + 20))]
    assert "dropping the oldest" in status["problems"][0]


async def test_a_command_that_lay_in_a_frozen_process_is_not_carried_out(house, probe, monkeypatch):
    async with running(Recorder(house.configure())) as actor:
        await probe.online("alarm-router")
        monkeypatch.setattr(inbox, "SILENCE_SECONDS", 0.1)
        probe.client.publish("command", "stale")
        time.sleep(0.2)  # noqa: ASYNC251  # the freeze itself
        await until(lambda: actor.health.totals["rejected"])
    assert actor.handled == []


async def test_a_subscription_after_the_start_reaches_the_broker(house, probe):
    await probe.publish("late", "news", retain=True)
    async with running(Recorder(house.configure())) as actor:
        await probe.online("alarm-router")
        actor.subscribe_raw("late", actor.on_raw)
        await until(lambda: actor.handled == ["news"])


async def test_a_timer_cancelled_while_it_waits_in_the_inbox_does_not_fire(house):
    fired = []
    async with running(Recorder(house.configure())) as actor:
        doomed = actor.after(0, lambda: fired.append("doomed"))
        actor.after(-1, doomed.cancel)
        actor.after(0.01, lambda: fired.append("later"))
        assert await until(lambda: fired) == ["later"]


async def test_a_crashed_actor_restarts_without_its_neighbours(house, probe):
    config, lives = house.configure(), []

    async def fail():
        raise RuntimeError("a bug")

    def new_life():
        lives.append(Recorder(config))
        return lives[-1]

    async with running(Detector(config)):
        supervisor = asyncio.create_task(Supervisor(new_life).run())
        await probe.online("alarm-router")
        lives[0].spawn(fail())
        await probe.wait_for(STATUS, {"state": "offline", "reason": "crashed: RuntimeError"})
        await probe.wait_for(
            STATUS, lambda status: status["state"] == "online" and status["run"] != lives[0].run_id
        )
        assert {status["state"] for status in probe.values("wavewarden/service/svm-detector/#")} == {"online"}
        supervisor.cancel()
        await asyncio.wait([supervisor])


async def test_a_refusal_at_the_first_start_is_final(house):
    config = house.configure(mqtt={"ca_file": "missing.pem"})
    with pytest.raises(UsageError, match=r"mqtt\.ca_file"):
        await Supervisor(lambda: Recorder(config)).run()


async def test_two_instances_that_claim_one_link_are_reported(house, probe, clock):
    config = house.configure()
    actors = Detector(config, clock=clock), Detector(config, frozenset(["hall"]), clock)
    async with running(actors[0]), running(actors[1]), clock.hurrying():
        for actor in actors:
            status = await probe.wait_for(actor.status_topic, lambda status: status["problems"])
            assert status["problems"] == ["two instances of svm-detector claim hall; split them with --only"]


async def test_another_panel_counts_as_armed_until_it_is_known_to_be_disarmed(house, probe):
    async with running(Detector(house.configure(armed_topic="alarmo/state"))) as actor:
        await probe.online("svm-detector")
        arming = actor.arming
        assert (arming.armed, arming.may_learn) == (True, False)
        steps = [("disarmed", False, True), ("armed_home", True, True), ("unavailable", True, False)]
        for word, *expected in steps:
            await probe.publish("alarmo/state", word)
            await until(lambda expected=expected: [arming.armed, arming.may_learn] == expected)
        assert "unknown" in arming.refusal


async def test_training_runs_elsewhere_and_its_death_is_an_error():
    assert await in_subprocess(os.getpid) != os.getpid()
    with pytest.raises(WavewardenError, match="training failed"):
        await in_subprocess(os._exit, 1)
