"""What is not live must look neither live nor clear."""

import asyncio
import re
import signal
import subprocess
from types import SimpleNamespace

import pytest
from playwright.async_api import expect

from tests.console.served import console, heartbeat, links, motion, repeating, retain
from tests.support.house import COMMAND, running
from tests.support.waiting import until
from wavewarden.alarm_router.actor import AlarmRouter
from wavewarden.simulation.broker import free_port
from wavewarden_schemas.messages.service import SILENCE_SECONDS

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop

VERDICT = "[data-link=hall] .chip"
ALIVE = heartbeat("svm-detector", "hall")


async def test_a_retained_online_shows_no_state(house, probe):
    await retain(
        probe, motion("hall") | ALIVE | heartbeat("csi-collector", state="offline", reason="stopped")
    )
    async with console(house, links=links("hall")) as served:
        await until(lambda: served.actor.health.totals["received"] >= 4, "the replays and its own status")
        assert "link/hall/motion" not in (await served.news())["states"]
        async with repeating(probe, ALIVE):

            async def shown():
                return (await served.news())["states"].get("link/hall/motion")

            assert (await until(shown))["motion"] is False
        assert (await served.news())["states"]["services"][0]["problems"] == ["stopped"]


async def test_a_stopped_router_leaves_the_house_unguarded(house, visit):
    async with console(house, alarm={}) as served:
        page = await visit(served)
        await expect(page.locator("#panel h2")).to_have_text("State unknown")  # it may only be slow to report
        async with running(AlarmRouter(served.config)):
            await expect(page.locator("#panel h2")).to_have_text("Disarmed")
        await expect(page.locator("#panel .cause")).to_contain_text("The house is unguarded")
        await expect(page.get_by_role("alert")).to_contain_text("No word from the alarm.")
        await expect(page.locator("#latest")).to_contain_text("Not up to date")
        await expect(page.get_by_role("button", name="Arm away")).to_be_disabled()
        await page.get_by_role("link", name="History").click()
        await expect(page.locator("#incidents").get_by_text("Not up to date")).to_be_visible()
        await page.get_by_role("link", name="House").click()
        await expect(page.locator("#services li")).to_contain_text(re.compile("^The alarm.*Down"))


async def test_a_lost_broker_blanks_the_page_and_refuses_commands(house, mosquitto, probe, visit):
    score = {"link/hall/score": motion("hall")["link/hall/motion"]}
    async with (
        console(house, links=links("hall")) as served,
        repeating(probe, ALIVE | motion("hall") | score),
    ):
        page = await visit(served, "house")
        await expect(page.locator(VERDICT)).to_have_text("Quiet")
        await expect(page.locator(".reading")).to_contain_text("-1.0")
        mosquitto.kill()
        await expect(page.locator("#connection")).to_have_text("No broker")
        assert await page.inner_text(VERDICT) == "No data"
        await expect(page.get_by_role("alert")).to_contain_text("refused")
        await expect(page.get_by_role("alert")).not_to_contain_text("Errno")
        await expect(page.locator(".reading")).to_have_text("no score")
        _, answer = await served.ask("alarm", {"action": "DISARM", "code": "0123"})
        assert answer["detail"] == "the console has no connection to the broker"
        mosquitto.start()
        await expect(page.locator(VERDICT)).to_have_text("Quiet")
        await expect(page.locator(".reading")).to_contain_text("-1.0")
    assert not probe.values("wavewarden/sealed/request")


async def test_a_command_that_was_held_up_on_the_way_is_not_carried_out(house, probe):
    async with console(house, alarm={}) as served:
        _, answer = await served.ask("alarm", {"action": "DISARM", "code": "0123"}, late=SILENCE_SECONDS)
        assert (answer["status"], "held up" in answer["detail"]) == ("refused", True)
    assert not probe.values("wavewarden/sealed/request")


async def test_a_hidden_page_forgets_what_it_knew(house, probe, visit):
    async with console(house, links=links("hall")) as served, repeating(probe, ALIVE | motion("hall")):
        page = await visit(served, "house")
        await expect(page.locator(VERDICT)).to_have_text("Quiet")
        hide = """(value) => {
            Object.defineProperty(document, "hidden", { value, configurable: true });
            document.dispatchEvent(new Event("visibilitychange"));
        }"""
        await page.evaluate(hide, True)
        assert await page.inner_text(VERDICT) == "No data"
        await page.evaluate(hide, False)
        await expect(page.locator(VERDICT)).to_have_text("Quiet")


async def test_a_frozen_or_restarted_console_is_noticed_and_the_page_recovers(house, probe, visit):
    config = house.configure(links=links("hall"), console={"port": free_port()})
    command = [*COMMAND, "console", "--config", house.file]
    process = subprocess.Popen(command)
    try:
        await probe.online("console")
        async with repeating(probe, ALIVE | motion("hall")):
            page = await visit(SimpleNamespace(url=config.console.url), "house")
            await expect(page.locator(VERDICT)).to_have_text("Quiet")
            process.send_signal(signal.SIGSTOP)
            await expect(page.locator("#connection")).to_have_text("Disconnected")
            assert await page.inner_text(VERDICT) == "No data"
            assert await page.inner_text("#services ul") == "Not known."
            process.send_signal(signal.SIGCONT)
            await expect(page.locator(VERDICT)).to_have_text("Quiet")

            process.terminate()
            assert await asyncio.to_thread(process.wait) == 0
            house.configure(links=links("hall", "study"), console={"port": config.console.port})
            process = subprocess.Popen(command)
            await expect(page.locator("[data-link=study]")).to_be_visible()
    finally:
        process.kill()
        process.wait()
