"""feature-service and svm-detector, through a broker."""

import asyncio
import itertools
import json

import pytest

from tests.motion.live import HALL, detector, scoring, send
from tests.motion.rooms import PLAIN, SECOND, simulated, with_margins
from tests.support.house import running, wavewarden_process
from tests.support.waiting import until
from wavewarden.feature_service.actor import FeatureService
from wavewarden.storage.files import save
from wavewarden.svm_detector.actor import SvmDetector
from wavewarden_schemas.messages.csi import LinkHealth

MOTION, SCORE, TUNING = (f"wavewarden/link/hall/{leaf}" for leaf in ("motion", "score", "tuning"))
EVIDENCE = "wavewarden/evidence/link/hall"
NOTICES = "wavewarden/service/svm-detector/notice"
CALIBRATE, CALIBRATED = "wavewarden/request/calibrate", "wavewarden/response/calibrate"
QUICK = {"link": "hall", "delay": 0, "seconds": 5}


@pytest.fixture
def plain(house):
    """Configures `hall` with the model whose margins the test chooses."""
    save(house.folder / "plain.json", PLAIN)
    return lambda link=None, **sections: house.configure(
        links={"hall": {**HALL, "model": "plain.json", **(link or {})}}, **sections
    )


async def ask(probe, what, **fields):
    """The last response to a request."""
    mark = probe.mark()
    await probe.publish(f"wavewarden/request/{what}", {"id": str(mark), **fields})
    return await probe.wait_for(
        f"wavewarden/response/{what}",
        lambda it: it["id"] == str(mark) and it["status"] != "working",
        seconds=200,
    )


async def test_windows_become_verdicts_and_silence_becomes_unknown(house, probe, clock):
    """Field report 21."""
    config, windows = (
        house.configure(links={"hall": HALL}),
        simulated(3).then(simulated(3, speed=1)).windows(),
    )
    async with running(FeatureService(config)), detector(config, probe, clock):
        await probe.online("feature-service")
        await probe.wait_for(MOTION, {"motion": None})
        await send(probe, windows, "window")
        await probe.wait_for(EVIDENCE, {"active": True, "zone": "downstairs", "origins": ["link:hall"]})
        mark = probe.mark()
        await probe.wait_for(SCORE, {"time": windows[-1].time})
        await clock.advance(4)
        lost = await probe.wait_for(EVIDENCE, {"active": None}, since=mark)
        state = await probe.wait_for(MOTION, {"motion": None}, since=mark)
    assert "no data" in lost["detail"]
    assert state["problem"] == lost["detail"]
    assert (state["problem_detail"]["subject"], state["problem_detail"]["code"]) == ("link:hall", "no_data")
    assert [key for key, _ in itertools.groupby(it["motion"] for it in probe.values(MOTION))] == [
        None,
        False,
        True,
        None,
    ]


async def test_replicas_share_a_links_windows(house, probe, mosquitto):
    config, windows = house.configure(links={"hall": HALL}), simulated(4).windows()
    async with running(FeatureService(config)) as one, running(FeatureService(config)) as other:
        for replica in (one, other):
            await probe.wait_for(replica.status_topic, {"state": "online"})
        await send(probe, windows, "window")
        await until(lambda: len(probe.values("wavewarden/link/hall/features")) >= len(windows))
    assert sorted(it["sequence"] for it in probe.values("wavewarden/link/hall/features")) == list(
        range(len(windows))
    )
    assert min(one.health.totals["received"], other.health.totals["received"]) >= len(windows) / 4


async def test_late_and_repeated_windows_change_nothing(plain, probe):
    quiet, moving = with_margins([-2] * 12), with_margins([2] * 11)
    async with detector(plain(), probe) as actor:
        await send(probe, [quiet[10], *moving, quiet[11]])
        await probe.wait_for(SCORE, {"time": quiet[11].time})
    assert [score["motion"] for score in probe.values(SCORE)] == [False, False]
    assert actor.health.totals["late"] == 11


async def test_a_wavering_score_is_not_a_new_state_and_stopping_is_unknown(plain, probe):
    """Field report 32."""
    async with detector(plain(), probe):
        await send(probe, with_margins([-2, -1.5, -1] * 20))
        await until(lambda: len(probe.values(SCORE)) == 60)
    await probe.wait_for(MOTION, {"problem": "svm-detector has stopped"})
    assert [state["motion"] for state in probe.values(MOTION)] == [None, False, None]
    assert len(probe.values(TUNING)) == 1


async def test_a_calibration_is_kept_for_its_transmitter_across_a_restart_until_reset(plain, probe, clock):
    """Field report 2."""
    async with detector(plain(), probe, clock), scoring(probe, -0.2, clock, transmitter="first"):
        assert (await ask(probe, "calibrate", **QUICK))["status"] == "done"
        await probe.wait_for(NOTICES, {"event_type": "calibrated", "subject": "hall"})
    assert any(0 < tuning["progress"] < 100 for tuning in probe.values(TUNING))
    async with detector(plain(), probe):
        for transmitter, threshold in (("first", 0.6), ("second", 0.2), ("first", 0.6)):
            near = pytest.approx(threshold, abs=0.02)
            async with scoring(probe, -0.8, transmitter=transmitter):
                await probe.wait_for(SCORE, lambda it, near=near: it["threshold"] == near, since=probe.mark())
        await ask(probe, "calibrate", link="hall", action="reset")
        async with scoring(probe, -0.8, transmitter="first"):
            await probe.wait_for(SCORE, {"threshold": 0.2}, since=probe.mark())


