"""The trial beside another alarm, through the broker."""

import asyncio

from tests.support.remote import DETAIL, SIREN, STATE, Remote, alarm

REPORT, HORN = "wavewarden/alarm/trial", "cmnd/horn/POWER"


async def break_in(remote):
    mark = remote.probe.mark()
    await remote.close("window")
    await remote.open("window")
    await remote.event("triggered", since=mark)
    await remote.close("window")


async def test_a_trial_follows_another_panel_sounds_nothing_and_reports(house, probe):
    remote, trial = Remote(house, probe), {"panel_topic": "alarmo/state", "days": 0.01}
    config = house.configure(**alarm(60, trial=trial, sirens=[{"topic": HORN}]))
    async with remote.router(config):
        await probe.wait_for(DETAIL, {"trial": True})
        await remote.close("window")
        for word in ("arming", "armed_away"):
            await probe.publish("alarmo/state", word, retain=True)
        await probe.wait_for(STATE, "armed_away")
        await break_in(remote)
        assert "only a trial" in (await remote.send("PANIC", None))["detail"]
    async with remote.router(config):
        mark = probe.mark()
        await probe.publish("alarmo/state", "disarmed", retain=True)
        await probe.wait_for(STATE, "disarmed", since=mark)
        shown = (await asyncio.to_thread(house.command, "trial")).stdout
        assert "armed 1 time, for under an hour in all, and would have raised 1 alarm, 1 with" in shown
        assert remote.events("siren_on")[0]["detail"] == "the siren would be on"
        assert "siren  window opened" in shown
        remote.clock.jump(900)
        assert "stays silent" in (await remote.event("notice", reason="trial_report"))["detail"]
    assert "ON" not in probe.values(SIREN) + probe.values(HORN)
    async with remote.router(house.configure(**alarm())):
        await probe.wait_for(REPORT, "")


async def test_a_trial_by_presence_does_not_count_coming_home(remote):
    async def people(**states):
        for name, state in states.items():
            await remote.probe.publish(f"wavewarden/forwarded/person.{name}", {"state": state})
        await remote.catch_up()

    async with remote.router(
        remote.house.configure(**alarm(trial={"person_entity": ["person.ann", "person.bob"]}))
    ):
        await remote.close("window")
        await people(ann="not_home", bob="unavailable")
        assert remote.state == "disarmed"
        await people(bob="Work")
        await break_in(remote)
        await remote.probe.wait_for(REPORT, {"alarm_count": 1})
        mark = remote.probe.mark()
        await people(bob="home")
        await remote.probe.wait_for(REPORT, {"alarm_count": 0, "armings": 1}, since=mark)
        assert remote.state == "disarmed"
