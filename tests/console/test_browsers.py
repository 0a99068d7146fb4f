"""Every view is accessible in Chromium, and works in Firefox too."""

import shutil

import pytest
import pytest_asyncio
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from tests.console.alarmed_house import AREAS, CODES, action, alarmed_house
from tests.console.firefox import ENTER, firefox_tab
from tests.console.served import PHONE, links

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop

ROOMS = {"hall": [[0, 0], [6, 0], [6, 4], [0, 4]], "study": [[6, 0], [12, 0], [12, 4], [6, 4]]}
WALKS = {"floor_plan": {"rooms": ROOMS, "sensors": {"hall_motion": [3, 2], "study_motion": [9, 2]}}}


@pytest_asyncio.fixture(loop_scope="session")
async def home(house, probe):
    sections = {"walks": WALKS, "links": links("hall"), "tags": {"keys": {"id": "c0:ff:ee:11:22:33"}}}
    async with alarmed_house(
        house, probe, "trajectory-identifier", alarm={"areas": AREAS}, **sections
    ) as home:
        yield home


@pytest.mark.parametrize(
    ("scheme", "device"), [("light", {}), ("dark", PHONE)], ids=["light desktop", "dark phone"]
)
async def test_no_view_breaks_an_accessibility_rule_or_is_wider_than_the_screen(home, visit, scheme, device):
    page = await visit(home, color_scheme=scheme, **device)

    async def check():
        results = await Axe().run(page)
        assert not results.violations_count, results.generate_report()
        assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    await expect(page.locator("#panel h2")).to_have_text("Disarmed")
    await check()
    await home.break_in("hall_motion", "study_motion")
    await home.wait(20)
    await expect(page.locator("#panel h2")).to_have_text("Alarm")
    await check()
    await action(page, "Disarm").first.click()
    await check()
    await page.keyboard.press("Escape")
    await page.get_by_role("link", name="History").click()
    await expect(page.locator("#incidents .timeline")).to_be_visible()
    await check()
    await page.locator("#incidents").get_by_role("button", name="Play back").click()
    await expect(page.get_by_role("dialog")).to_be_visible()
    await check()
    await page.keyboard.press("Escape")
    await page.get_by_role("link", name="House", exact=True).click()
    await page.get_by_label("Draw a walk").check()
    await check()


async def test_a_resident_arms_disarms_plays_back_and_draws_in_firefox(home, tmp_path):
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("firefox-esr is not installed")
    async with firefox_tab(program, tmp_path / "profile") as tab:
        await tab.open(home.url)
        await tab.wait_for("#panel h2", "Disarmed")
        await tab.click("#panel button", "Arm away")
        await tab.type(CODES["ann"] + ENTER)
        await tab.wait_for("#panel h2", "Armed away")
        await home.trip("kitchen_window", "hall_motion", "study_motion")
        await home.wait(20)
        await tab.wait_for("#panel .chip", "Siren on")
        await tab.click("#panel button", "Disarm")
        for key in (*CODES["bob"], "Disarm"):
            await tab.click("dialog button", key)
        await tab.wait_for("#panel .cause", "Disarmed by bob")

        await tab.click("nav a", "History")
        await tab.click("#incidents button", "Play back")
        await tab.wait_for("dialog .caption", "3 of 3: Study")
        await tab.click("dialog button", "Close")
        await tab.click("nav a", "House")
        await tab.click("#modes label", "Draw a walk")
        await tab.wait_for("#drawing")
        await tab.drag("#teaching .room", 0.4, 0.9, 1.6, text="Hall")
        await tab.wait_for("#drawing .caption", "Hall motion and Study motion")
        await tab.click("nav a", "Settings")
        await tab.wait_for("[data-view=settings] *")
        assert not tab.errors
