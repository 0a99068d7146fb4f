"""A house with the real router, and what its residents do on the page."""

from contextlib import asynccontextmanager

from playwright.async_api import expect

from tests.console.served import console
from tests.support.waiting import until

CODES = {"ann": "07310731", "bob": "4242"}
ALARM_SECONDS = 40
KINDS = {
    "front_door": ("door", "hall"),
    "kitchen_window": ("window", "kitchen"),
    "garage_door": ("door", "garage"),
    "hall_motion": ("motion", "hall"),
    "study_motion": ("motion", "study"),
    "bedroom_motion": ("motion", "box_room"),
    "kitchen_smoke": ("smoke", "kitchen"),
    "sink": ("water", "kitchen"),
}
SENSORS = {
    name: {"topic": f"zigbee2mqtt/{name}", "kind": kind, "zone": zone} for name, (kind, zone) in KINDS.items()
}
MODES = {
    mode: {"enabled": True, "exit_delay": 0, "entry_delay": 20, "siren_time": ALARM_SECONDS}
    for mode in ("away", "home", "night", "vacation")
}
AREAS = {"house": {"zones": ["hall", "kitchen", "study", "box_room"]}, "garage": {"zones": ["garage"]}}
_FIELDS = {"motion": "occupancy", "smoke": "smoke", "water": "water_leak"}


class AlarmedHouse:
    def __init__(self, served, probe):
        self.served, self.probe, self.clock, self.url = served, probe, served.clock, served.url

    async def state(self, key="alarm/detail"):
        return (await self.served.news())["states"].get(key) or {}

    async def wait(self, seconds):
        await self.clock.advance(seconds, step=2.5)  # within a heartbeat

    async def report(self, *names, active=True):
        """Returns once the router has taken each."""
        for name in names:
            field = _FIELDS.get(KINDS[name][0])
            state = {field: active} if field else {"contact": not active}
            await self.probe.publish(f"zigbee2mqtt/{name}", state)

        async def taken():
            await self.clock.advance(0.2)
            states = {
                it["source"]: it["state"] for it in (await self.state("alarm/sources")).get("sources", ())
            }
            return all(states.get(f"sensor:{it}") == ("active" if active else "clear") for it in names)

        await until(taken, f"the report of {names}")

    async def trip(self, *names):
        for name in names:
            await self.report(name)
            await self.wait(3)
            await self.report(name, active=False)

    async def command(self, action, user="ann", **fields):
        _, answer = await self.served.ask("alarm", {"action": action, "code": CODES[user], **fields})
        assert answer["status"] == "done", answer

    async def break_in(self, *way):
        await self.command("ARM_AWAY")
        await self.trip("kitchen_window", *way)


@asynccontextmanager
async def alarmed_house(house, probe, *services, heard=True, alarm=None, **sections):
    """Every sensor has reported that it is clear, unless `heard` is false."""
    sections = {"sensors": SENSORS, "alarm": {"modes": MODES, **(alarm or {})}, **sections}
    house.configure(**sections)
    for user, code in CODES.items():
        house.add_user(user, code)
    async with console(house, "alarm-router", *services, **sections) as served:
        home = AlarmedHouse(served, probe)
        await until(home.state, "the panel")
        if heard:
            await home.report(*KINDS, active=False)
        yield home


def action(page, name, within="#panel"):
    return page.locator(within).get_by_role("button", name=name)


async def enter_code(page, code=CODES["ann"]):
    await expect(page.get_by_label("Code")).to_be_focused()
    await page.keyboard.type(code)
    await page.keyboard.press("Enter")


async def press_with_code(page, button):
    await button.click()
    await enter_code(page)
    await expect(page.get_by_role("dialog")).to_be_hidden()
