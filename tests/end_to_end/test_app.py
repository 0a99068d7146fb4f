"""From an installed app to a break-in and beyond, in Chromium, with Mosquitto and a real Home Assistant."""

import asyncio
import re

import aiohttp
import yaml
from playwright.async_api import async_playwright, expect

from tests.settings.first_run import complete_first_run
from tests.support.hass_devices import add_entity, add_zigbee_keypad, report
from tests.support.keypad import KeypadStandIn
from tests.support.phone import Phone
from tests.support.supervisor import SLUG, Supervisor
from tests.support.waiting import until
from tests.support.zigbee2mqtt import bridge, paired

DOOR, WINDOW, SIREN = "binary_sensor.front_door", "binary_sensor.bay_window", "siren.hall_siren"
PANEL = "alarm_control_panel.wavewarden_alarm_panel"
STATE = "wavewarden/alarm/state"
CODE = "0731905"


class Household:
    """What its people and devices do. The siren is one that Home Assistant switches, and reports back."""

    def __init__(self, hass, probe, app, phone):
        self.hass, self.probe, self.app, self.phone = hass, probe, app, phone

    async def press(self, button, headline):
        await self.app.locator("#panel").get_by_role("button", name=re.compile(f"^{button}")).click()
        code = self.app.get_by_role("dialog").get_by_label("Code", exact=True)
        await code.fill(CODE)
        await code.press("Enter")
        await expect(self.app.locator("#panel h2")).to_have_text(headline)

    async def is_guarded(self, since):
        """Armed, with every sensor verified again."""
        await self.hass.wait_for(PANEL, "armed_away")
        await self.probe.wait_for(f"wavewarden/forwarded/{WINDOW}", {"state": "off"}, since=since)

        def verified():
            sources = (self.probe.last("wavewarden/alarm/sources") or {}).get("sources", [])
            return sources and all(it["verified"] and it["state"] == "clear" for it in sources)

        await until(verified, lambda: self.probe.last("wavewarden/alarm/sources"))
        await expect(self.app.locator("#panel h2")).to_have_text("Armed away")

    async def break_in_and_disarm(self):
        self.phone.notifications.clear()
        await report(self.hass, self.probe, WINDOW, "on")
        await self.hass.wait_for(SIREN, "on")
        await expect(self.app.locator("#panel h2")).to_have_text("Alarm")
        urgent = await until(
            lambda: [it for it in self.phone.notifications if it["data"]["channel"] == "alarm_stream"],
            lambda: self.phone.notifications,
        )
        assert len(urgent) == 1
        assert "window" in urgent[0]["message"].lower()
        assert {"action": "URI", "title": "Disarm", "uri": f"/{SLUG}"} in urgent[0]["data"]["actions"]
        await self.press("Disarm", "Disarmed")
        await self.hass.wait_for(SIREN, "off")
        await report(self.hass, self.probe, WINDOW, "off")


async def furnish(hass, probe):
    await add_entity(hass, probe, DOOR, "Hall", device_class="door")
    await add_entity(hass, probe, WINDOW, "Living room", device_class="window")
    await add_entity(hass, probe, SIREN, "Hall", state_topic="house/hall_siren/set")
    for sensor in (DOOR, WINDOW):
        await report(hass, probe, sensor, "off")


async def shorten_the_exit_delay(supervisor, probe):
    """By hand, as in a file editor."""
    settings, start = yaml.safe_load(supervisor.file.read_text()), probe.mark()
    settings["alarm"] = (settings["alarm"] or {}) | {"modes": {"away": {"exit_delay": 0}}}
    applied = supervisor.log.read_text().count("applied the changed settings")
    supervisor.file.write_text(yaml.safe_dump(settings))
    await until(lambda: supervisor.log.read_text().count("applied the changed settings") > applied)
    await probe.wait_for(f"wavewarden/forwarded/{WINDOW}", since=start)


async def test_first_run_a_break_in_and_every_restart_while_armed(hass, probe, chromium, tmp_path):
    await furnish(hass, probe)
    await bridge(probe, paired("hall_keypad", "action_code"))
    await add_zigbee_keypad(hass, probe, "hall_keypad", "0x0015bc0043000001")
    with Phone(hass, "anns_phone") as phone:
        async with Supervisor(tmp_path, hass.broker, hass) as supervisor, async_playwright() as playwright:
            await supervisor.start_app()
            async with aiohttp.request("GET", f"http://127.0.0.1:{supervisor.app_port}/") as stranger:
                assert stranger.status == 403
            page = await (await playwright.chromium.launch(executable_path=chromium)).new_page()
            page.set_default_timeout(40_000)
            expect.set_options(timeout=40_000)
            await page.goto(supervisor.frame_url)
            home = Household(hass, probe, page.frame_locator("iframe"), phone)
            await complete_first_run(home.app, "Ann", CODE)
            await shorten_the_exit_delay(supervisor, probe)
            await page.reload()  # or it would do so by itself, in the middle of a click
            await home.press("Arm away", "Armed away")
            await home.break_in_and_disarm()

            await hass.wait_for("sensor.hall_keypad_action_code", None)
            assert await KeypadStandIn(probe).press("disarm", CODE) == "disarm"

            await home.press("Arm away", "Armed away")
            armed = probe.mark()
            await asyncio.to_thread(hass.restart)
            await home.is_guarded(since=armed)

            start = probe.mark()
            hass.broker.restart()  # it forgets all, so the devices announce themselves again
            await furnish(hass, probe)
            await home.is_guarded(since=start)

            supervisor.kill_app()
            await hass.wait_for(PANEL, "unavailable")
            start = probe.mark()
            await supervisor.start_app()
            await home.is_guarded(since=start)

            assert set(probe.values(STATE, armed)) == {"armed_away"}
            assert "ON" not in str(probe.values("house/hall_siren/set", armed))
            await home.break_in_and_disarm()
            assert CODE not in supervisor.log.read_text()
    assert [it.topic for it in probe.seen if CODE.encode() in it.payload] == ["zigbee2mqtt/hall_keypad"]
    await asyncio.to_thread(hass.stop)  # so that the recorder has written everything
    assert hass.files_holding(CODE) == []
