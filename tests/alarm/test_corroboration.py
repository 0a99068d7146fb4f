"""What raises an alarm, and what confirms it."""

import pytest

from tests.alarm.rig import Rig
from wavewarden_schemas.config.root import Config


def armed(**alarm):
    return Rig(away={"entry_delay": 0, "siren_time": 600}, **alarm).armed()


def outcome(rig):
    return "siren" if rig.panel.siren else "silent alarm" if rig.state == "triggered" else "nothing"


def test_one_short_hit_does_nothing_and_sustained_motion_is_unconfirmed():
    """Field report 11."""
    rig = armed()
    rig.move("hall", 4)
    rig.wait(120)
    assert outcome(rig) == "nothing"
    rig.move("hall", 3)
    rig.wait(2)
    rig.move("hall", 2.5)
    assert outcome(rig) == "silent alarm"
    assert rig.said("triggered")[0].source == "link:hall"


@pytest.mark.parametrize(("gap", "expected"), [(80, "siren"), (100, "silent alarm")])
def test_a_second_source_confirms_within_the_window(gap, expected):
    """Field report 11."""
    rig = armed()
    rig.pulse("pir")
    assert outcome(rig) == "silent alarm"
    rig.wait(gap)
    rig.move("study", 6)
    assert outcome(rig) == expected


@pytest.mark.parametrize(("down", "expected"), [(10, "siren"), (3600, "silent alarm")])
def test_a_restart_forgets_no_evidence_and_revives_none(down, expected):
    rig = armed()
    rig.pulse("pir")
    rig.restart(down)
    rig.connection(True)
    rig.pulse("garage_pir")
    assert outcome(rig) == expected


def test_links_with_a_common_origin_do_not_confirm_each_other():
    rig = armed()
    rig.move("hall", 6, origins=["radio:a"])
    rig.move("study", 6, origins=["radio:a"])
    assert outcome(rig) == "silent alarm"


def test_motion_that_goes_on_for_a_minute_confirms_itself():
    rig = armed()
    rig.move("hall", 25)
    rig.wait(10)
    rig.move("hall", 23)
    assert outcome(rig) == "silent alarm"
    rig.move("hall", 4)
    assert outcome(rig) == "siren"


def test_bursts_far_apart_do_not_add_up():
    rig = armed()
    for _ in range(10):
        rig.move("hall", 10)
        rig.wait(30)
    assert outcome(rig) == "silent alarm"


