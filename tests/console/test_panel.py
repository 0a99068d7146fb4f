"""The panel tells the truth, and its controls keep their meaning. The router is the real one."""

import logging
import re

import pytest
from playwright.async_api import expect

from tests.console.alarmed_house import (
    ALARM_SECONDS,
    AREAS,
    CODES,
    MODES,
    action,
    alarmed_house,
    enter_code,
    press_with_code,
)
from tests.console.served import PASSWORD, PHONE, console

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop

HEADLINE, CAUSE, CHIPS = "#panel h2", "#panel .cause", "#panel .chips"


async def places(page):
    return [await it.bounding_box() for it in await page.locator(".actions button").all()]


async def test_an_alarm_stays_on_show_until_someone_disarms_and_no_code_leaks(house, probe, visit, caplog):
    caplog.set_level(logging.DEBUG)
    async with alarmed_house(house, probe) as home:
        page = await visit(home)
        await action(page, "Arm away Ready").press("Enter")
        await enter_code(page, "99999999")
        await expect(page.locator("dialog output")).to_contain_text(re.compile("wrong", re.IGNORECASE))
        await enter_code(page)
        await expect(page.locator(CAUSE)).to_have_text("Armed by ann.")
        await expect(action(page, "Arm away")).to_be_focused()

        await home.trip("kitchen_window", "hall_motion")
        await home.wait(20)
        await expect(page.locator(HEADLINE)).to_have_text("Alarm")
        await expect(page.locator(CHIPS)).to_contain_text(re.compile("Siren on.*Re-arms in"))
        await home.wait(ALARM_SECONDS)
        await expect(page.locator(HEADLINE)).to_have_text("There was an alarm")
        await expect(page.locator("#panel")).to_have_attribute("data-tone", "bad")
        await home.report("front_door")
        await expect(page.locator(CAUSE)).to_have_text("Entry delay now: Front door opened")
        await page.get_by_role("link", name="House").click()
        await page.get_by_role("link", name="There was an alarm").click()

        await action(page, "Disarm").first.click()
        await enter_code(page, CODES["bob"])
        await expect(page.locator(CAUSE)).to_have_text("Disarmed by bob.")
    overheard = caplog.text + "".join(str(seen.payload) for seen in probe.seen)
    assert not re.search(f"{CODES['ann']}|99999999", overheard)


async def test_readiness_is_told_for_each_mode_with_unverified_sensors_named(house, probe, visit):
    only_at_night = {"sources": {"garage_door": {"modes": ["night"]}}}
    async with alarmed_house(house, probe, heard=False, alarm=only_at_night) as home:
        page = await visit(home)
        await expect(action(page, "Arm away")).to_contain_text("unverified")
        await expect(page.locator("#attention")).to_contain_text(re.compile("Not verified: .*Front door"))
        await expect(page.locator("main")).not_to_contain_text("Ready")
        await home.command("ARM_AWAY")
        await expect(page.locator(CHIPS)).to_contain_text("unverified")
        await home.command("DISARM")
        await home.report("front_door", "kitchen_window", "kitchen_smoke", "sink", active=False)
        await home.report("garage_door")
        await expect(action(page, "Arm home")).to_contain_text("Ready")
        await expect(action(page, "Arm night")).to_contain_text("1 in the way")
        await expect(page.locator("#attention")).to_contain_text(
            "Open: Garage doorIn the way of arming night."
        )


async def test_arming_anyway_survives_a_wrong_code_and_the_bypass_can_be_undone(house, probe, visit):
    async with alarmed_house(house, probe) as home:
        await home.report("kitchen_window")
        page = await visit(home)
        await action(page, "Arm night 1 in the way").click()
        await expect(page.get_by_role("dialog")).to_contain_text("Kitchen window")
        await enter_code(page, "0000")
        await expect(page.locator("dialog output")).to_have_attribute("data-tone", "bad")
        await enter_code(page)
        await expect(page.locator(HEADLINE)).to_have_text("Armed night")
        await expect(page.locator("#attention")).to_contain_text("Kitchen window is bypassed")
        await press_with_code(page, page.get_by_role("button", name="Watch again: Kitchen window"))
        await expect(page.locator("#attention")).not_to_contain_text("bypassed")


