"""What the page shows, and what can be done on it."""

import asyncio
import itertools
import random
import re
import socket

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.console.alarmed_house import alarmed_house
from tests.console.served import PHONE, PLAN, SENSORS, console, heartbeat, links, motion, repeating, retain
from tests.support.waiting import until
from wavewarden.simulation.broker import free_port
from wavewarden.simulation.house import send_csi
from wavewarden.simulation.person import Person
from wavewarden.simulation.scene import Scene

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop

MARKUP = "<img src=x onerror=alert(1)><b>"
DOOR = {"door": {"topic": "zigbee2mqtt/door", "kind": "door", "zone": "porch"}}
KEYS = {"keys": {"id": "c0:ff:ee:11:22:33"}}


async def test_a_simulated_walk_shows_in_the_waterfall_and_passes_the_threshold(house, visit):
    radio, walker = free_port(socket.SOCK_DGRAM), Person(1.0, (1, 1))
    link = {"living_room": {"source": f"udp://127.0.0.1:{radio}", "node": 1}}
    async with console(house, "csi-collector", "feature-service", "svm-detector", links=link) as served:
        sending = asyncio.create_task(send_csi(Scene(people=[walker]), radio, served.clock))
        page = await visit(served, "house")
        brightest = """(canvas) => Math.max(...canvas.getContext("2d").getImageData(570, 0, 30, 56).data
            .filter((_, index) => index % 4 < 3))"""
        try:
            await expect(page.locator("#links .chip")).to_have_text("Quiet")
            await expect(page.locator(".reading")).to_have_text(re.compile(r"score -\d\.\d · threshold"))
            assert 0 < await until(lambda: page.locator("canvas").evaluate(brightest)) < 200
            walker.walk(served.clock.now(), *[(4, 2), (1, 1)] * 20)
            await expect(page.locator("#links .chip")).to_have_text("Motion")
            await expect(page.locator(".reading")).to_have_text(re.compile(r"score \d"))
            await until(lambda: page.locator("canvas").evaluate(f"(it) => ({brightest})(it) > 200"))
            await expect(page.locator("#connection")).to_have_text("Live")
        finally:
            sending.cancel()
        await served.clock.advance(3)
        await expect(page.locator("#links .chip")).to_have_text("No data")


async def test_a_tag_is_drawn_against_its_mold(house, probe, visit):
    cell = {"low": [-60, -90], "high": [-50, -80], "share": 1}
    mold = {"tag": "keys", "receivers": ["hall", "study"], "floor": -100, "cells": [cell]}
    state = {
        "tag": "keys",
        "time": 0,
        "learning": "learnt",
        "present": True,
        "intruder": True,
        "anomaly": 1.72,
    }
    await retain(probe, {"tag/keys/mold": mold, "tag/keys/state": state})
    reading = {"tag": "keys", "time": 0, "levels": {"study": -45, "hall": -55}, "present": True}
    live = heartbeat("mold-detector", "keys") | {"tag/keys/tuple": reading}
    async with console(house, tags=KEYS) as served, repeating(probe, live):
        page = await visit(served, "house")
        await expect(page.locator("#tags .chip")).to_have_text("Unusual carrier")
        await expect(page.locator("#tags")).to_contain_text("anomaly 1.7, threshold 1")
        await expect(page.locator(".axes span")).to_have_text(["Hall-55 dBm", "Study-45 dBm"])
        within = """() => [...document.querySelector(".now").points]
            .map((point) => document.querySelector(".bands polygon").isPointInFill(point))"""
        assert (await page.evaluate(within))[1:3] == [True, False]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"anomaly": 2.8, "still": True}, "Lying in an unusual place"),
        ({"anomaly": 2.8}, "Unusual place"),
        ({"anomaly": 0.2}, "As usual"),
    ],
)
async def test_a_tag_is_called_usual_only_below_the_threshold(house, probe, visit, fields, words):
    state = {"tag": "keys", "time": 0, "learning": "learnt", "present": True, "intruder": False}
    await retain(probe, {"tag/keys/state": state | fields})
    async with console(house, tags=KEYS) as served, repeating(probe, heartbeat("mold-detector", "keys")):
        page = await visit(served, "house")
        await expect(page.locator("#tags .chip")).to_have_text(words)


async def test_ten_receivers_that_hear_alike_do_not_swap_their_axes(house, probe, visit):
    chance = random.Random(0)
    async with console(house, tags=KEYS) as served:
        page = await visit(served, "house")

        async def report():
            levels = {f"r{number}": chance.randint(-74, -66) for number in range(10)}
            await probe.publish(
                "wavewarden/tag/keys/tuple", {"tag": "keys", "time": 0, "levels": levels, "present": True}
            )
            async with page.expect_response("**/api/news"):
                pass
            return tuple(re.findall(r"R\d", await page.inner_text(".axes")))

        seen = {await until(report)} | {await report() for _ in range(8)}
        assert [len(axes) for axes in seen] == [8]


async def test_without_an_alarm_working_sensors_still_show_their_state(house, probe, visit):
    async with console(house, sensors=DOOR) as served:
        page = await visit(served)
        for contact, condition in ((True, "clear"), (False, "active")):
            await probe.publish("zigbee2mqtt/door", {"contact": contact})
            await expect(page.locator("#plan [data-source='sensor:door']")).to_have_attribute(
                "data-condition", condition
            )


