"""`wavewarden doctor` while services run, and after they have died."""

import pytest

from tests.setup.doctor_report import KEYS, SIGHTING, doctor, radio, says, zigbee
from tests.support.zigbee2mqtt import bridge, paired
from wavewarden.runtime.registry import needed_services
from wavewarden.setup.doctor.doctor import Doctor


async def test_a_running_house_passes_until_something_breaks(house, probe):
    await bridge(probe, paired("front", "contact"), paired("back", "contact"))
    async with radio() as source, probe.repeating(SIGHTING):
        links, sensors = {"hall": {"source": source, "node": 1}}, {"front": zigbee("front")}
        sections = {
            "links": links,
            "sensors": sensors,
            "tags": {"keys": {"id": KEYS}},
            "walks": {},
            "alarm": {"sirens": [{"topic": "horn"}], "notify": {"ann": {"url": "json://127.0.0.1:9"}}},
        }
        config = house.configure(**sections)
        house.add_user()
        house.start(*(service for service in needed_services(config) if service != "mold-detector"))
        detector = house.start("mold-detector")
        for service in needed_services(config):
            await probe.online(service)
        await probe.publish("zigbee2mqtt/front", {"contact": True})  # not retained, so only the router knows
        await probe.wait_for("wavewarden/link/hall/motion", {"motion": False, "problem": None})
        await probe.wait_for("wavewarden/link/hall/health", lambda health: health["rate"] > 5)
        await probe.publish("zigbee2mqtt/front/availability", "online", retain=True)
        await probe.wait_for("wavewarden/alarm/detail", {"ready": True, "unknown_sensors": []})
        report = await doctor(house)
        remarks = [subject for subject, line in report.items() if not line.startswith("ok")]
        assert remarks == ["broker", "privacy"]  # the test's broker asks for no login
        assert {*needed_services(config), "link hall", "tag keys", "alarm"} < report.keys()
        says(report, {"sensor front": ("ok", "closed")})

        detector.kill()
        await probe.wait_for("wavewarden/service/mold-detector/+/status", {"state": "offline"})
        links["new"], sensors["back"] = {"source": source, "node": 2}, zigbee("back")
        house.file = house.file.with_name("other.yaml")  # which the running services do not follow
        house.configure(**sections)
        expected = {
            "mold-detector": ("fail", "not running", "wavewarden run mold-detector"),
            "csi-collector": ("fail", "does not serve new", "restart"),
            "link hall": ("ok",),
            "link new": ("note", "restart"),
            "alarm": ("fail", "link:new, sensor:back", "restart"),
        }
        says(await doctor(house), expected)


async def test_what_a_dead_router_left_on_the_broker_is_not_believed(house, probe):
    sensors = {"front": {"topic": "door", "format": "value", "kind": "door"}}
    house.configure(sensors=sensors, alarm={"sirens": [{"topic": "horn"}]})
    router = house.start()
    await probe.online("alarm-router")
    await probe.publish("door", "closed")
    await probe.wait_for("wavewarden/alarm/detail", {"unknown_sensors": []})
    assert "wavewarden user add" in "".join((await doctor(house)).values())
    router.kill()
    await probe.wait_for("wavewarden/service/alarm-router/+/status", {"state": "offline"})
    report = await doctor(house)
    says(report, {"services": ("fail", "nothing is watched"), "sensor front": ("note",)})
    assert "alarm" not in report


STATUS_TOPIC = "wavewarden/service/trajectory-identifier/main/status"
ONLINE = {"service": "trajectory-identifier", "instance": "main", "state": "online", "run": "0123456789ab"}
CAUSE = "the model cannot be read; walks go unjudged"


@pytest.mark.parametrize(
    ("told", "fix"),
    [
        ({"problem_details": [{"subject": "model", "code": "unreadable", "cause": CAUSE}]}, "see its log"),
        ({"problem_details": [{"subject": "model", "code": "old", "cause": CAUSE, "fix": "a; b"}]}, "a; b"),
        ({"problems": [CAUSE]}, "see its log"),
    ],
    ids=["no fix", "a fix", "an older release"],
)
async def test_half_a_sentence_is_never_offered_as_a_fix(house, probe, told, fix):
    async with probe.repeating({STATUS_TOPIC: ONLINE | told}):
        results = await Doctor(house.configure(walks={})).run(0)
    assert ("trajectory-identifier", "fail", CAUSE, fix) in results


async def test_a_retained_online_without_a_heartbeat_is_not_believed(house, probe, clock):
    """After a power cut only the broker may return, and it sends no will."""
    await probe.publish(STATUS_TOPIC, ONLINE, retain=True)
    async with clock.hurrying(step=0.02):
        results = await Doctor(house.configure(walks={}), clock).run(0)
    assert [it.verdict for it in results if it.subject == "services"] == ["fail"]
