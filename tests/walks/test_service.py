"""trajectory-identifier on a broker."""

import time

import pytest

from tests.support import walks as home
from tests.support.house import wavewarden_process
from tests.support.waiting import until
from tests.support.walks import BURGLAR, ROUTES
from tests.walks.live import (
    EVIDENCE,
    LEARNING,
    NOW,
    STATE,
    ask,
    configure,
    drawing,
    history,
    install_model,
    panel,
    service,
    tag,
    walk,
)
from wavewarden.trajectory_identifier.walks import WALK_GAP_SECONDS, SensorEvent

NOTICES = "wavewarden/service/+/notice"
ANN_AND_BOB = {
    "walks": {"residents": {"bob": {"entity": "person.bob"}}},
    "tags": {"keys": {"id": "c0:ff:ee:11:22:33", "owner": "ann"}},
    "armed_topic": "alarmo/state",
}


def kept(config):
    return [(event.sensor, event.person) for event in history(config).read()[0]]


async def test_a_resident_is_named_and_traced_until_the_walk_ends(house, probe, clock):
    async with service(install_model(configure(house)), probe, clock):
        await probe.wait_for(STATE, {"stranger": None, "walking": None})
        state = await walk(probe, ROUTES["bob"])
        assert (state["person"], state["stranger"]) == ("bob", False)
        trace = await probe.wait_for("wavewarden/walker/trace", lambda it: len(it["points"]) == 3)
        assert [(point["x"], point["strength"]) for point in trace["points"]] == [
            (0, 0.487),
            (3, 0.609),
            (6, 0.762),
        ]
        mark = probe.mark()
        for sensor in ROUTES["bob"]:
            await probe.publish(f"home/{sensor}", "off")
        await clock.advance(WALK_GAP_SECONDS + 1, step=10)
        await probe.wait_for(STATE, {"walking": False, "person": None, "stranger": False}, since=mark)
        await probe.wait_for("wavewarden/walker/trace", {"points": []}, since=mark)


async def test_a_stranger_becomes_evidence_that_names_its_sensors(house, probe):
    async with service(install_model(configure(house)), probe):
        await walk(probe, BURGLAR)
        evidence = await probe.wait_for(EVIDENCE, {"active": True})
        assert {"sensor:study", "sensor:bedroom"} <= set(evidence["origins"])
        assert "bedroom" in evidence["detail"]


async def test_dead_sensors_are_not_an_empty_house(house, probe, clock):
    async with service(install_model(configure(house)), probe, clock):
        await walk(probe, ["hall"])
        mark = probe.mark()
        await probe.publish("home/hall", "unavailable")
        async with clock.hurrying():
            await probe.wait_for(EVIDENCE, {"active": None}, since=mark)


async def test_link_motion_is_one_event_however_often_it_is_repeated(house, probe):
    config = configure(house, links={"stairs": {"source": "udp://127.0.0.1:5005"}})
    async with service(config, probe) as actor:
        for sequence, active in ((0, False), (1, True), (0, False), (1, True), (2, True)):
            evidence = {
                "kind": "link",
                "source": "stairs",
                "run": "a",
                "sequence": sequence,
                "active": active,
            }
            await probe.publish("wavewarden/evidence/link/stairs", evidence)
        await walk(probe, ["hall"])
    assert (kept(config), actor.health.totals["chatter"]) == ([("link:stairs", None), ("hall", None)], 0)


async def test_walks_are_learnt_as_theirs_who_is_home_alone(house, probe, clock):
    async with service(config := configure(house, **ANN_AND_BOB), probe, clock):
        await panel(probe, "disarmed")
        await tag(probe, "keys")
        for sensor, bob, reason in (("door", "not_home", "only ann"), ("hall", "home", "several")):
            await probe.publish("wavewarden/forwarded/person.bob", {"state": bob})
            async with clock.hurrying():
                await probe.wait_for(LEARNING, lambda it, reason=reason: reason in it["reason"])
            await walk(probe, [sensor])
        await tag(probe, "keys", present=False)
        await walk(probe, ["lounge"])
    assert kept(config) == [("door", "ann"), ("hall", None), ("lounge", "bob")]


