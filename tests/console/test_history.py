"""An incident tells what happened. The router is the real one."""

import re

import pytest
from playwright.async_api import expect

from tests.console.alarmed_house import ALARM_SECONDS, alarmed_house, press_with_code
from tests.console.served import console, retain

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop

CARDS = "#incidents .incident"
WAY = ("hall_motion", "study_motion", "hall_motion", "bedroom_motion", "hall_motion", "study_motion")


async def come_home(home, door="garage_door"):
    await home.wait(ALARM_SECONDS + 120)
    await home.trip(door)
    await home.command("DISARM")


@pytest.mark.parametrize(
    ("sounds", "words"),
    [(True, r"Siren sounded \d+:\d\d:\d\d.* to \d+:\d\d:\d\d"), (False, "The siren stayed off")],
)
async def test_an_incident_says_whether_the_siren_sounded(house, probe, visit, sounds, words):
    async with alarmed_house(house, probe, alarm={"zones": {"study": {"siren_unconfirmed": sounds}}}) as home:
        await home.command("ARM_AWAY")
        await home.trip("study_motion")
        await home.wait(20 + ALARM_SECONDS)
        await home.command("DISARM")
        page = await visit(home, "history")
        await expect(page.locator(f"{CARDS} .siren")).to_contain_text(re.compile(words))


async def test_the_route_keeps_its_order_and_can_be_played_back(house, probe, visit):
    async with alarmed_house(house, probe) as home:
        await home.break_in(*WAY)
        await come_home(home)
        page = await visit(home, "history")
        await expect(page.locator(f"{CARDS} .route")).to_have_text(
            "Kitchen → Hall → Study → Hall → Box room → Hall → Study"
        )
        await expect(page.locator(f"{CARDS} .homecoming")).to_have_text(
            re.compile(r"Homecoming at .*: Garage\.")
        )
        await page.get_by_role("button", name="Timeline").press("Enter")
        await expect(page.get_by_role("button", name="Timeline")).to_be_focused()
        await expect(page.locator("#incidents")).not_to_contain_text(re.compile(r"[a-z]_[a-z]"))

        await page.get_by_role("button", name="Play back").click()
        caption = page.locator("dialog .caption")
        await expect(caption).to_contain_text(re.compile("[2-8] of 8"))  # it plays by itself
        await page.get_by_label("Step").fill("4")
        await expect(caption).to_contain_text("5 of 8: Box room")
        await expect(page.locator("dialog .point")).to_have_count(5)
        await page.get_by_label("Step").press("End")
        await expect(caption).to_contain_text("Homecoming")
        await page.get_by_role("button", name="Pause").click()  # too late, and it must not start anew
        await expect(caption).to_contain_text("8 of 8")
        await page.keyboard.press("Escape")
        await expect(page.get_by_role("button", name="Play back")).to_be_focused()


async def test_a_window_left_open_is_told_once(house, probe, visit):
    async with alarmed_house(house, probe) as home:
        await home.command("ARM_AWAY")
        await home.report("kitchen_window")
        await home.wait(ALARM_SECONDS + 5)
        await home.report("front_door")
        await home.wait(25)
        page = await visit(home, "history")
        await expect(page.locator(f"{CARDS} .timeline")).to_contain_text("Front door opened")
        lines = await page.locator(f"{CARDS} .timeline li:not(.day)").all_inner_texts()
        assert sum("Kitchen window opened" in line for line in lines) == 1, lines


async def test_coming_home_while_the_siren_sounds_is_a_homecoming_too(house, probe, visit):
    async with alarmed_house(house, probe) as home:
        await home.break_in("hall_motion")
        await home.wait(20)
        await home.trip("garage_door")
        await home.command("DISARM")
        page = await visit(home, "history")
        await expect(page.locator(f"{CARDS} .route")).to_have_text("Kitchen → Hall")


