"""Open pages outlive a change of the settings."""

import asyncio
from contextlib import asynccontextmanager

import aiohttp
import pytest
from aiohttp import web
from playwright.async_api import expect

from tests.console.served import PASSWORD, Served, links
from tests.support.waiting import until
from wavewarden.console.actor import Console
from wavewarden.launch import Launcher
from wavewarden.simulation.broker import free_port

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop

SLOW_SECONDS = 4  # for the page to arrive: longer than Chromium ignores a repeated reload


@asynccontextmanager
async def launched(house, kind=Console, **settings):
    """Yield the console, and a function that changes its file and waits for the new actor."""
    settings = {"port": free_port(), **settings}
    house.configure(console=settings, links=links("hall"))
    actors = []

    def build(config):
        actors.append(kind(config))
        return actors[-1]

    async def change(console=(), names=("hall",)):
        count = len(actors)
        house.configure(console=settings | dict(console), links=links(*names))
        await until(lambda: len(actors) > count and actors[-1].reloaded)

    task = asyncio.create_task(Launcher(house.file, named=(), console=build).run())
    try:
        await until(lambda: actors and actors[0].proxy.connected, "the console")
        async with aiohttp.ClientSession() as session:
            yield Served(actors[0], session), change
    finally:
        task.cancel()
        await asyncio.wait([task])


async def test_a_page_takes_up_the_new_house_and_stays_signed_in(house, visit):
    async with launched(house, password=PASSWORD) as (served, change):
        page = await visit(served, "house")
        await page.get_by_label("Password").fill(PASSWORD)
        await page.keyboard.press("Enter")
        await expect(page.locator("[data-link=hall]")).to_be_visible()
        await expect(page.locator("main")).to_be_focused()

        async def slowly(route):
            await asyncio.sleep(SLOW_SECONDS)
            await route.continue_()

        await page.route(served.url, slowly)
        await change(names=("hall", "study"))
        await expect(page.locator("[data-link=study]")).to_be_visible()
        await page.unroute(served.url)
        await change({"password": "another long phrase"})
        await expect(page.get_by_label("Password")).to_be_visible()


async def test_a_request_that_spans_the_change_is_answered(house):
    asked, changed = asyncio.Event(), asyncio.Event()

    class Slow(Console):
        async def _send_home(self, _):
            asked.set()
            await changed.wait()
            return web.json_response(list(self.config.links))

    async with launched(house, Slow) as (served, change):
        request = asyncio.create_task(served.post("home"))
        await asked.wait()
        await change(names=["study"])
        changed.set()
        assert await request == (200, ["hall"])
        assert await served.post("home") == (200, ["study"])


@pytest.mark.parametrize(
    ("unusable", "problem"),
    [
        ({"port": 1}, "restart Wavewarden"),
        ({"password": None, "names": ["alarm.example"]}, "console.password"),
    ],
)
async def test_settings_that_cannot_apply_leave_the_console_as_it_was(house, unusable, problem):
    async with launched(house, password=PASSWORD) as (served, change):
        token = (await served.post("sign-in", {"password": PASSWORD}))[1]["token"]
        await change(unusable)
        assert (await served.post("news"))[0] == 401
        assert problem in str((await served.post("news", token=token))[1]["problems"])
