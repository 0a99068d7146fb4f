"""Reading and saving the settings through the console's calls, with the real router behind them."""

import io
import json
import zipfile
from types import SimpleNamespace

import aiohttp
import pytest

from tests.settings.invented_home import InventedHome
from tests.settings.launched import CODE, SENSORS, Installation, launched
from tests.support.supervisor import Supervisor
from tests.support.waiting import until
from wavewarden.alarm_router.access.users import read_users
from wavewarden.config.document import SECRET

DELAY = "alarm.modes.away.exit_delay"
SECRET_URL = "json://me:hunter2@127.0.0.1:9/"


@pytest.fixture
async def home(house, probe):
    async with launched(house, probe, sensors=SENSORS, alarm={}) as installation:
        yield installation


def is_notice(reason):
    return lambda event: event["reason"] == reason


async def test_a_save_keeps_comments_applies_at_once_and_is_told(home, house, probe):
    house.file.write_text(f"# my own words\n{house.file.read_text()}")
    assert await home.save({DELAY: 7}) == {}
    event = await probe.wait_for("wavewarden/alarm/event", is_notice("settings_changed"))
    assert f"Ann changed {DELAY}" in event["detail"]
    assert house.file.read_text().startswith("# my own words\n")
    await home.save({"alarm.modes.night.enabled": False})
    await probe.wait_for("wavewarden/alarm/detail", lambda it: "night" not in it["modes"])


async def test_only_a_code_that_may_disarm_saves_and_only_while_disarmed(home, house, probe):
    for name, code, rights in (
        ("Bot", "2222", {"may_disarm": False}),
        ("Cleaner", "3333", {"until": "2999-01-01"}),
    ):
        added = await home.call("users", action="add", code=CODE, name=name, new_code=code, rights=rights)
        assert name in [it["name"] for it in added["users"]]
    before = house.file.read_text()
    for code in ("", " ", "9999", "2222", "3333"):
        assert (await home.save({DELAY: 7}, code))["refused"]
    await probe.publish("wavewarden/alarm/command", {"action": "ARM_HOME", "code": CODE, "force": True})
    await probe.wait_for("wavewarden/alarm/state", "armed_home")
    assert "while the alarm is armed" in (await home.save({DELAY: 7}))["refused"]
    assert house.file.read_text() == before


async def test_a_second_first_user_cannot_be_added_without_a_code(home):
    assert (await home.call("users", action="add", name="Eve", new_code="6666"))["refused"]
    assert (await home.call("users", action="list"))["refused"]
    assert (await home.call("first-run", proposal={}, name="Eve", code="6666"))["refused"]
    assert [it.name for it in read_users(home.config.data_dir).users] == ["Ann"]


async def test_two_editors_cannot_overwrite_each_other(home):
    version = (await home.call("read"))["version"]
    assert await home.save({DELAY: 7}, version=version) == {}
    assert (await home.save({DELAY: 8}, version=version))["stale"]
    assert home.config.alarm.modes.away.exit_delay == 7


async def test_each_error_names_its_field_and_nothing_is_saved(home, house):
    before = house.file.read_text()
    answer = await home.save({DELAY: -1, "sensors.front_door.kind": "hatch", "alarm.pets": True})
    assert sorted(".".join(it["path"]) for it in answer["errors"]) == [DELAY, "sensors.front_door.kind"]
    assert house.file.read_text() == before


async def test_a_secret_is_never_shown_and_survives_a_save_around_it(home, probe):
    await home.save({"alarm.notify.mine": {"url": SECRET_URL}})
    shown = await home.call("read")
    assert shown["values"]["alarm"]["notify"] == {"mine": {"url": SECRET}}
    assert "mqtt" not in shown["values"]
    await home.save({"alarm.notify.mine": {"url": SECRET, "events": ["triggered"]}})
    assert home.config.alarm.notify["mine"].url.get_secret_value() == SECRET_URL
    event = await probe.wait_for("wavewarden/alarm/event", is_notice("settings_changed"))
    assert "hunter2" not in json.dumps([shown, event])


