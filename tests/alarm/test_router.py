"""The router over a real broker: commands, sensors, detectors and the siren."""

import json
import time

import pytest

from tests.support.house import running
from tests.support.remote import CODE, COMMAND, DETAIL, EVENT, SIREN, STATE, alarm
from tests.support.waiting import until
from wavewarden.alarm_router.access.users import Users
from wavewarden.alarm_router.actor import AlarmRouter
from wavewarden.detection.evidence import EvidencePublisher
from wavewarden.runtime.actor import Actor
from wavewarden.sensors import subscriptions as sensors
from wavewarden_schemas.names import Service


class Detector(Actor):
    service = Service.SVM_DETECTOR

    def start(self):
        self.evidence = EvidencePublisher(self, "link")


async def test_sustained_motion_triggers_and_a_door_sounds_the_siren(remote, probe):
    """Field reports 11 and 12."""
    horn = {"topic": "horn/set", "payload_on": '{"alarm": true}'}
    links = {"lounge": {"source": "serial:/dev/none"}}
    config = remote.house.configure(**alarm(motion_seconds=1, sirens=[horn]), links=links)
    async with running(AlarmRouter(config)), running(Detector(config)) as detector:
        await probe.online("alarm-router")
        await remote.close()
        await remote.do("ARM_AWAY")
        detector.evidence.report("lounge", True, origins=["link:lounge"])
        first = await remote.event("triggered", source="link:lounge", confirmed=False)
        assert (remote.state, probe.values(SIREN)[-1], probe.values("horn/set")) == (
            "triggered",
            "OFF",
            ["OFF"],
        )
        await remote.open()
        await remote.event("confirmed", incident=first["incident"], zones=["lounge", "hall"])
        assert (probe.last(SIREN), probe.last("horn/set")) == ("ON", {"alarm": True})
        await remote.do("DISARM")
        assert (probe.last(SIREN), probe.last("horn/set")) == ("OFF", "OFF")
        [incident] = probe.last("wavewarden/alarm/incidents")["incidents"]
        assert incident["sources"] == ["link:lounge", "sensor:front_door"]

        detector.notice("calibrated", "lounge", "learnt the quiet room")
        await remote.event("notice", reason="calibrated", detail="lounge: learnt the quiet room")


async def test_alarmos_spellings_and_commands_in_order(remote, probe):
    async with remote.router(remote.house.configure(**alarm(code_arm_required=False))):
        mark = probe.mark()
        for command in [
            "arm_night",
            {"command": "disarm", "pin": CODE},
            {"action": "ARM_HOME", "code": None},  # needs no hashing, and must not overtake
            {"cmd": "Arm_Vacation", "pincode": CODE, "skip_delay": True},
            {"state": "DISARM", "password": CODE},
        ]:
            probe.client.publish(COMMAND, command if isinstance(command, str) else json.dumps(command), 1)
        await remote.catch_up()
        assert probe.values(STATE, mark) == [
            "armed_night",
            "disarmed",
            "armed_home",
            "armed_vacation",
            "disarmed",
        ]


async def test_a_command_is_not_carried_out_twice(remote, probe):
    async with remote.router(remote.house.configure(**alarm())):
        await remote.do("DISARM", id="once")
        await remote.do("ARM_AWAY")
        await remote.do("DISARM", id="once")
        await remote.catch_up()
        assert remote.state == "armed_away"


@pytest.mark.parametrize("junk", [b"\xff\xfe", "{", '{"action": "OPEN", "code": "0123"}', "[" * 50])
async def test_an_unreadable_command_is_refused_without_quoting_it(remote, probe, junk, caplog):
    async with remote.router(remote.house.configure(**alarm())):
        await probe.publish(COMMAND, junk)
        assert CODE not in (await remote.event("refused", reason="bad_command"))["detail"]
    assert CODE not in " ".join(caplog.messages)


@pytest.mark.parametrize(("before", "retained"), [("DISARM", "ARM_AWAY"), ("ARM_AWAY", "DISARM")])
async def test_a_retained_command_is_ignored_and_logged(mosquitto, remote, probe, caplog, before, retained):
    """Field report 28."""
    config = remote.house.configure(**alarm())
    async with remote.router(config):
        await remote.do(before)
    state = remote.state
    await probe.publish(COMMAND, {"action": retained, "code": CODE}, retain=True)
    async with running(AlarmRouter(config)):
        await until(lambda: "it is retained" in caplog.text)
        await remote.catch_up()
    assert set(probe.values(STATE)[-2:]) == {state}


