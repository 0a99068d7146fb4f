"""What the page shows, and what can be done on it."""

import asyncio
import logging
import re
import socket

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.console.served import PHONE, PLAN, SENSORS, console, heartbeat, links, motion, repeating, retain
from tests.support.waiting import until
from wavewarden.simulation.broker import free_port
from wavewarden.simulation.house import send_csi
from wavewarden.simulation.person import Person
from wavewarden.simulation.scene import Scene

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop

MARKUP = "<img src=x onerror=alert(1)><b>"
DOOR = {"door": {"topic": "zigbee2mqtt/door", "kind": "door", "zone": "porch"}}
AT_ONCE = {"modes": {"away": {"exit_delay": 0, "entry_delay": 0}}}
KEYS = {"keys": {"id": "c0:ff:ee:11:22:33"}}


async def enter_code(page, code):
    await page.get_by_label("Code").focus()
    await page.keyboard.type(code)
    await page.keyboard.press("Enter")


async def test_arming_an_alarm_and_disarming_by_keyboard(house, probe, visit, caplog):
    caplog.set_level(logging.DEBUG)
    house.configure(alarm=AT_ONCE)
    house.add_user("ann", "07310731")
    await probe.publish("zigbee2mqtt/door", {"contact": True}, retain=True)
    async with console(house, "alarm-router", alarm=AT_ONCE, sensors=DOOR) as served:
        page = await visit(served)
        state, door = page.locator("#panel h2"), page.locator("[data-source='sensor:door']")
        await expect(door).to_have_attribute("data-condition", "clear")
        await expect(page.locator("#panel .cause")).to_have_text("Ready to arm.")
        await enter_code(page, "99999999")
        await expect(page.locator("#panel output")).to_contain_text("code")
        await expect(page.locator("#activity")).to_contain_text("Wrong code")
        await enter_code(page, "07310731")
        await expect(state).to_have_text("Armed away")
        await expect(page.get_by_label("Code")).to_have_value("")

        await probe.publish("zigbee2mqtt/door", {"contact": False})
        await expect(state).to_have_text("Alarm")
        await expect(door).to_have_attribute("data-condition", "active")
        await expect(page.locator("#incidents summary")).to_contain_text("Porch")
        await expect(page.locator("#incidents .origin").first).to_have_text("Sensor Door")
        await enter_code(page, "07310731")
        await expect(state).to_have_text("Disarmed")
        await expect(page.locator("#incidents summary")).to_contain_text("disarmed by ann")

        await page.get_by_label("Bypass what is not ready").check()
        await enter_code(page, "07310731")
        await expect(page.locator("#panel .chips")).to_have_text("Bypassed: Door")
    assert not re.search("07310731|99999999", caplog.text)


async def test_a_simulated_walk_shows_in_the_waterfall_and_passes_the_threshold(house, visit):
    radio, walker = free_port(socket.SOCK_DGRAM), Person(1.0, (1, 1))
    link = {"living_room": {"source": f"udp://127.0.0.1:{radio}", "node": 1}}
    async with console(house, "csi-collector", "feature-service", "svm-detector", links=link) as served:
        sending = asyncio.create_task(send_csi(Scene(people=[walker]), radio, served.clock))
        page = await visit(served)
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
        page = await visit(served)
        await expect(page.locator("#tags .chip")).to_have_text("Unusual carrier")
        await expect(page.locator("#tags")).to_contain_text("anomaly 1.7, threshold 1")
        await expect(page.locator(".axes span")).to_have_text(["Hall-55 dBm", "Study-45 dBm"])
        within = """() => [...document.querySelector(".now").points]
            .map((point) => document.querySelector(".bands polygon").isPointInFill(point))"""
        assert (await page.evaluate(within))[1:3] == [True, False]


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
    for part in ("#banner", "#incidents", "#tags", "#walker", "#links", "#services"):
        await expect(page.locator(part)).to_contain_text(MARKUP)
    await expect(page.locator(".guess")).to_have_text([f"{MARKUP[:17]}…", "?"])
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
