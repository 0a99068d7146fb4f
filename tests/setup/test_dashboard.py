"""`wavewarden dashboard`, and its result in a real Home Assistant and a real browser."""

import asyncio
import json
import re
from pathlib import Path

import pytest
import yaml
from playwright.async_api import async_playwright, expect

from tests.support.house import wavewarden_process
from tests.support.waiting import until
from wavewarden.home_assistant.dashboard import all_devices
from wavewarden.simulation.broker import free_port
from wavewarden.simulation.house import send_csi
from wavewarden.simulation.scene import Scene

FOLDER = Path(__file__).parents[2] / "home-assistant"
EXAMPLE = FOLDER / "wavewarden.example.yaml"


def test_the_example_is_fresh():
    """To refresh it: wavewarden dashboard --config home-assistant/wavewarden.example.yaml"""
    assert (
        wavewarden_process("dashboard", "--config", EXAMPLE).stdout == (FOLDER / "dashboard.yaml").read_text()
    )


def test_the_manual_lists_every_entity(house):
    sections = yaml.safe_load(EXAMPLE.read_text())
    sections["walks"]["supervision"] = {"carer": "ann_keys", "child": "teddy"}
    sections["sensors"] |= {
        it: {"topic": f"zigbee2mqtt/{it}", "kind": it} for it in ("smoke", "gas", "water")
    }
    sections["alarm"] = {
        "modes": {"vacation": {"enabled": True}},
        "sirens": [{"topic": "siren"}],
        "notify": {"ann": {"url": "json://127.0.0.1"}},
        "trial": {"panel_topic": "alarmo/state"},
    }
    made = {
        (it["platform"], key)
        for device in all_devices(house.configure(**sections))
        for key, it in device.entities.items()
    }
    rows = re.findall(
        r"^\|.*\| (\w+) \| (`.*`) \|$", (FOLDER.parent / "docs/home-assistant.md").read_text(), re.MULTILINE
    )
    assert {(platform, key) for platform, keys in rows for key in re.findall(r"\w+", keys)} == made


def test_without_an_alarm_there_is_no_panel_and_a_file_is_never_replaced(house):
    house.configure(links={"hall": {"source": "file:walk.csv"}}, mqtt={"prefix": "flat/2"})
    file = house.folder / "dashboard.yaml"
    assert house.command("dashboard", "--output", file).returncode == 0
    assert "binary_sensor.flat_2_hall_motion" in file.read_text()
    assert "alarm-panel" not in file.read_text()
    file.write_text("mine")
    assert (house.command("dashboard", "--output", file).returncode, file.read_text()) == (2, "mine")


@pytest.mark.parametrize(
    ("sections", "cause"),
    [({}, "makes no entities"), ({"alarm": {}, "home_assistant": {"discovery": False}}, "discovery is off")],
)
def test_with_nothing_to_show_it_says_why(house, sections, cause):
    house.configure(**sections)
    done = house.command("dashboard")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


async def paste(hass, path, text):
    """As the raw configuration editor saves it."""
    async with hass.connect() as api:
        await api.command("lovelace/dashboards/create", url_path=path, title="Alarm")
        await api.command("lovelace/config/save", url_path=path, config=yaml.safe_load(text))


async def signed_in(browser, hass):
    page = await browser.new_page(viewport={"width": 1500, "height": 1300})
    await page.route(lambda url: not url.startswith(hass.url), lambda route: route.abort())
    tokens = {"hassUrl": hass.url, "access_token": hass.token, "expires": 1e14, "expires_in": 1e9}
    await page.add_init_script(f"localStorage.hassTokens = {json.dumps(json.dumps(tokens))}")
    page.set_default_timeout(45_000)
    expect.set_options(timeout=45_000)
    return page


async def test_every_card_works_and_the_keypad_arms(hass, house, probe, chromium):
    sections, port = yaml.safe_load(EXAMPLE.read_text()), free_port()
    for number, name in enumerate(("living_room", "hall", "Küche-кухня"), 1):
        sections["links"][name] = {"source": f"udp://127.0.0.1:{port}", "node": number}
    sections["sensors"]["_skylight_"] = {"topic": "zigbee2mqtt/skylight", "kind": "window"}
    sections["walks"]["supervision"] = {"carer": "ann_keys", "child": "teddy"}
    house.configure(
        **sections
        | {"alarm": {"modes": {"away": {"exit_delay": 0}}}, "home_assistant": {"console_url": "/logbook"}}
    )
    house.add_user()
    house.start()
    hass.api("states/binary_sensor.back_door", {"state": "off"})
    await paste(hass, "the-alarm", text := house.command("dashboard", "--keypad").stdout)
    await paste(hass, "no-keypad", house.command("dashboard").stdout)
    named = set(re.findall(r"entity: (\S+)", text))
    await until(lambda: named <= hass.entities().keys(), lambda: named - hass.entities().keys(), 60)

    radio = asyncio.create_task(send_csi(Scene(), port))
    sighting = {"espresense/devices/c0ffee112233/hall": {"id": "c0ffee112233", "rssi": -60}}
    async with probe.repeating(sighting), async_playwright() as playwright:
        page = await signed_in(await playwright.chromium.launch(executable_path=chromium), hass)
        faults = page.locator("hui-error-card, hui-warning, hui-warning-element, hui-markdown-card ha-alert")
        await page.goto(f"{hass.url}/the-alarm/tuning")
        await expect(page.get_by_text("Calibrate empty room")).to_have_count(3)
        await page.screenshot(path=house.folder / "tuning.png")
        assert await faults.count() == 0

        await page.goto(f"{hass.url}/the-alarm/overview")
        words, sensors = (page.locator("hui-markdown-card").nth(it) for it in (0, 1))
        panel = page.locator("hui-alarm-panel-card")
        await probe.publish("zigbee2mqtt/skylight", {"contact": False})
        await expect(words).to_contain_text(re.compile("Not ready:.*skylight"))
        await expect(sensors).to_contain_text(re.compile("Skylight: open.*Front door: unknown", re.DOTALL))
        for code, event in (("9999", "wrong_code"), ("0123", "refused")):
            await panel.locator("input").fill(code)
            await panel.get_by_text("Arm away").click()
            answer = await probe.wait_for("wavewarden/alarm/event", {"event_type": event})
            await expect(words).to_contain_text(f"Latest: {answer['detail']}")
        await page.locator("hui-tile-card", has_text="Arm away anyway").click()
        await page.locator("dialog-box").get_by_role("button", name="OK", exact=True).click()
        await probe.wait_for("wavewarden/alarm/detail", {"state": "armed_away", "user": "ann"})
        await page.screenshot(path=house.folder / "overview.png")
        assert await faults.count() == 0

        await page.goto(f"{hass.url}/no-keypad/overview")
        await expect(words).to_contain_text("Latest")
        await page.screenshot(path=house.folder / "no-keypad.png")
        assert (await faults.count(), await panel.count()) == (0, 0)
        await page.locator("hui-tile-card", has_text="Panel").click()
        await expect(page).to_have_url(re.compile("/logbook"))
    radio.cancel()
    assert hass.complaints() == []