async def test_lines_and_times_have_their_day_when_an_incident_spans_several(house, probe, visit):
    noon, week = 1_720_008_000, 7 * 86_400  # 3 July 2024
    events = [
        {"event_type": "evidence", "time": at, "detail": "", "state": "triggered"}
        for at in (noon, noon + 1, noon + week)
    ]
    incident = {"started": noon, "ended": noon + week, "cause": "a door", "timeline": events}
    await retain(probe, {"alarm/incidents": {"incidents": [incident]}})
    async with console(house, alarm={}) as served:
        page = await visit(served, "history", locale="en-GB", timezone_id="UTC")
        await page.get_by_role("button", name="Timeline").click()
        await expect(page.locator(f"{CARDS} .day")).to_have_text(
            [re.compile(f"{day} Jul 2024") for day in (3, 10)]
        )
        await expect(page.locator(f"{CARDS} .facts")).to_contain_text("10 Jul 2024, 12:00:00")


async def test_an_alarm_is_found_after_many_homecomings(house, probe, visit):
    async with alarmed_house(house, probe) as home:
        await home.break_in("hall_motion")
        await come_home(home)
        for _ in range(11):
            await home.command("ARM_AWAY")
            await home.trip("front_door")
            await home.command("DISARM")
        page = await visit(home, "history")
        await expect(page.locator(CARDS)).to_have_count(10)
        await page.get_by_role("button", name="Show older").press("Enter")
        await expect(page.locator(CARDS)).to_have_count(12)
        await expect(page.locator(CARDS).last.get_by_role("button").first).to_be_focused()
        await expect(page.get_by_role("button", name="Show older")).to_be_hidden()
        await page.get_by_label("Alarms only").check()
        await expect(page.locator(CARDS)).to_contain_text(["Confirmed alarm"])
        await expect(page.locator(CARDS)).to_have_count(1)
        await expect(page.locator("#activity")).to_contain_text("Armed")


async def test_a_false_alarm_costs_trust_which_can_be_given_back(house, probe, visit):
    async with alarmed_house(house, probe) as home:
        await home.command("ARM_AWAY")
        await home.trip("study_motion")
        await home.wait(20)
        await home.command("DISARM")
        page = await visit(home)
        incident = await page.locator("#latest .incident").get_attribute("data-id")
        await press_with_code(page, page.get_by_role("button", name="That was a false alarm"))
        await expect(page).to_have_url(re.compile(f"#settings/false-alarm/{incident}$"))
        await page.get_by_role("link", name="Now").click()
        await expect(page.locator("#latest")).to_contain_text("Marked as a false alarm by ann")
        await expect(page.locator("#attention")).to_contain_text("Study motion is distrusted")
        await press_with_code(page, page.get_by_role("button", name="Trust again: Study motion"))
        await expect(page.get_by_text("distrusted").locator("visible=true")).to_have_count(0)


async def test_a_trial_is_announced_and_reports_what_it_would_have_done(house, probe, visit):
    async with alarmed_house(
        house, probe, alarm={"trial": {"panel_entity": "alarm_control_panel.alarmo"}}
    ) as home:
        page = await visit(home)
        await probe.publish("wavewarden/forwarded/alarm_control_panel.alarmo", {"state": "armed_away"})
        await expect(page.locator("#panel h2")).to_have_text("Armed away, on trial")
        await home.trip("kitchen_window", "hall_motion")
        await home.wait(20)
        await expect(page.locator("#attention")).to_contain_text("On trial: nothing sounds")
        await expect(page.locator("#panel h2")).to_have_text("Trial: it would alarm")
        await page.get_by_role("link", name="Report").click()
        await expect(page.locator(f"{CARDS} .siren")).to_contain_text("nothing sounded")
        await expect(page.locator(f"{CARDS} .timeline")).to_contain_text("The siren would start")
        await expect(page.locator(CARDS)).not_to_contain_text(re.compile("siren (is )?on", re.IGNORECASE))
        await expect(page.locator("#trial li")).to_contain_text(re.compile("Kitchen window.*With siren"))