async def test_a_flood_of_wrong_codes_costs_five_hashes_and_queues_nothing(
    mosquitto, remote, probe, monkeypatch
):
    lookups, owner_of = [], Users.owner_of
    monkeypatch.setattr(Users, "owner_of", lambda *given: lookups.append(1) or owner_of(*given))
    async with remote.router(remote.house.configure(**alarm())):
        await remote.do("ARM_AWAY")
        began = time.monotonic()
        for guess in range(1000, 1500):
            probe.client.publish(COMMAND, json.dumps({"action": "DISARM", "code": str(guess)}))
        await remote.open()
        await remote.event("triggered")
        await remote.event("locked_out")
        assert "too many wrong codes" in (await remote.send("DISARM"))["detail"]
        refusals = [event for event in remote.events("refused") if event["reason"] == "locked_out"]
        assert len(refusals) <= time.monotonic() - began + 1
    assert (len(lookups), len(remote.events("wrong_code")), remote.state) == (1 + 5, 5, "triggered")


async def test_setting_the_system_clock_changes_no_delay(remote, probe, monkeypatch):
    async with remote.router(remote.house.configure(**alarm(exit_delay=600, entry_delay=2))):
        await remote.do("ARM_AWAY")
        ends, clock = probe.last(DETAIL)["delay_ends"], time.time
        monkeypatch.setattr(time, "time", lambda: clock() + 86_400)
        await probe.wait_for(
            DETAIL, lambda it: (it["delay_ends"] or 0) == pytest.approx(ends + 86_400, abs=1)
        )
        assert remote.state == "arming"
        await remote.do("ARM_AWAY", skip_delay=True)
        await remote.open()
        await remote.event("pending")
        monkeypatch.setattr(time, "time", lambda: clock() - 86_400)
        await remote.hurry(remote.event("triggered"))


async def test_each_sensor_format_reaches_the_panel(remote, probe, monkeypatch):
    monkeypatch.setattr(sensors, "FORWARDED_SILENCE_SECONDS", 1)
    doors = {
        "a": {"kind": "door", "format": "statestream", "topic": "ha/binary_sensor/a/state"},
        "b": {"kind": "door", "entity": "binary_sensor.b"},
        "c": {"kind": "door", "format": "value", "topic": "tele/c", "value_path": "in.0"},
        "d": {"kind": "door", "topic": "zigbee2mqtt/d"},
    }
    async with remote.router(remote.house.configure(sensors=doors, alarm=None)):
        assert (len(probe.last(DETAIL)["unknown_sensors"]), probe.last(DETAIL)["ready"]) == (4, True)
        await probe.publish("ha/binary_sensor/a/state", "on")
        await probe.publish("wavewarden/forwarded/binary_sensor.b", {"state": "on"})
        await probe.publish("tele/c", {"in": ["ON"]})
        await probe.publish("zigbee2mqtt/d", {"occupancy": True})
        await probe.wait_for(DETAIL, {"open_sensors": ["sensor:a", "sensor:b", "sensor:c"], "ready": False})
        for trouble in (
            "b is unavailable: Home Assistant does not forward",
            "d cannot be read: it holds no 'contact'",
        ):
            await remote.hurry(probe.wait_for(EVENT, lambda event, words=trouble: words in event["detail"]))


async def test_a_siren_whose_time_ran_out_in_an_outage_is_switched_off(mosquitto, remote, probe, caplog):
    caplog.set_level("INFO")
    config = remote.house.configure(**alarm(siren_time=3, sirens=[{"topic": "horn"}]))
    async with remote.router(config) as router:
        await remote.close()
        await remote.do("ARM_AWAY")
        await remote.open()
        await probe.wait_for("horn", "ON")
        mark = probe.mark()
        mosquitto.kill()
        await until(lambda: router.health.problems)
        remote.clock.jump(3)
        await until(lambda: "alarm_ended" in caplog.text)
        mosquitto.start()
        await remote.hurry(probe.wait_for("horn", "OFF", since=mark))