async def test_a_floor_is_kept_for_its_transmitter_across_a_restart_until_reset(plain, probe):
    async def first_threshold(transmitter):
        mark = probe.mark()
        await send(probe, with_margins([-2.5], 100, stream=f"at-{mark}", transmitter=transmitter))
        return (await probe.wait_for(SCORE, since=mark))["threshold"]

    async with detector(plain(), probe):
        for part in range(7):
            quiet = with_margins([-2.5] * 10 * SECOND, 100, start=part * 10 * SECOND, transmitter="first")
            await send(probe, quiet)
            await probe.wait_for(SCORE, {"time": quiet[-1].time})
    async with detector(plain(), probe):
        assert await first_threshold("first") < -0.7
        assert await first_threshold("second") == 0.2
        assert await first_threshold("first") < -0.7
        await ask(probe, "calibrate", link="hall", action="reset")
        assert await first_threshold("first") == 0.2


async def test_evidence_names_the_transmitter_and_the_highest_score_since_the_last(plain, probe, clock):
    async with detector(plain(), probe, clock):
        blip = with_margins([1, 2, 2, 2, 1, 1], 100, transmitter="first")
        await send(probe, blip)
        await probe.wait_for(SCORE, {"time": blip[-1].time})
        mark = probe.mark()
        await clock.advance(3)
        evidence = await probe.wait_for(EVIDENCE, since=mark)
    assert (evidence["transmitter"], evidence["headroom"]) == ("first", pytest.approx(1.8, abs=0.05))


async def test_a_verdict_stands_while_a_new_stream_fills_but_not_for_ever(house, probe, clock):
    quiet = simulated(2)
    async with detector(house.configure(links={"hall": HALL}), probe, clock):
        await send(probe, quiet.features(stream="before"))
        await probe.wait_for(MOTION, {"motion": False})
        mark = probe.mark()
        await send(probe, quiet.features(stream="after"))
        await until(lambda: len(probe.values(SCORE)) == 2 * len(quiet.features()))
        assert [state["motion"] for state in probe.values(MOTION)][-1] is False
        assert [state["motion"] for state in probe.values(MOTION)].count(False) == 1
        for number in range(7):  # a radio that keeps restarting
            await send(probe, quiet.features(stream=f"again-{number}")[:1])
            await until(lambda n=number: len(probe.values(SCORE)) > 2 * len(quiet.features()) + n)
            await clock.advance(1)
        await probe.wait_for(MOTION, {"motion": None, "problem": "waiting for enough packets"}, since=mark)


@pytest.mark.parametrize("comes_back", [True, False])
async def test_a_reload_keeps_the_retained_state_until_a_window_has_filled(house, probe, clock, comes_back):
    actor = SvmDetector(house.configure(links={"hall": HALL}), clock=clock)
    actor.reloaded = True
    async with running(actor):
        await probe.online("svm-detector")
        await clock.advance(1)
        await (send(probe, simulated(2).features()) if comes_back else clock.advance(5))
        assert (await probe.wait_for(MOTION))["motion"] is (False if comes_back else None)


async def test_a_calibration_without_data_ends_in_time_with_the_reason(plain, probe, clock):
    """Field report 9."""
    health = LinkHealth(
        link="hall", rate=0, packets=0, rejected={"other transmitter": 512}, problem="check the MAC"
    )
    async with detector(plain(), probe, clock):
        await send(probe, [health], "health")
        async with clock.hurrying():
            answer = await ask(probe, "calibrate", **QUICK)
        shown = await probe.wait_for(TUNING, lambda it: it["detail"].startswith("failed"))
    assert answer["status"] == "refused"
    for part in ("no data arrived", "0 packets a second", "512 dropped (other transmitter)", "check the MAC"):
        assert part in shown["detail"]


async def test_guided_training_runs_through_its_steps(house, probe, clock):
    quiet, walk = simulated(6).features()[5:], simulated(6, speed=1).features()[5:]
    async with detector(house.configure(links={"hall": HALL}), probe, clock):
        answer = asyncio.create_task(ask(probe, "calibrate", **{**QUICK, "action": "guided", "delay": 2}))
        numbers = itertools.count()
        while (step := (probe.last(TUNING) or {}).get("detail", "")) != "learning" and not answer.done():
            run = walk if "walk" in step else quiet
            some = itertools.islice(numbers, 6)
            await send(
                probe,
                [run[n % len(run)].model_copy(update={"sequence": n, "time": n / SECOND}) for n in some],
            )
            await clock.advance(0.5)
        await answer
    assert answer.result()["status"] == "done", answer.result()
    steps = {response["detail"].partition(" (")[0] for response in probe.values(CALIBRATED)}
    assert {"keep the room empty", "walk about slowly", "walk about fast", "learning"} <= steps


