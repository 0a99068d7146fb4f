"""What the panel's detail and an incident tell after an alarm."""

from datetime import UTC

import pytest

from tests.alarm.rig import Rig
from wavewarden.alarm_router.core.incidents import MAX_CHANGES, MAX_STEPS
from wavewarden.alarm_router.outputs.incident_text import incident_headline, incident_lines
from wavewarden_schemas.messages.alarm import Incident

ROOMS = {name: ("motion", name) for name in ("study", "bedroom")} | {"garage_door": ("door", "garage")}


def only_incident(rig):
    [incident] = rig.incidents.values()
    return Incident.model_validate_json(incident.model_dump_json())


def test_an_incident_says_when_the_siren_sounded_or_that_it_stayed_off():
    texts = []
    for loud in (True, False):
        rig = Rig(zones={"hall": {"siren_unconfirmed": loud}}).armed()
        rig.pulse("pir")
        rig.wait(90, step=1)
        rig.command("DISARM")
        texts.append(incident_headline(only_incident(rig), UTC))
        assert [it.event_type for it in rig.events if "siren" in it.event_type] == [
            "siren_on",
            "siren_off",
        ] * loud
    assert "siren sounded 08:17:00 to 08:18:10" in texts[0]
    assert "the siren stayed off" in texts[1]


def test_a_record_from_before_sirens_were_kept_claims_nothing_of_them():
    assert "siren" not in incident_headline(
        Incident(started=0, cause="door opened", outcome="confirmed"), UTC
    )


def test_the_route_keeps_its_returns_and_the_homecoming_apart():
    rig = Rig(sensors=ROOMS).armed()
    for name in ("back_door", "pir", "study", "pir", "pir", "bedroom", "pir", "study"):
        rig.pulse(name)
        rig.wait(10)
    rig.wait(86_400, step=600)
    rig.pulse("garage_door")
    rig.pulse("pir")
    rig.command("DISARM")
    incident = only_incident(rig)
    lines = list(incident_lines(incident, UTC))
    assert lines[2:4] == [
        "Route: kitchen > hall > study > hall > bedroom > hall > study.",
        "Homecoming: garage > hall.",
    ]
    assert incident.zones == ["kitchen", "hall", "study", "bedroom"]
    assert (lines[4][:12], lines[-1][:12]) == ("  2027-01-15", "  2027-01-16")


@pytest.mark.parametrize(("after", "homecoming"), [(5, ["hall"]), (60, [])])
def test_a_door_during_the_siren_is_a_homecoming_if_disarming_follows_in_time(after, homecoming):
    rig = Rig().armed()
    rig.pulse("window")
    rig.verdict("tag", "keys", True)
    rig.wait(70)
    rig.pulse("door")
    rig.wait(after)
    rig.command("DISARM")
    incident = only_incident(rig)
    assert [step.zone for step in incident.steps if step.homecoming] == homecoming
    assert [event.source for event in incident.timeline].count("tag:keys") == 1


def test_an_earlier_alarms_line_does_not_come_again():
    rig = Rig(away={"siren_time": 10}).armed()
    rig.sensor("window", True)
    rig.wait(12)
    rig.pulse("door")
    timeline = only_incident(rig).timeline
    assert [it.detail for it in timeline].count("window opened") == 1
    assert [it.time for it in timeline] == sorted(it.time for it in timeline)


def test_the_gravest_alarm_stays_on_show_until_somebody_disarms():
    rig = Rig().armed()
    for name in ("window", "garage_pir"):
        rig.pulse(name)
        rig.wait(300, step=1)
    rig.restart()
    assert (rig.state, rig.detail().last_alarm.cause) == ("armed_away", "window opened")
    rig.command("DISARM")
    assert (rig.detail().last_alarm, rig.detail().user) == (None, "ann")


def test_the_detail_says_what_follows_each_delay():
    rig = Rig(disarm_after_siren=True)
    rig.command("ARM_AWAY")
    following = [rig.detail().after_delay]
    rig.wait(31)
    for seconds in (0, 21, 181):
        rig.pulse("door")
        rig.wait(seconds, step=1)
        following.append(rig.detail().after_delay)
    assert following == ["armed_away", "triggered", "disarmed", None]
    assert rig.detail().last_alarm.cause == "door opened"


def test_readiness_is_told_for_each_mode_with_unverified_sensors_named():
    rig = Rig(heard=False, sources={"door": {"modes": ["night"]}})
    for name in ("door", "back_door", "box"):
        rig.sensor(name, name == "door")
    readiness = rig.detail().readiness
    assert (readiness["night"].blocking, readiness["night"].unverified) == (
        ["sensor:door"],
        ["sensor:window"],
    )
    assert readiness["away"].blocking == []
    assert readiness["away"].unverified == ["sensor:window", "sensor:pir", "sensor:garage_pir"]
    assert rig.status("sensor:pir").unverified_reason == "pir has not been heard from yet"


def test_an_endless_incident_stays_bounded():
    rig = Rig(away={"siren_time": 20}).armed()
    for _ in range(500):
        for name in ("window", "pir"):
            rig.pulse(name)
        rig.wait(1, step=1)
    incident = only_incident(rig)
    assert (len(incident.steps), len(incident.changes)) == (2 * MAX_STEPS, MAX_CHANGES)
