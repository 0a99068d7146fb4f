"""Areas, hazards and movers as users see them, through the broker."""

from tests.support.house import running
from tests.support.remote import DETAIL, SENSORS, SIREN, STATE, alarm
from tests.support.waiting import until
from wavewarden.detection.arming import ArmedState
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.names import Service

AREAS = {"house": {"zones": ["hall"]}, "garage": {"zones": ["study"]}}


async def test_each_area_has_its_topics_under_the_master(remote):
    async with remote.router(remote.house.configure(**alarm(areas=AREAS))):
        await remote.close("window")
        await remote.do("ARM_AWAY", area="garage")
        await remote.probe.wait_for(STATE, "armed_custom_bypass")
        await remote.open("window")
        await remote.event("siren_on", area="garage")
        last = {
            topic: remote.probe.last(f"wavewarden/alarm/{topic}")
            for topic in ("house/state", "house/siren", "garage/state", "garage/siren")
        }
        assert list(last.values()) == ["disarmed", "OFF", "triggered", "ON"]
        assert (remote.state, remote.probe.last(SIREN)) == ("triggered", "ON")
        assert remote.probe.last("wavewarden/alarm/garage/detail")["last_alarm"]["cause"] == "window opened"


async def test_a_vacuum_explains_motion_and_a_leak_sounds_nothing(remote):
    sections = alarm(movers={"robot": {"entity": "vacuum.robot"}})
    sections["sensors"] = SENSORS | {"sink": {"topic": "zigbee2mqtt/sink", "kind": "water"}}
    async with remote.router(remote.house.configure(**sections)):
        await remote.motion(on=False)
        await remote.do("ARM_AWAY")
        await remote.probe.publish("wavewarden/forwarded/vacuum.robot", {"state": "cleaning"})
        await remote.motion()
        await remote.probe.publish("zigbee2mqtt/sink", {"water_leak": True})
        await remote.event("noted", reason="mover")
        await remote.event("hazard", hazard="water")
        assert (remote.state, remote.probe.last(SIREN)) == ("armed_away", "OFF")
        assert remote.probe.last(DETAIL)["movers"][0]["entity"] == "vacuum.robot"


class Detector(Actor):
    service = Service.SVM_DETECTOR
    panel = None

    def start(self):
        self.panel = ArmedState(self)


async def test_detectors_count_any_armed_area_but_learn_on_while_only_the_garage_is(remote):
    sections = alarm(areas=AREAS | {"house": {"zones": ["hall", "attic"]}})
    sections["sensors"] = SENSORS | {"attic": {"topic": "zigbee2mqtt/attic", "kind": "motion"}}
    config = remote.house.configure(**sections)
    async with remote.router(config), running(Detector(config)) as detector:
        await remote.do("ARM_AWAY", area="garage")
        await until(lambda: detector.panel and detector.panel.armed and detector.panel.may_learn)
        assert "part of the home is armed" in detector.panel.refusal
        await remote.do("ARM_AWAY", area="house")
        await remote.do("DISARM", area="garage")
        await until(lambda: detector.panel.state == "armed_custom_bypass" and not detector.panel.may_learn)
