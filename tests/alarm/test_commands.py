"""The command line, against a router in a process of its own."""

import asyncio
import json
import signal
import subprocess

import pytest

from tests.support.house import COMMAND, House
from tests.support.remote import DETAIL, STATE, Remote, alarm
from wavewarden.config.loader import load_config


@pytest.fixture
def home(tmp_path):
    """A configuration with no broker behind it."""
    house = House(tmp_path, 1)
    house.configure(alarm=None)
    return house


def typed(house, *arguments, code="0123"):
    return house.command(*arguments, "--code-stdin", stdin=f"{code}\n")


async def test_from_the_first_user_to_an_explained_incident(house, probe):
    house.configure(**alarm())
    remote = Remote(house, probe)
    await remote.start()
    refused = typed(house, "arm")
    assert (refused.returncode, "wavewarden user add NAME" in refused.stderr) == (1, True)

    house.add_user("ann", "0123")
    await remote.open("window")
    assert "window is open" in typed(house, "arm").stderr
    armed = typed(house, "arm", "Away", "--bypass", "window")
    assert "armed away; bypassed: window; not verified: front door, pir" in armed.stdout

    await remote.motion(False)
    await remote.close()
    await remote.motion()
    await remote.open()
    await remote.event("confirmed")
    status = house.command("status").stdout
    assert all(word in status for word in ("triggered", "pir saw motion (confirmed)", "study, hall"))
    assert "the code is wrong" in typed(house, "disarm", code="9999").stderr
    assert typed(house, "disarm").stdout == "The panel is disarmed.\n"

    await remote.kill()
    assert "not running" in house.command("status").stderr
    incident = json.loads(house.command("incidents", "--json").stdout)
    assert (incident["outcome"], incident["disarmed_by"]) == ("confirmed", "ann")
    story = house.command("incidents", incident["id"][:4]).stdout
    assert story == house.command("incidents", "last").stdout
    assert story.index("pir saw motion") < story.index("front_door opened") < story.index("code is wrong")
    kept = b"".join(path.read_bytes() for path in house.folder.rglob("*") if path.is_file())
    assert b'"0123"' not in kept + b"".join(
        seen.payload for seen in probe.seen if "command" not in seen.topic
    )


async def test_a_walk_test_shows_who_saw_the_user(remote):
    """Field report 7."""
    remote.house.configure(**alarm())
    await remote.start()
    command = [*COMMAND, "walk-test", "--config", remote.house.file]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as walk:
        await remote.probe.wait_for(DETAIL, {"walk_test": True})
        await remote.motion()
        assert "Ctrl-C" in walk.stdout.readline()
        assert walk.stdout.readline() == "  pir saw you\n"
        walk.send_signal(signal.SIGINT)
        assert walk.stdout.read() == "Seen by: pir. Not seen by: front_door, window.\n"
    await remote.probe.wait_for(
        DETAIL, {"walk_test": False, "walk_test_result": "Seen by: pir. Not seen by: front_door, window."}
    )
    assert set(remote.probe.values(STATE)) == {"disarmed"}


async def test_a_disabled_users_code_is_wrong_and_a_panel_that_nobody_can_disarm_is_trouble(remote):
    remote.house.configure(**alarm())
    async with remote.router(load_config(remote.house.file)):
        await remote.do("ARM_AWAY")
        assert "Nobody can disarm" in remote.house.command("user", "disable", "Ann").stderr
        assert (
            "no user who could disarm"
            in (await remote.hurry(remote.event("trouble", source="users")))["detail"]
        )
        assert (await remote.send("DISARM"))["detail"] == "the code is wrong"
        assert remote.house.command("user", "enable", "ann").returncode == 0
        await remote.do("DISARM")


