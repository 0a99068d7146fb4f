"""Whose walks are whose, and how long they are kept."""

import pytest

from tests.support.walks import DAY, NOON, ROUTES, days, walk
from wavewarden.trajectory_identifier import history
from wavewarden.trajectory_identifier.history import WalkHistory
from wavewarden.trajectory_identifier.household import Household


def household(**heard):
    people = Household([("Ann", "phone"), ("ann", "keys"), ("bob", "wallet")])
    for source, home in heard.items():
        people.update(source, NOON, home)
    return people


@pytest.mark.parametrize(
    ("heard", "keep", "person"),
    [
        ({"phone": True, "keys": True, "wallet": False}, True, "Ann"),
        ({"phone": False, "keys": None, "wallet": True}, True, "bob"),
        ({"phone": True, "wallet": True}, True, None),
        ({"phone": True}, True, None),
        ({"phone": False, "keys": True, "wallet": False}, True, None),
        ({"phone": False, "wallet": False}, False, None),
    ],
)
def test_walks_get_a_name_only_when_exactly_one_is_known_to_be_home(heard, keep, person):
    assert household(**heard).decide(NOON, stranger=False)[:2] == (keep, person)


def test_old_news_of_who_is_home_labels_nothing():
    assert household(phone=True, wallet=False).decide(NOON + 3600, stranger=False).person is None


def test_a_strangers_walks_get_no_name_and_are_kept_only_with_a_resident_home():
    assert household(phone=True, wallet=False).decide(NOON, stranger=True)[:2] == (True, None)
    assert not household().decide(NOON, stranger=True).keep


def test_nothing_is_learnt_from_a_stolen_tag():
    people = household(wallet=False)
    people.update("keys", NOON, True, suspect=True)
    assert not people.decide(NOON, stranger=False).keep


def test_the_history_is_bounded_in_days_and_in_events(tmp_path, monkeypatch):
    kept = WalkHistory(tmp_path)
    kept.add(days(20))
    kept.add_drawing(walk(ROUTES["cat"], NOON - 30 * DAY, "cat"))
    kept.trim(7)
    assert len({event.time // DAY for event in kept.read()[0]}) == 7
    monkeypatch.setattr(history, "MAX_HISTORY_EVENTS", 10)
    kept.trim(7)
    lived, drawn = kept.read()
    assert (lived, len(drawn)) == (days(20)[-10:], 1)


def test_adding_twice_keeps_one_of_each_and_its_name(tmp_path):
    kept, events = WalkHistory(tmp_path), days(2)
    kept.add(events)
    kept.add(event._replace(person=None) for event in events)
    assert kept.read() == (events, [])


def test_a_forgotten_name_is_gone_from_the_disk(tmp_path):
    kept = WalkHistory(tmp_path)
    kept.add(days())
    kept.forget("bob")
    assert kept.people() == ["ann"]
    assert not any(b"bob" in file.read_bytes() for file in tmp_path.iterdir())
