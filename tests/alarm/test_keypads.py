"""Keypads, buttons and NFC tags, through the broker."""

import pytest

from tests.support.keypad import KeypadStandIn
from tests.support.remote import CODE, DETAIL, SIREN, STATE, alarm
from wavewarden.config.loader import ConfigError
from wavewarden_schemas.messages.access import ButtonPress, UserRequest

KEYPADS = {"hall": {"device": "zigbee2mqtt/hall_keypad"}}
TAG = "6e1f0c52-3a57-4c0e-9d41-0b7a5f3c2d19"
BUTTONS = {
    "door_tag": {"nfc_tag": TAG, "user": "Ann"},
    "bedside": {"device": "zigbee2mqtt/bedside", "press": "double", "action": "arm_night", "user": "ann"},
    "help": {"device": "zigbee2mqtt/help", "action": "panic"},
}


async def test_a_keypads_lights_follow_the_delays_and_refusals(remote):
    keypad = KeypadStandIn(remote.probe)
    async with remote.router(remote.house.configure(**alarm(300, 20, keypads=KEYPADS))):
        await keypad.shows("disarm")
        await remote.open()
        assert await keypad.press("arm_all_zones", CODE) == "not_ready"
        await remote.close()
        assert await keypad.press("arm_all_zones") == "invalid_code"
        assert await keypad.press("arm_all_zones", CODE) == "arm_all_zones"
        assert await keypad.shows("exit_delay") == 255
        await remote.do("ARM_AWAY", skip_delay=True)
        await keypad.shows("arm_all_zones")
        await remote.open()
        assert 10 <= await keypad.shows("entry_delay") <= 20
        assert await keypad.press("disarm", "9999", times=3) == "invalid_code"
        assert await keypad.press("disarm", CODE) == "disarm"
        await keypad.shows("disarm")
        assert (len(remote.events("wrong_code")), remote.events("disarmed")[0]["user"]) == (1, "ann")

        await remote.probe.publish(keypad.topic, {"action": "emergency"})
        await keypad.shows("in_alarm")


async def test_a_keypad_is_set_again_when_zigbee2mqtt_returns_and_is_trouble_while_lost(remote):
    keypad = KeypadStandIn(remote.probe)
    config = remote.house.configure(alarm={"keypads": KEYPADS})
    async with remote.router(config):
        await remote.do("ARM_NIGHT")
        await keypad.shows("arm_night_zones")
        await remote.probe.publish("zigbee2mqtt/bridge/state", {"state": "offline"})
        await remote.hurry(remote.probe.wait_for(DETAIL, lambda it: "keypad:hall" in str(it["troubles"])))
        mark = remote.probe.mark()
        await remote.probe.publish("zigbee2mqtt/bridge/state", {"state": "online"})
        await remote.probe.wait_for(
            f"{keypad.topic}/set", {"arm_mode": {"mode": "arm_night_zones"}}, since=mark
        )
    await remote.probe.publish(keypad.topic, {"action": "disarm", "action_code": CODE}, retain=True)
    async with remote.router(config):
        assert remote.state == "armed_night"


async def test_a_tag_toggles_as_its_user_until_it_is_revoked(remote):
    def scan(secret=TAG):
        return remote.ask(ButtonPress(button="door_tag", secret=secret))

    async with remote.router(remote.house.configure(**alarm(buttons=BUTTONS))):
        assert [(await scan()).status for _ in range(3)] == ["done"] * 3
        assert (await remote.event("armed"))["user"] == "ann"
        await remote.clock.advance(6)
        assert remote.state == "armed_away"
        assert {(await scan(guess)).reason for guess in ("", "another tag")} == {"wrong_code"}
        assert (await remote.ask(UserRequest(action="revoke", code=CODE, name="door_tag"))).revoked == [
            "door_tag"
        ]
        assert (await scan()).reason == "revoked"
        assert remote.house.command("user", "revoke", "door_tag", "--undo").returncode == 0
        await scan()
        assert (await remote.event("disarmed"))["user"] == "ann"
        remote.house.command("user", "disable", "ann")
        await remote.clock.advance(6)
        assert (await scan()).status == "refused"
    assert TAG.encode() not in b"".join(seen.payload for seen in remote.probe.seen)


async def test_only_the_named_press_counts_and_panic_works_during_a_lockout(remote):
    async with remote.router(remote.house.configure(**alarm(buttons=BUTTONS))):
        for report in ({"action": "single"}, {"battery": 50}, "[not a report"):
            await remote.probe.publish("zigbee2mqtt/bedside", report)
        await remote.catch_up()
        assert remote.state == "disarmed"
        await remote.probe.publish("zigbee2mqtt/bedside", {"action": "double"})
        await remote.probe.wait_for(STATE, "armed_night")
        for guess in range(5):
            await remote.send("DISARM", f"999{guess}")
        await remote.event("locked_out")
        await remote.probe.publish("zigbee2mqtt/help", {"action": "emergency"})
        await remote.probe.wait_for(SIREN, "ON")


@pytest.mark.parametrize(
    ("button", "complaint"),
    [
        ({"nfc_tag": TAG}, "name the user"),
        ({"user": "ann"}, "give one of"),
        ({"entity": "event.hall", "user": "ann"}, "give press"),
        ({"nfc_tag": TAG, "user": "ann", "area": "shed"}, "no area shed"),
    ],
)
def test_a_button_that_could_not_work_is_an_error(house, button, complaint):
    with pytest.raises(ConfigError, match=complaint):
        house.configure(**alarm(buttons={"one": button}))