@pytest.mark.parametrize(("on", "off"), [(3600, 1), (0, 2), (1, 15), (10, 6), (90, 10), (250, 1)])
def test_a_motion_sensor_that_sticks_or_chatters_never_confirms_itself(on, off):
    rig = armed()
    for _ in range(900 // (on + off) + 1):
        rig.sensor("pir", True)
        rig.wait(on, step=5)
        rig.sensor("pir", False)
        rig.wait(off, step=5)
    assert rig.said("triggered")
    assert not rig.said("siren_on")


def test_brief_motion_on_several_links_adds_up_to_an_alarm():
    rig = armed()
    for link in ("hall", "landing", "study"):
        assert outcome(rig) == "nothing"
        rig.move(link, 3)
        rig.wait(8)
    assert outcome(rig) == "silent alarm"
    assert rig.said("triggered")[0].origins[-3:] == ["link:hall", "link:landing", "link:study"]


def test_faint_motion_does_not_add_up_across_links():
    rig = armed()
    for link in ("hall", "landing", "study"):
        rig.move(link, 3, faint=True)
    assert outcome(rig) == "nothing"


def test_a_disturbance_of_all_links_at_once_does_not_add_up():
    rig = armed()
    for active in (True, False):
        for link in ("hall", "landing", "study"):
            rig.verdict("link", link, active)
        rig.wait(3)
    assert outcome(rig) == "nothing"


@pytest.mark.parametrize("restart", [False, True])
def test_a_transmitter_that_takes_over_while_armed_is_trouble_and_no_evidence(restart):
    rig = Rig(away={"entry_delay": 0})
    rig.verdict("link", "hall", False, transmitter="ours")
    rig.armed()
    if restart:
        rig.restart()
        rig.connection(True)
    rig.verdict("link", "hall", True, transmitter="next door")
    rig.wait(120)
    assert outcome(rig) == "nothing"
    assert "another transmitter" in rig.troubles["link:hall"]
    rig.move("hall", 6, transmitter="ours")
    assert outcome(rig) == "silent alarm"


def test_a_transmitter_that_was_changed_while_disarmed_counts():
    rig = Rig(away={"entry_delay": 0})
    for transmitter in ("old", "new"):
        rig.verdict("link", "hall", False, transmitter=transmitter)
    rig.armed().move("hall", 6, transmitter="new")
    assert outcome(rig) == "silent alarm"


def test_states_that_were_never_verified_do_not_sound_the_siren_alone_or_together():
    rig = armed(heard=False, zones={"study": {"siren_unconfirmed": True}})
    rig.sensor("window", True)
    rig.sensor("back_door", True)
    assert outcome(rig) == "silent alarm"
    rig.move("hall", 6)
    assert outcome(rig) == "siren"


@pytest.mark.parametrize(("armed_before", "expected"), [(True, "siren"), (False, "silent alarm")])
def test_a_window_found_open_after_a_gap_sounds_only_if_it_must_have_opened_while_armed(
    armed_before, expected
):
    rig = armed() if armed_before else Rig()
    rig.restart(down=60)
    rig.connection(True)
    rig.armed().sensor("window", True)
    assert outcome(rig) == expected


@pytest.mark.parametrize(
    ("zones", "second", "expected"),
    [
        ({}, "garage_pir", "silent alarm"),
        ({"hall": {"siren_unconfirmed": True}}, "garage_pir", "silent alarm"),
        ({"garage": {"closed_to_pets": True}}, "garage_pir", "siren"),
        ({}, "door", "siren"),
    ],
)
def test_with_pets_motion_sounds_the_siren_only_where_they_cannot_go(zones, second, expected):
    rig = armed(pets=True, zones=zones)
    rig.pulse("pir")
    rig.move("hall", 70)
    rig.move("study", 6)
    rig.move("landing", 6)
    rig.verdict("walk", "walker", True, origins=["sensor:box"])
    assert outcome(rig) == "silent alarm"
    rig.pulse(second)
    assert outcome(rig) == expected


def test_a_pet_does_not_confirm_an_unverified_window():
    rig = armed(pets=True, heard=False)
    rig.sensor("window", True)
    rig.move("hall", 6)
    assert outcome(rig) == "silent alarm"


def test_a_zone_where_the_cat_roams_is_left_out_at_night_but_for_its_doors():
    rig = Rig(zones={"hall": {"pet_roams": True}}, modes={"night": {"motion_zones": None}}).armed("night")
    rig.pulse("pir")
    assert rig.state == "armed_night"
    rig.pulse("door")
    assert rig.state == "pending"


def test_a_zone_may_opt_in_to_the_siren():
    rig = armed(zones={"garage": {"siren_unconfirmed": True}})
    rig.pulse("garage_pir")
    assert (outcome(rig), rig.said("triggered")[0].confirmed) == ("siren", False)


def test_a_zone_has_its_own_sensitivity_and_may_ask_for_k_of_n():
    """Field report 10."""
    rig = armed(zones={"hall": {"require": 3}, "study": {"motion_seconds": 15}})
    rig.move("study", 14)
    rig.move("hall", 120)
    rig.pulse("pir")
    assert (outcome(rig), len(rig.said("noted"))) == ("nothing", 2)
    rig.move("landing", 6)
    assert outcome(rig) == "siren"


@pytest.mark.parametrize(("node", "expected"), [(1, "silent alarm"), (2, "siren")])
def test_links_of_one_receiver_have_a_vote_each_but_do_not_confirm_each_other(node, expected):
    link = {"source": "udp://127.0.0.1:5005", "zone": "hall"}
    links = {
        "a": link | {"node": 1, "transmitter": "1a:00:00:00:00:01"},
        "b": link | {"node": node, "transmitter": "1a:00:00:00:00:02"},
    }
    alarm = {"modes": {"away": {"entry_delay": 0}}, "zones": {"hall": {"require": 2}}}
    rig = Rig(Config.model_validate({"links": links, "alarm": alarm})).armed()
    rig.move("a", 6)
    rig.move("b", 6)
    assert outcome(rig) == expected


def test_an_outvoted_source_confirms_nothing_elsewhere():
    rig = armed(zones={"hall": {"require": 2}})
    rig.pulse("pir")
    rig.pulse("garage_pir")
    assert outcome(rig) == "silent alarm"


def test_an_incident_tells_of_each_further_zone_in_order():
    """Field report 12."""
    rig = armed()
    for name in ("back_door", "pir", "back_door", "garage_pir"):
        rig.pulse(name)
    assert [event.zones for event in rig.said("evidence")] == [
        ["kitchen", "hall"],
        ["kitchen", "hall", "garage"],
    ]
    assert len({event.incident for event in rig.said("triggered") + rig.said("evidence")}) == 1


def test_weak_verdicts_notify_but_start_nothing():
    rig = armed()
    rig.verdict("tag", "keys", True)
    rig.verdict("walk", "walker", True, origins=["sensor:pir"])
    rig.wait(120)
    assert (outcome(rig), len(rig.said("suspicion"))) == ("nothing", 2)
    rig.pulse("pir")
    assert outcome(rig) == "siren"


@pytest.mark.parametrize(
    ("origins", "expected"),
    [
        (["sensor:pir", "link:study"], "silent alarm"),
        (["link:landing"], "silent alarm"),
        (["link:study"], "siren"),
    ],
)
def test_a_walk_verdict_confirms_neither_its_own_sensors_nor_from_a_shadow(origins, expected):
    rig = armed(sources={"landing": {"shadow": True}})
    rig.pulse("pir")
    rig.verdict("walk", "walker", True, origins=origins)
    assert outcome(rig) == expected


def test_a_verdict_from_before_arming_confirms_nothing():
    rig = Rig(away={"entry_delay": 0})
    rig.verdict("tag", "keys", True)
    rig.armed().wait(10)
    rig.pulse("pir")
    assert outcome(rig) == "silent alarm"


def test_a_residents_tag_suppresses_nothing():
    rig = armed()
    rig.verdict("tag", "keys", False)
    rig.pulse("door")
    assert outcome(rig) == "siren"


def test_a_shadow_source_only_logs():
    rig = Rig(sources={"window": {"shadow": True}, "hall": {"shadow": True}})
    rig.sensor("window", True)
    rig.armed().move("hall", 120)
    rig.sensor("window", False)
    rig.sensor("window", True)
    assert outcome(rig) == "nothing"
    assert [event.source for event in rig.said("would_have_triggered")] == ["link:hall", "sensor:window"]


def test_a_backlog_or_a_detector_that_dies_in_motion_raises_no_alarm():
    """Field report 29."""
    rig = armed()
    for held in range(0, 60, 3):
        rig.verdict("link", "hall", True, held=held)
    del rig.verdicts["link", "hall"]
    rig.wait(30)
    assert outcome(rig) == "nothing"


def test_an_overtaken_verdict_is_ignored():
    rig = armed()
    late = rig.verdict("link", "hall", True)
    rig.verdict("link", "hall", False)
    for _ in range(30):
        rig.evidence(late)
        rig.wait(0.5)
    assert outcome(rig) == "nothing"


def test_a_walk_test_tells_a_glimpse_from_sustained_motion():
    """Field report 7."""
    rig = Rig()
    rig.command("START_WALK_TEST", None)
    rig.move("hall", 6, headroom=2)
    rig.move("study", 2, headroom=0.3)
    rig.verdict("link", "landing", None, detail="no packets")
    results = rig.engine.walk_test.results
    assert [results[f"link:{name}"] for name in ("hall", "study", "landing")] == [
        "seen",
        "glimpsed",
        "missed",
    ]
    assert rig.engine.walk_test.seconds == {"link:hall": 6, "link:study": 2, "link:landing": 0}
    for words in ("hall (clearly, 6 s", "study (faintly, 2 s", "landing (no packets)", "3 to 6 m apart"):
        assert words in rig.engine.walk_test.summary()
    rig.command("ARM_AWAY")
    assert not rig.engine.walk_test.running
