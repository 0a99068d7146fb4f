"""A garage, a cat, a tag and a Wi-Fi sensor, set up in Chromium as a householder would."""

import pytest
from playwright.async_api import expect

from tests.settings.first_run import enter_code
from tests.settings.invented_home import ZIGBEE_DEVICES
from tests.settings.launched import CODE, SENSORS
from tests.settings.test_page import press, save, settings_page
from tests.support.probe import Probe
from tests.support.zigbee2mqtt import bridge
from wavewarden_schemas.config.links import SENSOR_KEY_BYTES

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop

WITH_GARAGE = SENSORS | {"garage_door": {"topic": "zigbee2mqtt/garage", "kind": "door", "zone": "garage"}}


def areas(home):
    return {name: set(it.zones) for name, it in home.config.alarm.areas.items()}


async def offered(field):
    await field.focus()
    return await field.evaluate("it => [...it.list.options].map(it => it.value)")


async def test_naming_the_garage_as_an_area_puts_the_other_rooms_in_the_house(house, visit):
    async with settings_page(house, visit, "rooms", sensors=WITH_GARAGE) as (home, page):
        await page.get_by_label("Name of a new area").fill("Garage")
        await press(page, "Add area")
        await expect(page.get_by_label("Living room belongs to")).to_have_value("house")
        await page.get_by_label("Garage belongs to").select_option("house")
        await press(page, "Save…")
        await expect(page.locator(".error")).to_contain_text("move a room into this area")
        await page.get_by_label("Garage belongs to").select_option("garage")
        await page.get_by_label("Hall belongs to").select_option("garage")
        await save(page)
        assert areas(home) == {"house": {"living_room"}, "garage": {"garage", "hall"}}


async def test_a_room_that_has_lost_its_last_sensor_can_leave_its_area(house, visit):
    alarm = {"areas": {"house": {"zones": ["hall", "living_room"]}, "garage": {"zones": ["garage"]}}}
    async with settings_page(house, visit, "sensors", sensors=WITH_GARAGE, alarm=alarm) as (home, page):
        await page.locator("summary", has_text="Bay window").click()
        await press(page, "Remove")
        await press(page, "Save…")
        await page.locator(".line", has_text="No sensor is in it any more").get_by_role("button").click()
        await save(page)
        assert areas(home) == {"house": {"hall"}, "garage": {"garage"}}


async def test_the_cat_s_rooms_stand_beside_those_that_are_watched_at_night(house, visit):
    async with settings_page(house, visit, "movers") as (home, page):
        await page.get_by_role("group", name="Watch motion at night in").get_by_label("Hall").check()
        await page.get_by_role("group", name="The pet roams").get_by_label("Living room").check()
        await save(page)
        alarm = home.config.alarm
        assert (alarm.modes.night.motion_zones, alarm.zones["living_room"].pet_roams) == (["hall"], True)


async def test_a_zigbee_button_is_picked_from_a_list_and_needs_a_real_user(house, visit):
    async with Probe(house.port) as probe:
        await bridge(probe, *ZIGBEE_DEVICES)
    async with settings_page(house, visit, "keypads") as (home, page):
        await page.get_by_label("Name of a new tag or button").fill("Bedside")
        await press(page, "Add tag or button")
        device, user = page.get_by_label("Zigbee2MQTT device"), page.get_by_label("User", exact=True)
        assert await offered(device) == ["zigbee2mqtt/Bedside"]
        await device.fill("zigbee2mqtt/Bedside")
        assert await offered(page.get_by_label("Press")) == ["single", "double"]
        await page.get_by_label("Press").fill("double")
        await user.fill("Anne")
        await press(page, "Add Hall keypad")
        await press(page, "Save…")
        await enter_code(page, CODE, "Save")
        await expect(page.locator(".setting .error")).to_have_text("There is no such user; choose from Ann.")
        await user.fill("ann")
        await save(page)
        alarm = home.config.alarm
        assert (alarm.buttons["bedside"].press, list(alarm.keypads)) == ("double", ["hall_keypad"])


async def test_a_trial_says_when_it_has_nothing_to_follow(house, visit):
    async with settings_page(house, visit, "trial") as (_, page):
        await expect(page.get_by_text("you arm it yourself")).to_be_visible()


async def test_a_wifi_sensor_s_yaml_is_shown_again_for_a_code(house, visit):
    key = "ab" * SENSOR_KEY_BYTES
    links = {"study": {"source": "udp://127.0.0.1:5005", "key": key}}
    async with settings_page(house, visit, "wifi", links=links, services=["alarm-router"]) as (home, page):
        refused = await home.call(
            "wifi-sensor-yaml", name="study", chip="esp32", host="a.example", code="9999"
        )
        assert refused["refused"]
        assert key not in str(refused)
        await page.locator("summary", has_text="Study").click()
        await press(page, "Flash it again")
        await page.get_by_label("This machine's address").fill("alarm.example")
        await page.get_by_label("Wavewarden's repository").fill("https://github.com/owner/wavewarden")
        await press(page, "Make its YAML…")
        await enter_code(page, CODE, "Show")
        await expect(page.locator("pre")).to_contain_text(key)
        await expect(page.locator("pre")).to_contain_text("source: github://owner/wavewarden")