async def test_the_page_cannot_reach_past_the_alarm_into_the_machine(home, house, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (house.folder / "shortcut").symlink_to(outside)
    before = house.file.read_text()
    beyond = {
        "mqtt.port": 1,
        "home_assistant.discovery": False,
        "data_dir": str(outside),
        "console.names": [],
        "alarm": None,
        "links.a": {"source": f"file:{outside}/walk.csv"},
        "links.b": {"source": "file:../walk.csv"},
        "links.c": {"source": f"serial:/dev/tty/../..{outside}/port"},
        "links.d": {"source": "file:walk.csv", "model": "shortcut/model.json"},
        "scanners.file": str(outside / "tags.csv"),
        "alarm.notify.a": {"url": f"json://127.0.0.1:9/?template={outside}/text"},
    }
    for path, value in beyond.items():
        (error,) = (await home.save({path: value}))["errors"]
        assert ".".join(error["path"]).startswith(path)
    assert (await home.call("save", edits=[{"path": [], "value": {}}], code=CODE))["refused"]
    assert house.file.read_text() == before
    assert (
        await home.call("check", edits=[{"path": ["links", "e"], "value": {"source": "file:walk.csv"}}]) == {}
    )


async def test_a_house_with_no_alarm_gets_a_first_code_and_limits_guessing(house, probe):
    async with launched(house, probe, user=False, sensors=SENSORS) as home:
        change = {"sensors.front_door.zone": "porch"}
        assert (await home.save(change))["refused"]
        assert await home.call("users", action="add", name="Ann", new_code=CODE) == {}
        assert (await home.call("users", action="add", name="Eve", new_code="6666"))["refused"]
        for _ in range(4):  # the fifth
            assert "wrong" in (await home.save(change, "9999"))["refused"]
        assert "too many" in (await home.save(change))["refused"]


async def test_under_ingress_only_an_administrator_is_answered(tmp_path, mosquitto):
    invented = InventedHome()
    people = {"ann": "system-admin", "kid": "system-users"}
    invented.more_commands["config/auth/list"] = [
        {"id": name, "is_active": True, "is_owner": False, "group_ids": [group]}
        for name, group in people.items()
    ]
    async with (
        invented.serving() as section,
        Supervisor(tmp_path, mosquitto, SimpleNamespace(**section, user_id="ann")) as supervisor,
        aiohttp.ClientSession() as session,
    ):
        await supervisor.start_app()
        app = Installation(None, supervisor.ingress_url, session)
        assert (await until(app.answers))["first_run"]
        supervisor.user_id = "kid"
        for call in ("read", "first-run", "users", "backup", "restore"):
            assert "administrator" in (await app.call(call, proposal={}, name="Kid", code="1111"))["refused"]
        assert not read_users(supervisor.data).users


async def restore(home, backup, code=CODE):
    async with home.post("restore", data=json.dumps({"code": code}).encode() + b"\n" + backup) as response:
        return await response.json()


async def test_a_backup_needs_the_code_and_brings_the_settings_back(home, house):
    assert (await home.call("backup", code="9999"))["refused"]
    async with home.post("backup", json={"code": CODE}) as response:
        backup = await response.read()
    await home.save({DELAY: 7})
    assert (await restore(home, backup, "9999"))["refused"]
    assert "not a whole backup" in (await restore(home, backup[:-100]))["refused"]

    with zipfile.ZipFile(io.BytesIO(backup)) as old, zipfile.ZipFile(edited := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name) + b"scanners: {file: ../tags.csv}\n" * name.endswith(".yaml"))
    assert "scanners.file" in (await restore(home, edited.getvalue()))["refused"]
    assert home.config.alarm.modes.away.exit_delay == 7

    assert "Restored" in (await restore(home, backup))["detail"]
    await until(lambda: home.config.alarm.modes.away.exit_delay == 60)