def test_users_are_added_listed_and_removed(home):
    home.add_user("Ann Öst", "0123")
    home.add_user("cleaner", "letters too", "--no-disarm")
    assert home.command("user", "list").stdout == "Ann Öst  arm, disarm\ncleaner  arm\n"
    stored = home.folder / "data/alarm/users.json"
    assert stored.read_text().count("$argon2id$") == 2
    assert "letters too" not in stored.read_text()
    assert stored.stat().st_mode & 0o077 == 0
    assert "Nobody can disarm" in home.command("user", "remove", "ann öst").stderr
    assert json.loads(home.command("user", "list", "--json").stdout)["name"] == "cleaner"


@pytest.mark.parametrize(
    ("arguments", "code", "complaint"),
    [
        (["user", "add", "ANN"], "4567", "already a user"),
        (["user", "add", "bob"], "0123", "code is taken"),
        (["user", "add", "bob"], "12", "4 to 64"),
        (["user", "add", "ann", "--duress"], "4567", "would reach nobody"),
        (["user", "add", "bob", "--until", "2020-01-01"], "4567", "has passed"),
        (["user", "add", "bob", "--areas", "shed"], "4567", "no area named shed"),
        (["user", "add", "bob", *["--schedule", "mon"] * 51], "4567", "at most 50"),
        (["arm", "holiday"], "0123", "away, home, night, vacation"),
    ],
)
def test_wrong_usage_names_the_fix(home, arguments, code, complaint):
    home.add_user("ann", "0123")
    done = typed(home, *arguments, code=code)
    assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr


async def test_arming_anyway_after_a_refusal_needs_no_second_code(remote):
    async with remote.router(remote.house.configure(**alarm())):
        await remote.open("window")
        assert "needs a code" in (await remote.send("ARM_NIGHT", None, force=True))["detail"]
        await remote.send("ARM_NIGHT")
        assert (await remote.event("refused", reason="not_ready"))["asked_mode"] == "night"
        assert "needs a code" in (await remote.send("ARM_AWAY", None, force=True))["detail"]
        await remote.do("ARM_NIGHT", None, force=True)
        assert (await remote.event("armed", user="ann"))["sources"] == ["sensor:window"]
        await remote.do("DISARM")
        assert "needs a code" in (await remote.send("ARM_NIGHT", None, force=True))["detail"]


@pytest.mark.parametrize("anyway", [{"code": None, "force": True}, {"bypass_if_blocking": ["window"]}])
async def test_a_window_that_is_shut_before_arming_anyway_is_watched(remote, anyway):
    async with remote.router(remote.house.configure(**alarm())):
        await remote.open("window")
        await remote.send("ARM_NIGHT")
        await remote.close("window")
        await remote.do("ARM_NIGHT", **anyway)
        assert (await remote.event("armed"))["sources"] == []
        await remote.open("window")
        await remote.event("triggered")


async def test_areas_bypasses_and_false_alarms_on_the_command_line(remote):
    async def run(*arguments, code="0123"):
        done = await asyncio.to_thread(typed, remote.house, *arguments, code=code)
        return done.stdout + done.stderr

    config = remote.house.configure(
        **alarm(areas={"front": {"zones": ["hall"]}, "back": {"zones": ["study"]}})
    )
    remote.house.add_user("bob", "4567", "--areas", "back")
    async with remote.router(config):
        assert "bob may only use back" in await run("arm", code="4567")
        assert "Back is armed away; bypassed: pir" in await run(
            "arm", "--area", "back", "--bypass", "pir", code="4567"
        )
        assert "bypassed" not in await run("undo-bypass")
        assert "no such alarm" in await run("false-alarm")
        await remote.motion(False)
        await remote.motion()
        incident = (await remote.event("triggered"))["incident"]
        assert "there is no area named side" in await run("disarm", "--area", "side")
        await run("disarm")
        await run("false-alarm")
        await remote.probe.wait_for(DETAIL, {"suspects": ["sensor:pir"]})
        mark = remote.probe.mark()
        await run("false-alarm", incident, "--undo")
        await remote.probe.wait_for(DETAIL, {"suspects": []}, since=mark)


async def test_a_command_that_cannot_be_read_is_answered(remote):
    async with remote.router(remote.house.configure(**alarm())):
        assert "action" in (await remote.send("DANCE"))["detail"]