async def test_no_verdict_reassures_during_an_alarm_and_the_last_place_is_told(house, probe, visit):
    async with alarmed_house(house, probe, walks={}, tags=KEYS) as home:
        walker = {
            "walking": True,
            "person": "ann",
            "confidence": 0.98,
            "stranger": False,
            "reason": "nothing unlike the household",
        }
        tag = {"tag": "keys", "time": 0, "learning": "learnt", "present": True, "intruder": False}
        trace = {"points": [{"sensor": "bedroom_motion", "strength": 1, "guess": "ann"}]}
        last = {"sensor": "bedroom_motion", "zone": "box_room", "time": home.clock.wall() - 600}
        await retain(probe, {"walker/state": walker | last, "walker/trace": trace, "tag/keys/state": tag})
        async with repeating(probe, heartbeat("trajectory-identifier") | heartbeat("mold-detector", "keys")):
            page = await visit(home)
            await expect(page.locator("#walker")).to_contain_text(
                "Looks like ann, 98 %Last seen 10 min ago: Box room."
            )
            await expect(page.locator("#plan svg.plan .walker")).to_be_visible()
            await home.break_in("hall_motion")
            await expect(page.locator("#walker .chip")).to_have_text("Someone may be inside")
            await expect(page.locator("#plan")).not_to_contain_text(re.compile("ann|unlike"))
            await page.get_by_role("link", name="House", exact=True).click()
            await expect(page.locator("#tags .chip")).to_have_text("At home")
            await expect(
                page.locator("[data-view=house] :is(#tags, #sensors) [data-tone=good]")
            ).to_have_count(0)


async def test_every_room_keeps_its_name_on_a_phone(house, visit):
    widths = {"the_long_living_room": 3, "downstairs_wc": 1, "conservatory": 2.5, "hall": 9}
    edges = itertools.pairwise(itertools.accumulate(widths.values(), initial=0))
    rooms = {name: [[a, 0], [b, 0], [b, 6], [a, 6]] for name, (a, b) in zip(widths, edges, strict=True)}
    async with console(house, sensors=DOOR, walks={"floor_plan": {"rooms": rooms}}) as served:
        page = await visit(served, **PHONE)
        words = [re.compile(name.replace("_", " ?"), re.IGNORECASE) for name in (*sorted(widths), "porch")]
        await expect(page.locator("#plan .names text")).to_have_text(words)


async def test_with_nothing_configured_the_settings_open(house, visit):
    async with console(house) as served:
        page = await visit(served)
        await expect(page.get_by_role("link", name="Settings")).to_have_attribute("aria-current", "page")


@pytest_asyncio.fixture(loop_scope="session")
async def wordy(house, probe):
    """A console in which every text that users can choose is markup, and too long for a phone."""
    text = MARKUP + "w" * 30
    event = {
        "event_type": "triggered",
        "time": 0,
        "detail": text,
        "state": "triggered",
        "source": f"tag:{text}",
    }
    incident = {
        "started": 0,
        "ended": 1,
        "cause": text,
        "zones": [text],
        "disarmed_by": text,
        "timeline": [event],
    }
    points = [{"sensor": "west", "strength": 0.3}, {"sensor": "link:hall", "strength": 1, "guess": MARKUP}]
    states = {
        "alarm/incidents": {"incidents": [incident]},
        "tag/keys/state": {"tag": "keys", "time": 0, "learning": "learnt", "owner": text, "reason": text},
        "walker/state": {"walking": True, "person": text, "confidence": 1, "reason": text},
        "walker/trace": {"points": points},
    }
    await retain(probe, states | motion("hall", problem=text))
    alive = heartbeat("svm-detector", "hall", problems=[text]) | heartbeat("mold-detector", "keys")
    sections = {"links": links("hall"), "tags": KEYS, "sensors": SENSORS | DOOR, "alarm": {}}
    async with (
        console(house, banner=lambda: text, walks={"floor_plan": PLAN}, **sections) as served,
        repeating(probe, alive | heartbeat("trajectory-identifier")),
    ):
        yield served


async def test_users_text_stays_text_and_fits_a_phone(wordy, visit):
    page = await visit(wordy, **PHONE)
    await expect(page.locator(".guess")).to_have_text([f"{MARKUP[:17]}…", "?"])
    await page.get_by_role("button", name="Timeline").click()
    views = {
        "Now": ("#banner", "#latest", "#walker"),
        "History": ("#incidents",),
        "House": ("#tags", "#links", "#services"),
    }
    for view, parts in views.items():
        await page.get_by_role("link", name=view, exact=True).click()
        for part in parts:
            await expect(page.locator(part)).to_contain_text(MARKUP)
        await expect(page.locator("img")).to_have_count(1)  # the logo
        assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


async def test_it_follows_light_and_dark_and_the_trace_fades(wordy, visit):
    page = await visit(wordy, color_scheme="dark")
    await expect(page.locator(".trace .point")).to_have_count(2)
    older, newer = [float(await it.get_attribute("opacity")) for it in await page.locator(".point").all()]
    assert older < newer
    shades = "['backgroundColor', 'color'].map((it) => +getComputedStyle(document.body)[it].match(/\\d+/))"
    paper, ink = await page.evaluate(shades)
    assert paper < 50 < 200 < ink
    await page.emulate_media(color_scheme="light")
    paper, ink = await page.evaluate(shades)
    assert ink < 50 < 200 < paper
