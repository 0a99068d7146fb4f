"""Robot vacuums and other known movers."""

from tests.alarm.rig import Rig


def cleaning(**mover):
    movers = {"robot": {"entity": "vacuum.robot", "zones": ["hall"], "max_minutes": 10, **mover}}
    rig = Rig(movers=movers).armed()
    rig.mover("robot", "cleaning")
    return rig


def test_its_motion_is_ignored_on_the_record_but_doors_and_other_zones_count():
    rig = cleaning()
    rig.pulse("pir")
    rig.move("hall", 90)
    assert rig.state == "armed_away"
    assert [it.reason for it in rig.said("notice") + rig.said("noted")] == ["mover_started", "mover", "mover"]
    assert [it.name for it in rig.detail().movers] == ["robot"]
    rig.pulse("garage_pir")
    rig.pulse("door")
    assert rig.said("confirmed")[0].source == "sensor:door"


def test_motion_counts_again_soon_after_it_docks_but_not_when_its_cloud_drops_out():
    rig = cleaning()
    rig.mover("robot", "unavailable")
    rig.wait(60)
    for _ in range(2):
        rig.mover("robot", "docked")
        rig.pulse("pir")
        assert rig.state == "armed_away"
        rig.wait(16)
    rig.pulse("pir")
    assert rig.state == "pending"


def test_neither_a_pause_a_repeat_nor_a_restart_renews_its_time():
    rig = cleaning()
    rig.wait(400, step=2)
    rig.mover("robot", "paused")
    rig.restart()
    rig.connection(True)
    for _ in range(2):
        rig.mover("robot", "cleaning")
        rig.wait(201, step=2)
    assert [event.reason for event in rig.said("trouble")].count("mover_overdue") == 1
    rig.pulse("pir")
    assert rig.state == "pending"
    rig.mover("robot", "docked")
    rig.mover("robot", "cleaning")
    assert rig.detail().movers


def test_one_that_is_seen_before_it_reports_ends_its_own_entry_delay_only():
    for first, state in (("pir", "armed_away"), ("door", "pending")):
        rig = Rig(movers={"robot": {"entity": "vacuum.robot"}}).armed()
        rig.pulse(first)
        rig.wait(10)
        rig.mover("robot", "Cleaning")
        assert rig.state == state
