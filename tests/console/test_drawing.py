"""Drawing on the floor plan, with the real trajectory-identifier."""

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.console.served import PHONE, PLAN, SENSORS, console

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop

WALKS = {"floor_plan": PLAN, "supervision": {"carer": "sitter", "child": "baby"}}
ASKED = "wavewarden/request/identify_drawing"


@pytest_asyncio.fixture(loop_scope="session")
async def served(house):
    async with console(house, "trajectory-identifier", sensors=SENSORS, walks=WALKS) as served:
        yield served


@pytest.fixture
def visit_live(visit):
    """Until the first heartbeat a bar tells of the missing service, and the plan moves when it goes."""

    async def open_page(served, **device):
        page = await visit(served, **device)
        await expect(page.locator("#connection")).to_have_text("Live")
        return page

    return open_page


async def pixels(page, x, y=2):
    """Where a point of the 12 m by 4 m hall is on the screen."""
    box = await page.locator(".room polygon").bounding_box()
    return {"x": box["x"] + box["width"] * x / 12, "y": box["y"] + box["height"] * y / 4}


async def drag(page, start, end):
    await page.mouse.move(**await pixels(page, start))
    await page.mouse.down()
    await page.mouse.move(**await pixels(page, end), steps=5)
    await page.mouse.up()


async def save(page, kind, name):
    await page.get_by_role("combobox", name=kind).fill(name)
    await page.get_by_role("button", name="Save as example").click()
    await expect(page.locator("#drawing output")).to_contain_text("Saved")
    await expect(page.locator(f"datalist [value='{name}']")).to_be_attached()


async def test_saved_walks_are_recognised_while_the_mouse_is_still_down(served, visit_live):
    page = await visit_live(served)
    await page.get_by_label("Draw a walk").check()
    await expect(page.get_by_role("button", name="Save as example")).to_be_disabled()
    for name, way in {"Ann": (1, 5.5), "Bob": (11, 6.5)}.items():
        await drag(page, *way)
        await save(page, "Person", name)
    for name, (start, end) in {"Ann": (1, 5.5), "Bob": (11, 6.5)}.items():
        await page.get_by_role("button", name="Clear").click()
        await page.mouse.move(**await pixels(page, start))
        await page.mouse.down()
        await page.mouse.move(**await pixels(page, end))
        await expect(page.locator("#drawing .chip")).to_contain_text(name)
        await expect(page.locator(".guess").first).to_have_text(name)
        await page.mouse.up()


async def test_two_tracks_are_saved_and_recognised_as_a_situation(served, visit_live):
    async def draw(carer, child):
        await drag(page, *carer)
        await page.get_by_label("Child").check()
        await drag(page, *child)

    page = await visit_live(served)
    await page.get_by_label("Draw a situation").check()
    examples = {"playing": ((1, 4), (1, 4)), "left alone": ((11, 8), (1, 4))}
    for name, tracks in examples.items():
        await draw(*tracks)
        await save(page, "Situation", name)
    await draw(*examples["left alone"])
    await expect(page.locator("#drawing .chip")).to_contain_text("left alone")


async def test_a_finger_draws_in_the_plans_metres(served, probe, visit_live):
    page = await visit_live(served, **PHONE)
    await page.get_by_label("Draw a walk").tap()
    screen = await page.context.new_cdp_session(page)
    for kind, x in (("touchStart", 2), ("touchMove", 5), ("touchMove", 9.3)):
        await screen.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [await pixels(page, x, 1)]}
        )
    asked = await probe.wait_for(ASKED, lambda it: len(it["points"]) == 11)
    assert [asked["points"][end][axis] for end in (0, -1) for axis in "xy"] == pytest.approx(
        [2, 1, 9, 1], abs=0.15
    )


async def test_the_keyboard_draws_too_and_a_refusal_keeps_the_drawing(served, probe, visit_live):
    page = await visit_live(served)
    await page.get_by_label("Live").focus()
    for key in ("ArrowRight", "Tab", "ArrowLeft", "Enter", "ArrowUp", "Enter", "Tab", "A", "Enter"):
        await page.keyboard.press(key)
    asked = await probe.wait_for(ASKED, lambda it: len(it["points"]) == 2)
    assert asked["points"] == [pytest.approx({"x": 5.3, "y": 2}), pytest.approx({"x": 5.3, "y": 1.3})]
    await expect(page.locator("#drawing output")).to_contain_text("only one sensor")
    await expect(page.locator(".trace .point")).to_have_count(2)


async def test_without_positions_a_walk_is_traced_on_a_sketch_of_the_zones(house, probe, visit_live):
    async with console(house, "trajectory-identifier", sensors=SENSORS, walks={}) as served:
        page = await visit_live(served)
        for active in (False, True):
            for name in ("west", "east"):
                await probe.publish(f"zigbee2mqtt/{name}", {"occupancy": active})
        await expect(page.locator(".trace .point")).to_have_count(2)
        await expect(page.locator(".room text")).to_have_text("Hall")
        await expect(page.get_by_label("Draw a walk")).to_be_hidden()
        await expect(page.get_by_text("walks.floor_plan")).to_be_visible()
