"""The busy topics cost something only while, and as far as, a page shows them."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.console.served import console, links, repeating, window
from tests.support.waiting import until
from wavewarden.console import streams
from wavewarden.simulation.broker import embedded_broker

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop


@pytest.fixture(params=["embedded", "mosquitto"])
def port(request):
    if request.param == "mosquitto":
        yield request.getfixturevalue("mosquitto").port
    else:
        with embedded_broker() as number:
            yield number


def windows(*names):
    return {f"link/{name}/window": window(name).model_dump_json() for name in names}


async def arrival(served, trail, *others):
    async def samples():
        return (await served.news(trail, *others))["trails"].get(trail)

    return await until(samples, trail)


async def test_a_stream_is_read_only_while_a_page_asks_for_it(house, probe, monkeypatch):
    """The hall's windows are malformed, so the count of rejections shows whether they are being read."""
    monkeypatch.setattr(streams, "FOLLOW_SECONDS", 0.3)
    traffic = windows("study") | {"link/hall/window": "{"}
    async with console(house, links=links("hall", "study")) as served, repeating(probe, traffic, 0.02):
        totals = served.actor.health.totals

        async def hall_is_read(*trails):
            before, mark = totals["rejected"], probe.mark()
            while len(probe.values("wavewarden/link/hall/window", mark)) < 20:
                await served.news(*trails)
                await asyncio.sleep(0.01)
            return totals["rejected"] > before

        async def hall_is_left(*trails):
            return not await hall_is_read(*trails)

        assert await hall_is_left()
        await arrival(served, "window/study")
        assert totals["rejected"] == 0
        for others in (["window/study"], []):
            await until(lambda: hall_is_read("window/hall", "window/study", "window/nowhere"))
            await until(lambda others=others: hall_is_left(*others))
        await arrival(served, "window/study")


async def test_of_a_hundred_links_only_those_on_the_screen_are_followed(house, probe, visit):
    names = [f"link{number:03}" for number in range(100)]
    async with console(house, links=links(*names)) as served, repeating(probe, windows(names[-1])):
        page = await visit(served, "house")
        last = page.locator(f"[data-link={names[-1]}] canvas")
        await last.scroll_into_view_if_needed()
        async with page.expect_request(lambda it: names[-1] in (it.post_data or "")) as poll:
            pass
        assert len((await poll.value).post_data_json["trails"]) <= 48
        painted = "(canvas) => canvas.getContext('2d').getImageData(0, 0, 600, 1).data.some(Boolean)"
        await until(lambda: last.evaluate(painted), "the last waterfall")
        await expect(page.locator("[data-link]")).to_have_count(100)
