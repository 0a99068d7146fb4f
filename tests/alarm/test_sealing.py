"""Sealed requests, on a broker where every client may read and write everything."""

import asyncio
import base64
import shutil

import pytest

from tests.support.remote import CODE, DETAIL, Remote, alarm
from wavewarden.errors import WavewardenError
from wavewarden.sealing import boxes
from wavewarden.sealing.trust import UNCONTESTED_SECONDS, KeyTrust
from wavewarden.setup.doctor.checks.broker import exposure
from wavewarden_schemas.messages.access import Rights, SealingKey, UserRequest
from wavewarden_schemas.messages.commands import Command

KEY, REQUEST = "wavewarden/sealed/key", "wavewarden/sealed/request"
LONG_CODE = "a code that no other text holds"


def false_key():
    return SealingKey(key=boxes.public_key(boxes.new_key()), challenge="false")


async def done(remote, request, data_dir=None):
    answer = await remote.ask(request, data_dir)
    assert answer.status == "done", answer
    return answer


async def test_another_client_sees_no_code_nor_its_length(remote):
    async with remote.router(remote.house.configure(**alarm())):
        await done(remote, UserRequest(action="add", code=CODE, name="bob", new_code=LONG_CODE))
        for command in ("arm", "disarm"):
            typed = await asyncio.to_thread(remote.house.command, command, "--code-stdin", stdin=LONG_CODE)
            assert typed.returncode == 0, typed.stderr
        await done(remote, Command(action="ARM_HOME", code=CODE))
    sealed = [base64.urlsafe_b64decode(it["box"]) for it in remote.probe.values(REQUEST)]
    assert (len(sealed), len({len(box) for box in sealed})) == (4, 1)
    assert LONG_CODE.encode() not in b"".join([*sealed, *(seen.payload for seen in remote.probe.seen)])


async def test_a_recorded_request_never_works_again(remote):
    async def replay():
        await remote.probe.publish(REQUEST, recorded)
        await remote.catch_up()
        assert remote.state == "armed_away"

    config = remote.house.configure(**alarm())
    async with remote.router(config):
        await done(remote, Command(action="DISARM", code=CODE))
        recorded = await remote.probe.wait_for(REQUEST)
        await remote.do("ARM_AWAY")
        for _ in range(3):  # under its own challenge, under the next, and after that
            await replay()
            await remote.clock.advance(31, step=2)
        await done(remote, Command(action="STOP_WALK_TEST", code=CODE))
    async with remote.router(config):
        mark = remote.probe.mark()
        await asyncio.gather(*(remote.probe.publish(REQUEST, recorded) for _ in range(300)))
        await replay()
        assert len(remote.probe.values("wavewarden/sealed/answer", mark)) < 150
        await done(remote, Command(action="DISARM", code=CODE))


@pytest.mark.parametrize("garbage", [b"", b"[", {"box": "AAAA"}, {"box": "A" * 400}, {"box": "A" * 400_000}])
async def test_a_broken_request_is_dropped(remote, garbage):
    async with remote.router(remote.house.configure(**alarm())):
        await remote.probe.publish(REQUEST, garbage)
        await done(remote, Command(action="ARM_AWAY", code=CODE))


async def test_a_false_key_gets_no_code_and_is_trouble(remote, tmp_path):
    elsewhere = tmp_path / "laptop"
    async with remote.router(remote.house.configure(**alarm())):
        await done(remote, Command(action="ARM_AWAY", code=CODE), elsewhere)
        for data_dir in (None, elsewhere):
            await remote.probe.publish(KEY, false_key().model_dump_json(), retain=True)
            await done(remote, Command(action="DISARM", code=CODE), data_dir)
        assert len(remote.probe.values(REQUEST)) == 3
        await remote.hurry(remote.probe.wait_for(DETAIL, lambda it: "false_key" in str(it["troubles"])))


