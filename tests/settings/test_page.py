"""First run and the settings in Chromium, with the real services and broker behind them."""

import json
import re
from contextlib import asynccontextmanager

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from tests.console.served import PHONE
from tests.settings.first_run import enter_code, go_on, reach_the_test
from tests.settings.invented_home import ZIGBEE_DEVICES, family_home
from tests.settings.launched import CODE, SENSORS, launched, raise_alarm
from tests.settings.test_proposal import alarmo_file
from tests.support.probe import Probe
from tests.support.radio import SignedRadio
from tests.support.waiting import until
from tests.support.zigbee2mqtt import bridge
from wavewarden.alarm_router.access.users import read_users
from wavewarden.simulation.broker import free_port
from wavewarden_schemas.config.links import SENSOR_KEY_BYTES

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop


@asynccontextmanager
async def settings_page(house, visit, name, device=None, **sections):
    async with (
        Probe(house.port) as probe,
        launched(house, probe, **{"sensors": SENSORS, "alarm": {}} | sections) as home,
    ):
        page = await visit(home, **device or {})
        await open_page(page, name)
        yield home, page


async def open_page(page, name):
    await page.evaluate("name => location.hash = `#settings/${name}`", name)
    await expect(page.locator(".settings .page > h2")).to_be_visible()
    if "wifi-sensor" not in name:
        await expect(page.locator(".menu [aria-current]")).to_have_attribute("href", f"#settings/{name}")


def press(page, name):
    return page.get_by_role("button", name=name, exact=True).click()


async def save(page):
    await press(page, "Save…")
    await enter_code(page, CODE, "Save")
    await expect(page.get_by_text("Saved. The changes apply at once.")).to_be_visible()


async def test_first_run_ends_with_a_tested_and_armed_alarm(house, visit):
    invented = family_home()
    async with Probe(house.port) as probe, invented.serving() as section:
        await bridge(probe, *ZIGBEE_DEVICES)
        async with launched(house, probe, user=False, home_assistant=section) as home:
            page = await visit(home, **PHONE)
            await expect(page.get_by_role("checkbox", name="Fridge door")).not_to_be_checked()
            await page.get_by_role("checkbox", name="Shed door").uncheck()
            await page.get_by_label("What Back door senses").select_option("window")
            await go_on(page, "Your household")
            await page.get_by_label("We have a pet").check()
            await go_on(page, "Your last ten days")
            await expect(page.get_by_text("hours with everyone out")).to_be_visible()
            await go_on(page, "Your household", "Back")
            await go_on(page, "Found 10 sensors", "Back")
            await reach_the_test(page)

            config = home.config
            assert (config.alarm.pets, config.sensors["back_door"].kind) == (True, "window")
            assert {"shed_door", "fridge_door"}.isdisjoint(config.sensors)
            assert config.alarm.keypads["hall_keypad"].device == "zigbee2mqtt/Hall keypad"
            assert read_users(config.data_dir).owner_of(CODE).name == "Ann"

            door = page.locator(".settings .line", has_text="Front door")
            await expect(door).to_contain_text("Open it")
            for closed in (True, False, True):
                await probe.publish("zigbee2mqtt/Front door", {"contact": closed})
            await expect(door).to_contain_text("Works")
            await page.get_by_role("button", name="Send a test").click()
            await until(lambda: any(it["service"] == "mobile_app_anns_phone" for it in invented.calls))
            await page.get_by_role("button", name="Sound it").click()
            await until(
                lambda: any((it["domain"], it["service"]) == ("siren", "turn_on") for it in invented.calls)
            )

            await go_on(page, "All set")
            await press(page, "Arm away")
            await probe.wait_for("wavewarden/alarm/state", "arming")
            await expect(page.locator("[data-view=now]")).to_be_visible()


async def test_an_error_shows_beside_its_field_and_another_editor_s_change_is_kept(house, visit):
    async with settings_page(house, visit, "modes") as (home, page):
        delay = page.get_by_label("Time to leave").first
        await delay.fill("soon")
        await open_page(page, "sensors")
        await press(page, "Save…")
        await expect(delay).to_have_attribute("aria-invalid", "true")
        await expect(page.locator(".setting .error")).to_have_text("Must be a number, with no unit.")

        await delay.fill("12,5")
        await home.save({"alarm.pets": True})
        await press(page, "Save…")
        await enter_code(page, "9999", "Save")
        await expect(page.get_by_role("dialog").locator("output")).to_contain_text(
            re.compile("wrong", re.IGNORECASE)
        )
        await enter_code(page, CODE, "Save")
        await expect(page.get_by_text("Somebody else has saved")).to_be_visible()
        await save(page)
        assert (home.config.alarm.pets, home.config.alarm.modes.away.exit_delay) == (True, 12.5)


