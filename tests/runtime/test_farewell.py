"""A detector that is stopped leaves no retained "all clear" for users' rules to believe."""

from tests.support.house import running
from tests.support.waiting import until
from wavewarden.mold_detector.actor import MoldDetector
from wavewarden.rssi_collector.actor import RssiCollector
from wavewarden.trajectory_identifier.actor import TrajectoryIdentifier

WALKER = "wavewarden/walker/state"


async def test_a_tag_is_unknown_once_its_detector_has_stopped(house, probe):
    config, state = house.configure(tags={"keys": {"id": "c0:ff:ee:11:22:33"}}), "wavewarden/tag/keys/state"

    async def present():
        await probe.publish("wavewarden/receiver/hall/reading", {"id": "c0:ff:ee:11:22:33", "rssi": -60})
        return (probe.last(state) or {}).get("present")

    async with running(RssiCollector(config)), running(MoldDetector(config)) as actor:
        await until(present)
    await probe.wait_for(actor.status_topic, {"state": "offline"})
    assert probe.last(state)["present"] is None


async def test_the_walker_is_unknown_once_its_identifier_has_stopped(house, probe):
    config = house.configure(walks={}, sensors={"hall": {"topic": "zigbee2mqtt/hall", "kind": "motion"}})
    async with running(TrajectoryIdentifier(config)) as actor:
        await probe.online("trajectory-identifier")
        await probe.publish("zigbee2mqtt/hall", {"occupancy": False})
        await probe.wait_for(WALKER, {"walking": False})
    await probe.wait_for(actor.status_topic, {"state": "offline"})
    assert probe.last(WALKER)["walking"] is None