async def test_disarming_works_after_a_restore_and_with_a_new_data_folder(remote, tmp_path):
    config, elsewhere = remote.house.configure(**alarm()), tmp_path / "laptop"
    async with remote.router(config):
        await done(remote, Command(action="DISARM", code=CODE), elsewhere)
    shutil.move(config.data_dir, tmp_path / "backup")
    remote.house.add_user("ann", CODE)
    async with remote.router(config):
        await done(remote, Command(action="ARM_AWAY", code=CODE))
        await done(remote, Command(action="DISARM", code=CODE), elsewhere)
        shutil.copy(boxes.key_file(tmp_path / "backup"), boxes.key_file(config.data_dir))
        await done(remote, Command(action="ARM_AWAY", code=CODE))
    boxes.key_file(config.data_dir).write_bytes(b"\xff damaged")
    async with remote.router(config):
        await done(remote, Command(action="DISARM", code=CODE))


def test_a_key_that_differs_from_the_file_is_never_taken(tmp_path):
    boxes.key_file(tmp_path).parent.mkdir()
    boxes.key_file(tmp_path).write_text(boxes.new_key().hex())
    trust = KeyTrust(tmp_path)
    trust.hear(false_key(), 0)
    assert trust.choose(1000) is None
    assert "sealing.key" in str(trust.doubt)


def test_a_pinned_key_holds_for_as_long_as_its_router_contests_another(tmp_path):
    own, other = false_key(), false_key()
    KeyTrust(tmp_path).hear(own, 0)
    trust = KeyTrust(tmp_path)
    for second in range(20):
        trust.hear(other, second)
        assert trust.choose(second + 0.9) is None
        trust.hear(own, second + 0.95)
        assert trust.choose(second + 0.95) == own
    trust.hear(other, 20)
    assert trust.choose(20 + UNCONTESTED_SECONDS) == other


async def test_only_the_holder_of_the_data_folder_adds_the_first_user(house, probe, tmp_path):
    remote, first = Remote(house, probe), UserRequest(action="add", name="ann", new_code=CODE)
    async with remote.router(house.configure(**alarm())):
        assert (await remote.ask(first, tmp_path / "stranger")).reason == "no_users"
        assert [user.name for user in (await done(remote, first)).users] == ["ann"]
        second = UserRequest(action="add", name="bob", new_code="4567")
        assert (await remote.ask(second)).reason == "code_required"
        await remote.do("ARM_AWAY")


async def test_users_are_managed_only_by_a_user_without_limits_and_while_disarmed(remote):
    def request(action, code=CODE, **fields):
        return UserRequest(action=action, code=code, **fields)

    async with remote.router(remote.house.configure(**alarm())):
        await done(remote, request("add", name="guest", new_code="4567", rights=Rights(until="2999-01-01")))
        assert (await done(remote, request("check"))).user == "ann"
        assert (await remote.ask(request("check", "4567"))).reason == "not_allowed"
        assert (await remote.ask(request("check", "9999"))).reason == "wrong_code"
        assert "nobody could then" in (await remote.ask(request("remove", name="ann"))).detail
        assert (
            "no area"
            in (await remote.ask(request("change", name="guest", rights=Rights(areas=["a"])))).detail
        )
        await done(remote, request("change", name="guest", new_code="8901"))
        await remote.event("notice", detail="the code or rights of guest have changed")
        await remote.do("ARM_AWAY", "8901")
        assert (await remote.ask(request("remove", name="guest"))).reason == "armed"
        listed = (await done(remote, request("list"))).users
        assert [(user.name, str(user.until)) for user in listed] == [("ann", "None"), ("guest", "2999-01-01")]


async def test_with_no_router_the_caller_is_told(remote, monkeypatch):
    monkeypatch.setattr("wavewarden.sealing.caller._KEY_WAIT_SECONDS", 0.1)
    remote.house.configure(**alarm())
    with pytest.raises(WavewardenError, match="does not answer"):
        await remote.ask(Command(action="DISARM", code=CODE))


async def test_doctor_names_the_codes_that_an_open_broker_shows(house):
    config = house.configure(**alarm(keypads={"hall": {"device": "zigbee2mqtt/keypad"}}))
    assert [result.detail.partition("typed ")[2] for result in await exposure(config)] == [
        "into Home Assistant's panel",
        "on the keypad hall",
    ]
    bridged = house.configure(**alarm(), home_assistant={"url": "http://127.0.0.1:1", "token": "unused"})
    assert [result.verdict for result in await exposure(bridged)] == ["ok"]
