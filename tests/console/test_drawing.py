"""Drawing on the floor plan, with the real trajectory-identifier."""

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.console.alarmed_house import alarmed_house
from tests.console.served import PHONE, PLAN, SENSORS, console
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop

WALKS = {"floor_plan": PLAN, "supervision": {"carer": "sitter", "child": "baby"}}
TRAINING_MS = 120_000  # learning runs at a low priority, so a busy machine starves it
POINTS = "#teaching .point"
ASKED = "wavewarden/request/identify_drawing"


@pytest_asyncio.fixture(loop_scope="session")
async def served(house):
    async with console(house, "trajectory-identifier", sensors=SENSORS, walks=WALKS) as served:
        yield served


@pytest.fixture
def draw_on(visit):
    async def open_page(served, what="Draw a walk", **device):
        page = await visit(served, "house", **device)
        await expect(page.locator("#connection")).to_have_text("Live")
        await page.get_by_label(what).check()
        await page.locator("#drawing").scroll_into_view_if_needed()
        return page

    return open_page


async def pixels(page, x, y=2):
    """Where a point of the 12 m by 4 m hall is on the screen."""
    box = await page.locator("#teaching .room").bounding_box()
    return {"x": box["x"] + box["width"] * x / 12, "y": box["y"] + box["height"] * y / 4}


async def drag(page, start, end):
    await page.mouse.move(**await pixels(page, start))
    await page.mouse.down()
    await page.mouse.move(**await pixels(page, end), steps=5)
    await page.mouse.up()


async def save(page, kind, name):
    await page.get_by_role("combobox", name=kind).fill(name)
    await page.get_by_role("button", name="Save as example").click()
    await page.get_by_role("button", name="Add", exact=True).click()
    await expect(page.locator("#drawing output")).to_contain_text("Saved", timeout=TRAINING_MS)
    await expect(page.locator("#taught")).to_contain_text(name, timeout=TRAINING_MS)


async def test_saved_walks_are_recognised_while_the_mouse_is_still_down(served, draw_on):
    page = await draw_on(served)
    await expect(page.get_by_role("button", name="Save as example")).to_be_disabled()
    for name, way in {"Ann": (1, 5.5), "Bob": (11, 6.5)}.items():
        await drag(page, *way)
        await save(page, "Person", name)
    for name, (start, end) in {"Ann": (1, 5.5), "Bob": (11, 6.5)}.items():
        await page.get_by_role("button", name="Clear").click()
        await page.mouse.move(**await pixels(page, start))
        await page.mouse.down()
        await page.mouse.move(**await pixels(page, end))
        await expect(page.locator("#drawing .chip")).to_contain_text(name, timeout=TRAINING_MS)
        await expect(page.locator("#teaching .guess").first).to_have_text(name)
        await page.mouse.up()


async def test_two_tracks_are_saved_and_recognised_as_a_situation(served, draw_on):
    async def draw(carer, child):
        await drag(page, *carer)
        await page.get_by_label("Child").check()
        await drag(page, *child)

    page = await draw_on(served, "Draw a situation")
    examples = {"playing": ((1, 4), (1, 4)), "left alone": ((11, 8), (1, 4))}
    for name, tracks in examples.items():
        await draw(*tracks)
        await save(page, "Situation", name)
    await draw(*examples["left alone"])
    await expect(page.locator("#drawing .chip")).to_contain_text("left alone")


async def test_a_finger_draws_in_the_plans_metres(served, probe, draw_on):
    page = await draw_on(served, **PHONE)
    screen = await page.context.new_cdp_session(page)
    for kind, x in (("touchStart", 2), ("touchMove", 5), ("touchMove", 9.3)):
        await screen.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [await pixels(page, x, 1)]}
        )
    asked = await probe.wait_for(ASKED, lambda it: len(it["points"]) == 11)
    assert [asked["points"][end][axis] for end in (0, -1) for axis in "xy"] == pytest.approx(
        [2, 1, 9, 1], abs=0.15
    )