async def test_a_refusal_goes_when_it_stops_being_true(house, probe, visit):
    async with alarmed_house(house, probe) as home:
        page = await visit(home)
        await action(page, "Arm away Ready").click()
        await home.report("front_door")
        await enter_code(page)
        await expect(page.locator("dialog output")).to_contain_text(re.compile("front door", re.IGNORECASE))
        await home.report("front_door", active=False)
        await expect(page.locator("dialog output")).to_be_empty()


async def test_a_code_typed_to_disarm_never_arms(house, probe, visit):
    async with alarmed_house(house, probe) as home:
        await home.command("ARM_AWAY")
        await home.trip("front_door")
        page = await visit(home)
        await expect(page.locator(HEADLINE)).to_have_text("Entry delay")
        await action(page, "Disarm").first.click()
        await page.keyboard.type(CODES["ann"])
        await home.command("DISARM", "bob")
        await expect(page.locator("dialog output")).to_have_text("It is disarmed now, by bob.")
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("dialog")).to_be_hidden()
        assert (await home.state())["state"] == "disarmed"


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
async def test_no_button_moves_whatever_the_state(house, probe, visit, device):
    async with alarmed_house(house, probe, alarm={"areas": AREAS}) as home:
        page = await visit(home, **device)
        await expect(page.locator(HEADLINE)).to_have_text("Disarmed")
        before = await places(page)
        await home.break_in("hall_motion")
        await home.wait(20)
        await expect(page.locator(CHIPS)).to_contain_text("Siren on")
        await expect(page.locator("[data-area=garage] h3")).to_have_text("Garage: Armed away")
        await expect(page.locator(".panel[data-tone=good], .panel [data-tone=good]")).to_have_count(0)
        assert await places(page) == before
        await page.context.set_offline(True)
        await expect(page.locator(HEADLINE)).to_have_text("State unknown")
        assert await places(page) == before


async def test_the_header_of_a_signed_in_phone_moves_no_button_and_no_warning_is_cut(house, visit):
    async with console(house, alarm={}, console={"password": PASSWORD}) as served:
        page = await visit(served, **PHONE)
        await page.get_by_label("Password").fill(PASSWORD)
        await page.keyboard.press("Enter")
        await expect(page.locator(HEADLINE)).to_be_visible()
        await served.clock.advance(15, step=2.5)
        await expect(page.locator(HEADLINE)).to_have_text("Unguarded")
        assert await page.locator(CAUSE).evaluate("it => it.scrollHeight <= it.clientHeight")
        before = await page.locator("header").evaluate("it => it.offsetHeight")
        height = "(it, word) => (it.textContent = word, it.closest('header').offsetHeight)"
        for word in ("Live", "Disconnected"):
            assert await page.locator("#connection").evaluate(height, word) == before


async def test_a_double_tap_sends_one_command_and_arming_is_not_called_armed(house, probe, visit):
    alarm = {"code_arm_required": False, "modes": {"away": {"exit_delay": 30}}}
    async with alarmed_house(house, probe, alarm=alarm) as home:
        page = await visit(home)
        await action(page, "Arm away Ready").dblclick()
        await expect(page.locator(HEADLINE)).to_have_text("Arming away")
        await expect(page.locator(CAUSE)).to_have_text("Not armed yet.")
        await expect(page.locator(CHIPS)).to_contain_text("Armed in")
        assert len(probe.values("wavewarden/sealed/request")) == 1
        await expect(page.locator("#toast")).to_be_empty()


async def test_the_second_half_of_a_double_tap_presses_nothing_in_the_dialog(house, probe, visit):
    async with alarmed_house(house, probe) as home:
        page = await visit(home, viewport=PHONE["viewport"])
        await action(page, "Arm away Ready").dblclick(delay=30)
        await expect(page.get_by_label("Code")).to_have_value("")


