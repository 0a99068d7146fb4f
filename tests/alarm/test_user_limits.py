"""Codes that work once, until a date, or on a schedule."""

import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.remote import alarm
from wavewarden.alarm_router.access.code_validity import describe_limits, parse_hours, why_lapsed
from wavewarden.alarm_router.access.users import Hashing, read_users
from wavewarden.errors import UsageError
from wavewarden_schemas.messages.access import WEEKDAYS, Rights, WeeklyHours

MONDAY = datetime.fromisoformat("2027-01-04T00:00Z")


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("mon-fri 8:00-12:30", "mon,tue,wed,thu,fri 08:00-12:30"),
        ("Tuesday, Thurs 9 - 13", "tue,thu 09:00-13:00"),
        ("sat - mon 22.00\N{EN DASH}6.00", "mon,sat,sun 22:00-06:00"),
        ("weekends", "sat,sun"),
        ("fri 18-24", "fri 18:00-00:00"),
    ],
)
def test_schedules_are_read_as_people_type_them(typed, read):
    assert describe_limits(Rights(schedule=[parse_hours(typed)])) == [read]


@pytest.mark.parametrize("typed", ["", "9-13", "t 9-13", "mon 9", "mon 9-25", "mon 9am-1pm", "someday"])
def test_an_unclear_schedule_is_refused(typed):
    with pytest.raises(UsageError, match="24-hour clock"):
        parse_hours(typed)


@given(st.integers(0, 6), st.integers(0, 23), st.integers(1, 24))
def test_weekly_hours_cover_just_their_own_also_past_midnight(day, start, length):
    hours = WeeklyHours(days=[WEEKDAYS[day]], start=f"{start:02}:00", end=f"{(start + length) % 24:02}:00")
    rights = Rights(schedule=[hours])
    works = {hour for hour in range(168) if not why_lapsed("bob", rights, MONDAY + timedelta(hours=hour))}
    assert works == {(24 * day + start + hour) % 168 for hour in range(length)}


def test_a_dated_code_works_to_the_end_of_its_last_day():
    rights = Rights(until=MONDAY.date())
    assert not why_lapsed("bob", rights, MONDAY + timedelta(hours=23, minutes=59))
    assert why_lapsed("bob", rights, MONDAY + timedelta(days=1)) == "bob's code has expired"


async def test_a_code_works_once_even_with_a_double_tap_and_a_restart(remote):
    config = remote.house.configure(**alarm())
    remote.house.add_user("plumber", "4567", "--once")
    async with remote.router(config):
        await remote.do("DISARM", "4567")  # it changes nothing, so it costs nothing
        await remote.do("ARM_AWAY")
        for _ in range(2):
            await remote.do("DISARM", "4567")
        await remote.do("ARM_AWAY")
    async with remote.router(config):
        assert (await remote.send("DISARM", "4567"))["detail"] == "plumber's code has been used"
        assert remote.house.command("user", "enable", "plumber").returncode == 0
        await remote.do("DISARM", "4567")


async def test_a_schedule_goes_by_the_homes_time_zone(remote):
    config = remote.house.configure(**alarm(), timezone="Pacific/Kiritimati")
    hour = datetime.now(ZoneInfo("Pacific/Kiritimati")).hour
    remote.house.add_user("cleaner", "4567", "--schedule", f"daily {hour}-{(hour + 2) % 24}")
    remote.house.add_user("sitter", "8901", "--schedule", f"daily {(hour + 2) % 24}-{hour}")
    async with remote.router(config):
        await remote.do("ARM_AWAY")
        assert (await remote.send("DISARM", "8901"))["detail"] == "sitter's code does not work at this time"
        await remote.do("DISARM", "4567")


async def test_the_house_is_not_armed_when_only_a_passing_code_could_disarm_it(remote):
    config = remote.house.configure(**alarm())
    remote.house.add_user("guest", "4567", "--until", "2999-12-31")
    assert "guest  arm, disarm; until 2999-12-31" in remote.house.command("user", "list").stdout
    assert "Nobody can disarm" in remote.house.command("user", "remove", "ann").stderr
    async with remote.router(config):
        assert "no user who could disarm" in (await remote.send("ARM_AWAY", "4567"))["detail"]


def test_users_of_version_1_open_whole(tmp_path):
    hashing = Hashing()
    user = {
        "name": "ann",
        "code_hash": hashing.of("0123"),
        "duress_hash": hashing.of("0124"),
        "may_arm": False,
    }
    stored = {"format": "wavewarden-users", "version": 1, "hashing": hashing.model_dump(), "users": [user]}
    (tmp_path / "alarm").mkdir()
    (tmp_path / "alarm/users.json").write_text(json.dumps(stored))
    assert read_users(tmp_path).owner_of("0124") == ("ann", False, True, True, (), "")
