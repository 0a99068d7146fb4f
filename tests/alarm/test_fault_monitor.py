"""Trouble is named within 15 s, and is never an alarm by itself."""

import pytest

from tests.alarm.rig import Rig
from wavewarden_schemas.messages.service import Problem

DETECTOR_SECONDS = 8  # the longest that a detector may take to call a link silent


@pytest.fixture
def rig():
    house = Rig().armed()
    house.wait(60)
    assert house.troubles == {}
    return house


def test_a_silent_link(rig):
    """Field report 21."""
    rig.verdict("link", "hall", None, detail="no packets")
    rig.wait(15 - DETECTOR_SECONDS)
    assert [event.detail for event in rig.said("trouble")] == ["link hall is silent: no packets"]
    assert rig.engine.faults.troubles["link:hall"].code == "no_data"
    rig.verdict("link", "hall", False)
    rig.wait(2)
    assert (rig.troubles, len(rig.said("trouble_cleared")), rig.said("jamming")) == ({}, 1, [])


def test_sensors_that_fail_together_are_one_event(rig):
    rig.available("door", False)
    rig.available("pir", False)
    rig.wait(15)
    assert [event.sources for event in rig.said("trouble")] == [["sensor:door", "sensor:pir"]]
    assert rig.state == "armed_away"


def test_a_dead_detector_is_trouble_but_not_jamming(rig):
    del rig.services["svm-detector"]
    rig.verdicts.clear()
    rig.wait(15)
    assert set(rig.troubles) == {"service:svm-detector", "link:hall", "link:study", "link:landing"}


def test_a_split_service_is_dead_only_for_what_nobody_claims(rig):
    del rig.services["csi-collector"]
    for _ in range(5):
        rig.beat("csi-collector", "a", claims=["hall"])
        rig.beat("csi-collector", "b", claims=["landing"])
        rig.wait(3)
    assert rig.troubles == {"service:csi-collector": "csi-collector is not running for study"}


def test_a_services_lasting_problem_is_trouble(rig):
    rig.services["svm-detector"] = [Problem(subject="model", code="unfit", cause="the model does not fit")]
    rig.wait(15)
    assert list(rig.troubles.values()) == ["svm-detector: the model does not fit"]


def test_a_detectors_problem_with_a_silent_link_is_still_told(rig):
    rig.services["svm-detector"] = [Problem(subject="link:hall", code="file_unreadable", cause="no file")]
    rig.verdict("link", "hall", None, detail="it is unplugged")
    rig.wait(15)
    assert set(rig.troubles) == {"link:hall", "service:svm-detector:problem"}


def test_a_cause_that_both_the_collector_and_the_link_give_is_told_once(rig):
    rig.services["csi-collector"] = [
        Problem(subject="link:hall", code="unplugged", cause="hall: in other words, no cable"),
        Problem(subject="link:study", code="garbled", cause="study: most packets are garbled"),
    ]
    rig.verdict("link", "hall", None, detail="it is unplugged")
    rig.wait(15)
    assert sorted(rig.troubles.values()) == [
        "csi-collector: study: most packets are garbled",
        "link hall is silent: it is unplugged",
    ]


@pytest.mark.parametrize(
    ("apart", "dead", "jamming"), [(2, None, True), (60, None, False), (2, "csi-collector", False)]
)
def test_links_going_silent_together_are_possible_jamming(rig, apart, dead, jamming):
    rig.services.pop(dead, None)
    rig.verdict("link", "hall", None)
    rig.wait(apart)
    rig.verdict("link", "study", None)
    rig.wait(15 - DETECTOR_SECONDS)
    assert bool(rig.said("jamming")) is jamming
    rig.wait(60)
    assert (len(rig.said("jamming")), rig.state) == (jamming, "armed_away")


def test_a_collector_that_comes_back_before_its_links_is_not_jamming(rig):
    del rig.services["csi-collector"]
    for name in ("hall", "study"):
        rig.verdict("link", name, None)
    rig.wait(60)
    rig.services["csi-collector"] = []
    rig.wait(10)
    assert set(rig.troubles) == {"link:hall", "link:study"}


def test_links_that_never_worked_are_not_jammed():
    rig = Rig()
    for name in ("hall", "study"):
        rig.verdict("link", name, None)
    rig.wait(15)
    assert set(rig.troubles) == {"link:hall", "link:study"}


def test_an_outage_is_one_trouble_and_not_many(rig):
    rig.connection(False)
    rig.wait(100)
    rig.connection(True)
    rig.wait(30)
    assert [event.event_type for event in rig.events] == ["armed", "broker_lost", "broker_restored"]


def test_a_tag_that_is_away_is_no_trouble(rig):
    rig.verdict("tag", "keys", None)
    rig.wait(60)
    assert rig.troubles == {}


def test_trouble_from_before_arming_is_told_again():
    rig = Rig()
    rig.verdict("link", "hall", None)
    rig.wait(20)
    rig.command("ARM_AWAY")
    assert [event.state for event in rig.said("trouble")] == ["disarmed", "arming"]


def test_lost_sensors_may_raise_an_alarm_but_never_confirm_each_other():
    rig = Rig(sources={name: {"trigger_unavailable": True} for name in ("window", "door")}).armed()
    rig.wait(15)
    rig.available("window", False)
    rig.available("door", False)
    rig.wait(40)
    assert (rig.state, rig.panel.siren) == ("triggered", False)


def test_a_sensor_found_unavailable_after_a_restart_is_trouble_and_no_alarm():
    """Field report 29."""
    rig = Rig(sources={"window": {"trigger_unavailable": True}}).armed()
    rig.restart(down=60)
    rig.connection(True)
    rig.available("window", False)
    rig.wait(15)
    assert (rig.state, list(rig.troubles)) == ("armed_away", ["sensor:window"])