async def test_sensors_are_added_changed_and_removed_with_their_rules(house, visit):
    rules = {"sources": {"bay_window": {"allow_open": True}}}
    async with (
        family_home().serving() as section,
        settings_page(house, visit, "sensors", alarm=rules, home_assistant=section) as (home, page),
    ):
        await press(page, "Add Back door")
        await page.locator("summary", has_text="Bay window").click()
        await press(page, "Remove")
        await page.locator("summary", has_text="Front door").click()
        await page.get_by_label("Room", exact=True).fill("<b>Front porch")
        await page.get_by_text("More settings").first.click()
        await page.get_by_label("Reaction").select_option("instant")
        await save(page)
    config = home.config
    assert {name: it.zone for name, it in config.sensors.items()} == {
        "front_door": "b_front_porch",
        "hall_motion": "hall",
        "back_door": "kitchen",
    }
    assert {name: it.role for name, it in config.alarm.sources.items()} == {"front_door": "instant"}


async def test_after_a_false_alarm_a_change_is_tried_before_it_is_saved(house, visit):
    async with settings_page(house, visit, "sensors") as (_, page), Probe(house.port) as probe:
        incident = await raise_alarm(probe)
        await page.evaluate("id => location.hash = `#settings/false-alarm/${id}`", incident)
        await page.get_by_label("Only log it").check()
        await press(page, "Try it on past incidents")
        await expect(page.locator(".past li")).to_contain_text("Siren → no alarm")


async def test_a_cleaner_gets_a_code_for_tuesday_mornings(house, visit):
    async with settings_page(house, visit, "users") as (home, page):
        await press(page, "Unlock")
        await enter_code(page, CODE, "Unlock")
        new = page.locator("details.entry", has_text="Add a user")
        await new.locator("summary").first.click()
        await new.get_by_label("Name").fill("Cleaner")
        await new.get_by_label("Code", exact=True).fill("4455")
        await new.get_by_label("Works until").fill("2999-03-01")
        await new.get_by_role("button", name="Add hours").click()
        await new.get_by_label("Tue").check()
        await press(page, "Add user")
        await expect(page.locator("summary", has_text="Cleaner")).to_contain_text("Tue 09:00")
        cleaner = read_users(home.config.data_dir).find("Cleaner")
        assert (str(cleaner.until), cleaner.schedule[0].days) == ("2999-03-01", ["tue"])


async def test_the_floor_plan_is_drawn_by_dragging_and_with_the_keyboard(house, visit):
    async with settings_page(house, visit, "floor-plan") as (home, page):

        async def drag(*places):
            to_screen = """(svg, place) => {
                const { x, y } = new DOMPoint(...place).matrixTransform(svg.getScreenCTM());
                return [x, y];
            }"""
            start, end = [await page.locator(".plan-editor").evaluate(to_screen, it) for it in places]
            await page.mouse.move(*start)
            await page.mouse.down()
            await page.mouse.move(*end, steps=3)
            await page.mouse.up()

        await drag([1, 1], [4, 3])
        await page.get_by_label("Name of this room").fill("Hall")
        await drag([4, 3], [5, 5])
        await press(page, "Front door")
        await drag([3, 3], [1, 2])
        await page.locator(".plan-editor .sensors").press("ArrowDown")
        await save(page)
        plan = home.config.walks.floor_plan
        assert plan.rooms == {"hall": [(1, 1), (5, 1), (5, 5), (1, 5)]}
        assert plan.sensors == {"front_door": (1, 2.25)}


async def test_alarmo_s_file_becomes_changes_to_save_and_a_trial_starts(house, visit):
    async with settings_page(house, visit, "trial") as (home, page):
        file = {
            "name": "alarmo.storage",
            "mimeType": "text/plain",
            "buffer": alarmo_file({"loft": {}}).encode(),
        }
        await page.locator("[type=file]").set_input_files(file)
        await expect(page.get_by_text("1 of its 1 sensors are taken over")).to_be_visible()
        await press(page, "Start a trial week")
        await save(page)
        config = home.config
        assert (set(config.sensors), config.alarm.modes.away.exit_delay) == ({*SENSORS, "loft"}, 45)
        assert config.alarm.trial


