"""Lost services, a wiped broker and a faulty network, in an armed house on a driven clock."""

import random
from contextlib import AsyncExitStack

from tests.support.cable import Cable
from tests.support.device_house import AREAS
from tests.support.house import running
from tests.support.probe import Probe
from tests.support.remote import CODE, COMMAND, SIREN
from tests.support.waiting import until
from wavewarden.detection.evidence import EvidencePublisher
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, Problem
from wavewarden_schemas.names import ExternalClient, Service

LINK_SERVICES = (Service.CSI_COLLECTOR, Service.FEATURE_SERVICE, Service.SVM_DETECTOR)


def stand_in(name, home):
    """A service that keeps its heartbeat, and as the detector says that every link is quiet."""

    class StandIn(Actor):
        service = name

        def start(self):
            self.assigned(self.config.links)
            if name is Service.SVM_DETECTOR:
                evidence = EvidencePublisher(self, "link")
                self.every(
                    HEARTBEAT_SECONDS / 2,
                    lambda: [evidence.report(it, False, origins=[]) for it in self.claims],
                )

    return running(StandIn(home.config, clock=home.clock))


async def still_guards(home):
    assert (home.alarms, home.sounded) == ([], False)
    assert [home.state(area) for area in AREAS] == ["armed_away"] * 2
    await home.zigbee.sense("window", contact=False)
    await home.probe.wait_for(SIREN, "ON")


async def test_each_lost_service_is_named_and_is_no_alarm(home):
    home.configure(sections={"links": {"hall": {"source": "serial:/dev/none", "zone": "hall"}}})
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    async with AsyncExitStack() as cleanup:
        lives = {name: await cleanup.enter_async_context(AsyncExitStack()) for name in LINK_SERVICES}
        for name, life in lives.items():
            await life.enter_async_context(stand_in(name, home))
        for name, life in lives.items():
            await life.aclose()
            await home.trouble(f"service:{name}", "not_running")
            await life.enter_async_context(stand_in(name, home))
            await home.soon(lambda: not home.troubles, lambda: home.troubles)
        await still_guards(home)


async def test_a_lost_bridge_is_trouble_and_so_is_each_new_problem_of_it(home, server):
    home.configure(sections={"home_assistant": {"url": "http://127.0.0.1:9", "token": "unused"}})
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    await home.trouble("service:bridge", "not_running")
    async with stand_in(ExternalClient.BRIDGE, home) as bridge:
        for code in ("no_dashboard", "unreachable"):
            bridge.health.set_problem(code, Problem(subject="home_assistant", code=code, cause=code))
            await home.wait(16)
            await until(lambda code=code: server.said("phone", code))
    await still_guards(home)


async def test_a_wiped_broker_is_filled_again(mosquitto, home, server):
    async def retained():
        async with Probe(mosquitto.port, "wavewarden/#") as newcomer:
            await newcomer.publish("nowhere", "")  # answered after the broker has replayed what it keeps
            return {it.topic for it in newcomer.seen if it.retained}

    await home.set_up()
    await home.remote.do("ARM_AWAY")
    before = await retained()
    mosquitto.kill()
    await home.soon(lambda: "broker lost" in server.titles("phone"))
    mark = home.probe.mark()
    mosquitto.start()
    await home.probe.online("alarm-router", since=mark)
    await home.remote.catch_up()
    assert before - await retained() == set()
    await still_guards(home)


async def test_a_disarming_that_waited_for_a_frozen_router_is_dropped(home):
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    home.probe.client.publish(COMMAND, f'{{"action": "DISARM", "code": "{CODE}"}}', 1).wait_for_publish()
    home.clock.jump(12)
    await until(lambda: home.router.health.totals["rejected"])
    await home.clock.advance(2)
    await still_guards(home)


async def test_repeated_and_reordered_messages_raise_no_alarm(home):
    cable = await Cable(home.remote.house.port).open()
    home.configure(sections={"mqtt": {"port": cable.port}})
    await home.set_up()
    await home.remote.do("ARM_AWAY")
    cable.scramble(random.Random(0))
    for battery in range(100, 80, -1):
        await home.zigbee.report("window", battery=battery)
    await until(lambda: cable.tampered >= 20)
    cable.restore()
    await home.wait(5)
    await still_guards(home)
    await home.stop()
    await cable.close()