@pytest.mark.parametrize("state", ["armed_away", "armed_vacation", "triggered"])
async def test_nothing_is_learnt_while_away_or_from_the_steps_before_an_incident(house, probe, state):
    async with service(config := configure(house, **ANN_AND_BOB), probe):
        await panel(probe, "armed_night")
        await walk(probe, ["door"])
        await panel(probe, state)
        await probe.wait_for(LEARNING, {"learning": "paused", "reason": f"the panel is {state}"})
        await walk(probe, ["hall"])
    assert kept(config) == []


async def test_what_would_weaken_an_armed_system_is_refused(house, probe):
    async with service(install_model(configure(house, armed_topic="alarmo/state")), probe):
        await panel(probe, "armed_home")
        for what, fields in {
            "guest_mode": {"on": True},
            "learn_as": {"person": "ann"},
            "forget_person": {"person": "ann"},
            "import_walks": {"events": []},
            "teach_walk": {"person": "ann", "points": drawing(BURGLAR)},
        }.items():
            assert "disarm it first" in (await ask(probe, what, **fields))["detail"]
            reason = f"{what} was refused: the panel is armed_home; disarm it first"
            await probe.wait_for(NOTICES, {"event_type": "walk_request_refused", "detail": reason})
        assert (await ask(probe, "guest_mode", on=False))["status"] == "done"


async def test_guest_mode_outlasts_a_restart_but_hides_nobody_once_armed_away(house, probe):
    config = install_model(configure(house, armed_topic="alarmo/state"))
    async with service(config, probe):
        await panel(probe, "disarmed")
        await ask(probe, "guest_mode", on=True)
        await probe.wait_for(NOTICES, {"event_type": "guest_mode"})
    async with service(config, probe):
        await panel(probe, "disarmed")
        state = await walk(probe, BURGLAR)
        assert (state["stranger"], state["reason"]) == (None, "guest mode is on")
        for state in ("arming", "armed_away"):
            await panel(probe, state)
            await probe.wait_for(LEARNING, {"reason": f"the panel is {state}"})
        assert not any(state["stranger"] for state in probe.values(STATE)), "the guests have only left"
        await walk(probe, BURGLAR)
        await probe.wait_for(EVIDENCE, {"active": True})
    assert kept(config) == []


@pytest.mark.parametrize("away", ["armed_away", "armed_vacation"])
async def test_arming_away_ends_the_residents_walk(house, probe, away):
    async with service(install_model(configure(house, armed_topic="alarmo/state")), probe):
        await panel(probe, "arming")
        assert (await walk(probe, ROUTES["ann"]))["person"] == "ann"
        mark = probe.mark()
        await panel(probe, away)
        await probe.wait_for(STATE, {"walking": False, "person": None}, since=mark)
        assert (await walk(probe, ["study"]))["person"] is None
        await probe.wait_for("wavewarden/walker/trace", lambda it: len(it["points"]) == 1, since=mark)


@pytest.mark.parametrize(("before", "route"), [("disarmed", BURGLAR), ("triggered", ["study"])])
async def test_arming_away_does_not_forget_an_intruder(house, probe, before, route):
    async with service(install_model(configure(house, armed_topic="alarmo/state")), probe):
        await panel(probe, before)
        state = await walk(probe, route)
        await panel(probe, "armed_away")
        await probe.wait_for(LEARNING, {"reason": "the panel is armed_away"})
        assert probe.last(STATE) == state


async def test_learn_as_teaches_a_person_when_it_ends(house, probe):
    async with service(config := configure(house), probe):
        await ask(probe, "learn_as", person="Dana")
        await walk(probe, ROUTES["ann"])
        await ask(probe, "learn_as", person=None)
        await probe.wait_for(LEARNING, {"people": ["Dana"], "learn_as": None}, seconds=90)
    assert {person for _, person in kept(config)} == {"Dana"}


async def test_the_first_model_is_learnt_unasked(house, probe):
    history(config := configure(house)).add(home.days(until=NOW))
    async with service(config, probe):
        await probe.wait_for(LEARNING, {"people": ["ann", "bob"]}, seconds=90)
        assert (await walk(probe, BURGLAR))["stranger"]