async def test_the_keyboard_draws_too_and_a_refusal_keeps_the_drawing(served, probe, draw_on):
    page = await draw_on(served)
    for key in ("Tab", "ArrowLeft", "Enter", "ArrowUp", "Enter", "Tab", "A", "Enter"):
        await page.keyboard.press(key)
    asked = await probe.wait_for(ASKED, lambda it: len(it["points"]) == 2)
    assert asked["points"] == [pytest.approx({"x": 5.3, "y": 2}), pytest.approx({"x": 5.3, "y": 1.3})]
    await page.get_by_role("button", name="Add", exact=True).press("Enter")
    await expect(page.locator("#drawing output")).to_contain_text("fewer than two sensors")
    await expect(page.locator(POINTS)).to_have_count(2)
    await expect(page.get_by_role("combobox", name="Person")).to_be_focused()


async def test_a_new_name_is_asked_about_and_a_person_can_be_removed(served, probe, draw_on):
    page = await draw_on(served)
    await drag(page, 1, 5.5)
    await expect(page.locator("#drawing .caption")).to_contain_text("Sensors passed: West and Middle.")
    await page.get_by_role("combobox", name="Person").fill("Anm")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("dialog")).to_contain_text("Add “Anm” as a new person?")
    await page.keyboard.press("Enter")  # on Cancel
    assert not probe.values("wavewarden/request/teach_walk")
    await save(page, "Person", "Anm")
    await page.get_by_role("button", name="Remove Anm").click()
    await page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    await expect(page.locator("#taught")).to_be_empty(timeout=TRAINING_MS)


async def test_drawing_during_a_save_is_kept_and_strokes_can_be_undone(served, draw_on):
    page, held = await draw_on(served), []
    await page.route("**/ask/teach_walk*", lambda route: held.append(route))  # noqa: PLW0108
    await drag(page, 1, 5.5)
    await page.get_by_role("combobox", name="Person").fill("Ann")
    await page.keyboard.press("Enter")
    await page.get_by_role("button", name="Add", exact=True).click()
    await until(lambda: held, "the request to save")
    await drag(page, 11, 9.5)
    await drag(page, 8, 7.2)
    await page.get_by_role("combobox", name="Person").press("Enter")
    await held[0].fulfill(json={"status": "done", "detail": "saved"})
    await expect(page.locator("#drawing output")).to_have_text("Saved")
    assert len(held) == 1
    await expect(page.locator(POINTS)).to_have_count(5)
    for button, left in (("Clear", 0), ("Undo", 5), ("Undo", 3), ("Undo", 0)):
        await page.get_by_role("button", name=button).click()
        await expect(page.locator(POINTS)).to_have_count(left)


async def test_an_alarm_interrupts_drawing_and_the_drawing_is_kept(house, probe, draw_on):
    walks = {"floor_plan": {"rooms": PLAN["rooms"], "sensors": {"hall_motion": [3, 2]}}}
    async with alarmed_house(house, probe, "trajectory-identifier", walks=walks) as home:
        page = await draw_on(home)
        await page.locator("#teaching svg").click()
        await home.break_in()
        await expect(page.locator("#panel")).to_be_visible()
        await page.get_by_role("link", name="House", exact=True).click()
        await expect(page.get_by_label("Look")).to_be_checked()
        await page.get_by_label("Draw a walk").check()
        await expect(page.locator(POINTS)).to_have_count(1)


async def test_without_positions_a_walk_is_traced_on_a_sketch_of_the_zones(house, probe, visit):
    async with console(house, "trajectory-identifier", sensors=SENSORS, walks={}) as served:
        page = await visit(served)
        await expect(page.locator("#connection")).to_have_text("Live")
        for active in (False, True):
            for name in ("west", "east"):
                await probe.publish(f"zigbee2mqtt/{name}", {"occupancy": active})
        await expect(page.locator(".trace .point")).to_have_count(2)
        await expect(page.locator(".names text")).to_have_text("Hall")
        await page.get_by_role("link", name="House").click()
        await expect(page.get_by_label("Draw a walk")).to_be_hidden()
        await expect(page.get_by_role("link", name="place the sensors")).to_be_visible()
