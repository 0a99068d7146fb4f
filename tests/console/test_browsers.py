"""Every view is accessible in Chromium, and works in Firefox too."""

import shutil

import pytest
import pytest_asyncio
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from tests.console.alarmed_house import AREAS, CODES, action, alarmed_house
from tests.console.firefox import ENTER, firefox_tab
from tests.console.served import PASSWORD, PHONE, console, links

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop

ROOMS = {"hall": [[0, 0], [6, 0], [6, 4], [0, 4]], "study": [[6, 0], [12, 0], [12, 4], [6, 4]]}
WALKS = {"floor_plan": {"rooms": ROOMS, "sensors": {"hall_motion": [3, 2], "study_motion": [9, 2]}}}
AXE_OPTIONS = {"resultTypes": ["violations"], "rules": {"skip-link": {"enabled": False}}}
"""The page has no skip link, but axe takes each link of a menu that is scrolled aside for one."""


@pytest_asyncio.fixture(loop_scope="session")
async def home(house, probe):
    sections = {"walks": WALKS, "links": links("hall"), "tags": {"keys": {"id": "c0:ff:ee:11:22:33"}}}
    async with alarmed_house(
        house, probe, "trajectory-identifier", alarm={"areas": AREAS}, **sections
    ) as home:
        yield home


on_both_screens = pytest.mark.parametrize(
    ("scheme", "device"), [("light", {}), ("dark", PHONE)], ids=["light desktop", "dark phone"]
)


async def faults_of(page):
    """The rules of axe that the page breaks, and where. Axe is sent once, since it is half a megabyte."""
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(Axe().axe_script)
    broken = await page.evaluate("(options) => axe.run(options).then((it) => it.violations)", AXE_OPTIONS)
    faults = [f"{rule['id']}: {it['html']} {it['failureSummary']}" for rule in broken for it in rule["nodes"]]
    fits = await page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    return faults if fits else [*faults, "wider than the screen"]


@on_both_screens
async def test_no_view_breaks_an_accessibility_rule_or_is_wider_than_the_screen(home, visit, scheme, device):
    page = await visit(home, color_scheme=scheme, **device)

    async def check():
        assert not await faults_of(page)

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


@on_both_screens
async def test_no_page_of_the_settings_breaks_an_accessibility_rule(home, visit, scheme, device):
    page = await visit(home, "settings", color_scheme=scheme, **device)
    await expect(page.locator(".settings .page > h2")).to_be_visible()
    titles = await page.evaluate(
        "import('./settings/pages.js').then((it) => Object.entries(it.PAGES).map(([a, b]) => [a, b.title]))"
    )
    faults = []
    for name, title in titles:
        await page.evaluate("(name) => location.hash = `settings/${name}`", name)
        await expect(page.locator(".settings .page > h2")).to_have_text(title)
        faults += [f"{name}: {it}" for it in await faults_of(page)]
    assert not faults, "\n".join(faults)


@on_both_screens
async def test_signing_in_and_the_first_run_break_no_accessibility_rule(house, visit, scheme, device):
    async with console(house, console={"password": PASSWORD}) as served:
        page = await visit(served, color_scheme=scheme, **device)
        await page.get_by_label("Password").fill(PASSWORD)
        assert not await faults_of(page)
        await page.keyboard.press("Enter")
        await expect(page.locator(".settings h2").first).to_be_visible()
        assert not await faults_of(page)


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