async def test_a_drawing_is_identified_without_raising_evidence_and_can_teach_someone_new(house, probe):
    history(config := install_model(configure(house))).add(home.days(until=NOW))
    async with service(config, probe):
        answer = await ask(probe, "identify_drawing", points=drawing(ROUTES["ann"]))
        drawn = await probe.wait_for("wavewarden/walker/drawn", {"id": answer["id"]})
        assert [point["sensor"] for point in drawn["points"]] == ROUTES["ann"]
        assert drawn["points"][-1]["guess"] == "ann"
        assert (await ask(probe, "identify_drawing", points=drawing(BURGLAR)))["detail"] == "a stranger"
        await ask(probe, "teach_walk", person="cat", points=drawing(ROUTES["cat"]))
        await probe.wait_for(LEARNING, {"people": ["ann", "bob", "cat"]}, seconds=90)
        assert (await ask(probe, "identify_drawing", points=drawing(ROUTES["cat"])))["detail"] == "cat"
    assert not any(evidence["active"] for evidence in probe.values(EVIDENCE))


async def test_one_example_does_not_replace_a_model_from_files(house, probe):
    async with service(install_model(configure(house)), probe):
        await ask(probe, "teach_walk", person="cat", points=drawing(ROUTES["cat"]))
        notice = await probe.wait_for(NOTICES, {"event_type": "walks_learnt"}, seconds=90)
        assert "kept the model" in notice["detail"]
        assert probe.last(LEARNING)["people"] == ["ann", "bob"]


async def test_importing_and_forgetting_from_the_command_line(house, probe, tmp_path):
    config = configure(house)
    events = [
        event._replace(sensor=f"binary_sensor.{event.sensor}_occupancy") for event in home.days(50, until=NOW)
    ]
    file = home.write(tmp_path / "past.csv", [*events, SensorEvent(NOW, "garage")])
    where = "--config", house.file
    house.start()
    await probe.online("trajectory-identifier")
    assert "left out: garage" in wavewarden_process("walk", "import", file, *where).stderr
    await probe.wait_for(LEARNING, {"people": ["ann", "bob"]}, seconds=90)
    assert len(kept(config)) == len(events)
    assert "nobody is named eve" in house.command("walk", "forget", "eve").stderr
    assert wavewarden_process("walk", "forget", "Bob", *where).returncode == 0
    await probe.wait_for(LEARNING, {"people": ["ann"], "learning": "collecting"}, seconds=90)
    assert not any(b"bob" in path.read_bytes() for path in (config.data_dir / "walks").iterdir())


async def test_a_change_that_cannot_be_saved_is_refused_and_loses_no_walks(house, probe):
    history(config := configure(house)).add(past := home.days(1, until=NOW))
    (config.data_dir / "walks/switches.json").mkdir()
    async with service(config, probe):
        await walk(probe, ["hall"])
        assert (await ask(probe, "guest_mode", on=True))["status"] == "refused"
        assert (await ask(probe, "forget_person", person="bob"))["status"] == "refused"
    assert len(kept(config)) == len(past) + 1
    assert not any(learning["guest_mode"] for learning in probe.values(LEARNING))


async def test_a_bad_import_adds_nothing(house, probe):
    async with service(config := configure(house), probe):
        good = {"time": NOW, "sensor": "hall"}
        for bad, cause in (({"sensor": "attic"}, "attic"), ({"time": time.time() * 2}, "future")):
            assert cause in (await ask(probe, "import_walks", events=[good, good | bad]))["detail"]
    assert kept(config) == []


@pytest.mark.parametrize("name", ["model.json", "switches.json", "situations.json", "history.sqlite"])
async def test_a_damaged_file_is_a_problem_and_detection_goes_on(house, probe, name):
    config = install_model(configure(house))
    (config.data_dir / "walks" / name).write_text("damaged " * 200)
    async with service(config, probe) as actor:
        await until(lambda: name in "".join(actor.health.problems), "the problem")
        assert (await walk(probe, ["hall"]))["walking"]
