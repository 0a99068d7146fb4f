"""When the router counts a link's motion."""

import pytest

from wavewarden.alarm_router.core.sustained_motion import LinkMotion
from wavewarden_schemas.messages.service import Evidence


def counted(pattern, seconds=5):
    """The seconds at which motion counts. Each letter is a second: `M` clear, `f` faint and `.` quiet."""
    motion, found = LinkMotion(seconds), []
    for now, letter in enumerate(pattern):
        verdict = {"active": letter != ".", "faint": letter == "f"}
        motion.add(Evidence(kind="link", source="hall", run="one", sequence=now, **verdict), now, now + 3.5)
        if motion.counted_since(now + 1) is not None:
            found.append(now + 1)
    return found


@pytest.mark.parametrize(
    ("pattern", "first"),
    [("MMMMM", 5), ("MMM..MM", 7), ("f" * 30, 12), ("fff......." * 6, 23), (("MMMM" + "." * 40) * 2, 48)],
)
def test_a_walk_counts_and_so_do_bursts_that_come_back_within_a_minute(pattern, first):
    assert counted(pattern)[0] == first


@pytest.mark.parametrize(
    "pattern",
    ["MMMM", "f" * 11, "MM...." * 50, ("MMM" + "." * 29) * 10],
    ids=["short", "one faint spell", "blips", "two short bursts a minute"],
)
def test_one_disturbance_and_blips_do_not_count(pattern):
    assert counted(pattern) == []


def test_a_blip_does_not_keep_earlier_bursts_counting():
    assert counted("fff......." * 2 + "ffff...." + "M......." * 4) == [23, 24]


def test_a_zone_that_asks_for_more_motion_needs_more_bursts():
    assert counted("ffff......" * 8, seconds=10)[0] == 34


def test_a_detector_that_dies_saying_motion_adds_up_to_nothing():
    motion = LinkMotion(5)
    motion.add(Evidence(kind="link", source="hall", run="one", sequence=0, active=True), 0, 3.5)
    assert [motion.counted_since(now) for now in range(70)] == [None] * 70