async def test_a_phone_has_a_number_pad_that_outlasts_a_network_drop(house, probe, visit):
    async with alarmed_house(house, probe) as home:
        page = await visit(home, **PHONE)
        await action(page, "Arm away Ready").tap()
        dialog = page.get_by_role("dialog")
        for key in ("4", "2", "9", "Erase"):
            await dialog.get_by_role("button", name=key, exact=True).tap()
        await page.context.set_offline(True)
        await expect(page.locator("#connection")).to_have_text("Disconnected")
        await page.context.set_offline(False)
        await expect(page.locator("#connection")).to_have_text("Live")
        await expect(page.get_by_label("Code")).to_be_focused()
        for key in ("4", "2", "Arm away"):
            await dialog.get_by_role("button", name=key, exact=True).tap()
        await expect(page.locator(CAUSE)).to_have_text("Armed by bob.")


async def test_an_alarm_that_will_disarm_does_not_count_down_to_re_arming(house, probe, visit):
    async with alarmed_house(house, probe, alarm={"disarm_after_siren": True}) as home:
        await home.break_in("hall_motion")
        await home.wait(20)
        page = await visit(home)
        await expect(page.locator(CHIPS)).to_contain_text("Disarms in")


async def test_the_garage_stays_armed_while_the_house_is_not(house, probe, visit):
    async with alarmed_house(house, probe, alarm={"areas": AREAS, "modes": MODES}) as home:
        page = await visit(home)
        await press_with_code(page, action(page, "Arm away Ready"))
        await expect(page.locator("#areas h3")).to_have_text(["Garage: Armed away", "House: Armed away"])
        await press_with_code(page, action(page, "Disarm", "[data-area=house]"))
        await expect(page.locator("#areas h3")).to_have_text(["Garage: Armed away", "House: Disarmed"])
        await expect(page.locator(HEADLINE)).to_have_text("Partly armed")
        await expect(page.locator(CAUSE)).to_have_text("Not armed: House.")


async def test_hazards_are_told_in_their_own_words(house, probe, visit):
    async with alarmed_house(house, probe, "trajectory-identifier", walks={}) as home:
        await home.trip("hall_motion")
        page = await visit(home)
        await home.report("sink")
        await expect(page.locator(HEADLINE)).to_have_text("Water leak")
        await expect(page.locator(CHIPS)).not_to_contain_text("Siren on")
        await home.report("kitchen_smoke")
        await expect(page.locator(HEADLINE)).to_have_text("Smoke")
        await expect(page.locator("#latest .chip").first).to_have_text("Smoke")
        await expect(page.locator("main")).not_to_contain_text(re.compile("tamper|confirmed", re.IGNORECASE))
        await expect(page.locator(CHIPS)).to_contain_text("Siren time ends in")
        await expect(page.locator("#walker")).to_contain_text("Last seen")
        await expect(page.locator("#walker")).not_to_contain_text("may be inside")
        await expect(page.locator("#latest .timeline").get_by_text("detects smoke")).to_have_count(1)


async def test_a_known_mover_is_shown_while_it_is_ignored(house, probe, visit):
    movers = {"robot_vacuum": {"entity": "vacuum.robot", "zones": ["hall"]}}
    async with alarmed_house(house, probe, alarm={"movers": movers}) as home:
        page = await visit(home)
        await home.command("ARM_AWAY")
        await probe.publish("wavewarden/forwarded/vacuum.robot", {"state": "cleaning"})
        await expect(page.locator("#attention")).to_contain_text(
            "Robot vacuum is moving aboutMotion is ignored in Hall"
        )
        await probe.publish("wavewarden/forwarded/vacuum.robot", {"state": "docked"})
        await home.wait(120)
        await expect(page.locator("#attention")).not_to_contain_text("Robot vacuum")