@pytest.mark.parametrize("state", [None, "armed_home", "arming", "nonsense"])
async def test_nothing_is_tuned_unless_the_panel_is_known_to_be_disarmed(plain, probe, house, state):
    if state:
        await probe.publish("alarmo/state", state, retain=True)
    async with detector(plain(armed_topic="alarmo/state"), probe):
        answers = [
            await ask(probe, "calibrate", link="hall", action=it) for it in ("empty", "guided", "reset")
        ]
        answers.append(await ask(probe, "sensitivity", link="hall", sensitivity=-3))
    assert {answer["status"] for answer in answers} == {"refused"}
    assert probe.last(TUNING)["sensitivity"] == 0
    assert probe.last(TUNING)["detail"].startswith("refused: the panel")
    assert [notice["event_type"] for notice in probe.values(NOTICES)] == ["link_request_refused"] * 4
    assert not (house.folder / "data/motion").exists()


async def test_arming_or_cancelling_aborts_a_calibration(plain, probe):
    await probe.publish("alarmo/state", "disarmed", retain=True)
    async with detector(plain(armed_topic="alarmo/state"), probe):
        for topic, payload, reason in (
            (CALIBRATE, {"link": "hall", "action": "cancel"}, "cancelled"),
            ("alarmo/state", "arming", "the panel is arming; disarm it first"),
        ):
            await probe.publish(CALIBRATE, {"id": reason, "link": "hall"})
            await probe.wait_for(CALIBRATED, {"id": reason, "status": "working"})
            assert "is running" in (await ask(probe, "calibrate", link="hall"))["detail"]
            await probe.publish(topic, payload)
            await probe.wait_for(CALIBRATED, {"id": reason, "status": "refused", "detail": reason})


async def test_a_set_sensitivity_is_bounded_and_lasts_until_the_configuration_changes(plain, probe):
    async with detector(plain(), probe):
        assert (await ask(probe, "sensitivity", link="hall", sensitivity=-4))["status"] == "refused"
        assert (await ask(probe, "sensitivity", link="attic", sensitivity=1))["status"] == "refused"
        await ask(probe, "sensitivity", link="hall", sensitivity=2)
        await probe.wait_for(NOTICES, {"event_type": "sensitivity_changed"})
    for configured, expected in ((0, 2), (-1, -1)):
        mark = probe.mark()
        async with detector(plain({"sensitivity": configured}), probe):
            assert (await probe.wait_for(TUNING, since=mark))["sensitivity"] == expected


@pytest.mark.parametrize("content", ["{", json.dumps({"models": {"": {"feature_set": 0}}})])
async def test_a_stored_model_that_does_not_fit_is_trouble_and_the_built_in_takes_over(house, probe, content):
    (file := house.folder / "data/motion/hall.json").parent.mkdir(parents=True)
    file.write_text(content)
    async with detector(house.configure(links={"hall": HALL}), probe) as actor:
        await probe.wait_for(actor.status_topic, lambda status: "hall.json" in str(status["problems"]))
        await send(probe, simulated(3, speed=1).features())
        assert "hall.json" in (await probe.wait_for(MOTION, {"motion": True}))["problem"]
        await ask(probe, "calibrate", link="hall", action="reset")
        assert not actor.health.problems


async def test_each_instance_serves_only_its_own_links(house, probe):
    config = house.configure(links={"hall": HALL, "study": {"source": "udp://127.0.0.1:5006"}})
    async with detector(config, probe, only=frozenset({"study"})):
        await probe.publish("wavewarden/request/sensitivity", {"link": "hall", "sensitivity": 1})
        await ask(probe, "sensitivity", link="study", sensitivity=1)
    assert len(probe.values("wavewarden/response/sensitivity")) == 1
    assert not probe.values(EVIDENCE)


async def test_the_command_line_calibrates_and_sets_the_sensitivity(plain, probe, house, clock):
    def motion(*arguments):
        return asyncio.to_thread(wavewarden_process, "motion", *arguments, "--config", house.file)

    async with detector(plain(), probe, clock):
        calibrating = asyncio.create_task(motion("calibrate", "hall", "--delay=0", "--seconds=5"))
        await probe.wait_for(TUNING, {"calibrating": True})
        async with scoring(probe, -0.2, clock):
            await probe.wait_for(NOTICES, {"event_type": "calibrated"})
        done, lowered = await calibrating, await motion("sensitivity", "hall", "-2")
    assert (done.returncode, lowered.returncode) == (0, 0), done.stderr + lowered.stderr
    assert "keep the room empty" in done.stderr
    assert "the threshold is now 0.6" in done.stdout
    assert probe.last(TUNING)["sensitivity"] == -2
    assert house.command("motion", "calibrate", "attic").returncode == 2