async def test_a_wifi_sensor_is_seen_to_start_sending(house, visit):
    port = free_port()
    links = {"study": {"source": f"udp://127.0.0.1:{port}", "key": "ab" * SENSOR_KEY_BYTES}}
    async with settings_page(house, visit, "wifi", links=links) as (_, page):
        await page.locator("summary", has_text="Study").click()
        await press(page, "Help me place it")
        await expect(page.get_by_text("Waiting")).to_be_visible()
        with SignedRadio(port, [links["study"]["key"]]):
            await expect(page.get_by_text("packets a second")).to_be_visible()


async def test_a_new_wifi_sensor_is_saved_with_the_key_of_its_yaml(house, visit):
    """No collector runs, since it would listen on the usual port of every interface."""
    async with settings_page(house, visit, "add-wifi-sensor", services=["alarm-router"]) as (home, page):
        await page.get_by_label("Room").fill("Living Room")
        await press(page, "Make its YAML…")
        await expect(page.get_by_text("A board cannot reach Wavewarden at that address")).to_be_visible()
        await page.get_by_label("This machine's address").fill("alarm.example")
        await press(page, "Make its YAML…")
        await enter_code(page, CODE, "Add")
        await expect(page.get_by_text("Waiting")).to_be_visible()
        link = home.config.links["living_room"]
        assert link.zone == "living_room"
        await expect(page.locator("pre")).to_contain_text(link.key.get_secret_value())


async def test_a_finger_draws_a_room(house, visit):
    async with settings_page(house, visit, "floor-plan", PHONE) as (_, page):
        area = await page.locator(".plan-editor").bounding_box()
        screen = await page.context.new_cdp_session(page)
        for kind, far in (("touchStart", 30), ("touchMove", 80), ("touchMove", 130), ("touchEnd", None)):
            points = [{"x": area["x"] + far, "y": area["y"] + far}] if far else []
            await screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        await expect(page.locator(".plan-editor .rooms")).to_contain_text(re.compile(r"4[.\d]* . 4[.\d]* m"))


async def test_one_button_downloads_a_backup_and_one_restores_it(house, visit):
    async with settings_page(house, visit, "backup") as (home, page):
        async with page.expect_download() as download:
            await press(page, "Download a backup")
            await enter_code(page, CODE, "Download")
        await home.save({"alarm.pets": True})
        await page.locator("[type=file]").set_input_files(await (await download.value).path())
        await enter_code(page, CODE, "Restore")
        await expect(page.get_by_text("Restored.")).to_be_visible()
        assert not home.config.alarm.pets


async def test_first_run_takes_over_from_an_installed_alarmo(house, visit):
    invented, stored = family_home(), json.loads(alarmo_file({"back_door": {}}))["data"]
    invented.add("alarm_control_panel.alarmo", "Alarmo", state="disarmed", platform="alarmo")
    invented.more_commands = {
        "alarmo/config": stored["config"],
        "alarmo/areas": {it["area_id"]: it for it in stored["areas"]},
        "alarmo/sensors": {it["entity_id"]: it for it in stored["sensors"]},
        "alarmo/sensor_groups": {},
    }
    async with (
        Probe(house.port) as probe,
        invented.serving() as section,
        launched(house, probe, user=False, home_assistant=section) as home,
    ):
        page = await visit(home)
        await press(page, "Take over Alarmo's settings")
        await expect(page.get_by_role("checkbox", name="Bay window")).not_to_be_checked()
        await go_on(page, "Your household")
        await page.get_by_label("Start with a trial week").check()
        await go_on(page, "Found", "Back")
        await reach_the_test(page)
        alarm = home.config.alarm
        assert (alarm.trial.panel_entity, alarm.modes.away.exit_delay) == ("alarm_control_panel.alarmo", 45)


async def test_every_page_fits_a_phone_and_every_control_has_a_name(house, visit):
    outputs = {"sirens": [{"topic": "siren/set"}], "notify": {"mine": {"url": "json://127.0.0.1:9/"}}}
    async with settings_page(house, visit, "sensors", PHONE, alarm=outputs) as (_, page):
        for link in await page.locator(".menu a").evaluate_all("links => links.map(it => it.hash)"):
            await open_page(page, link.partition("/")[2])
            await expect(page.locator(".settings progress")).to_have_count(0)
            unfold = "folds => folds.forEach(it => { it.build?.(); it.open = true; })"
            for _ in range(2):
                await page.locator(".settings details").evaluate_all(unfold)
            assert await page.evaluate("document.documentElement.scrollWidth") <= 360, link
            rules = {"skip-link": {"enabled": False}}  # it takes a link that is scrolled out of view for one
            found = await Axe().run(page, ".settings", {"rules": rules})
            assert not found.violations_count, f"{link}\n{found.generate_report()}"
