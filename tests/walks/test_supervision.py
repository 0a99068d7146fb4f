"""The paper's baby-sitter supervision."""

import pytest

from tests.walks.live import LEARNING, ask, configure, panel, service, tag
from wavewarden.trajectory_identifier.babysitter.separation import Separation
from wavewarden.trajectory_identifier.babysitter.situations import SituationExample, Situations, TrackPosition
from wavewarden_schemas.config.walks import Supervision

SITUATION, EVENT = "wavewarden/walker/situation", "wavewarden/walker/event"
QUICK = {"carer": "sitter", "child": "baby", "step_seconds": 0.05, "apart_seconds": 0.5}
LOUNGE, NURSERY, UNSEEN = TrackPosition("lounge"), TrackPosition("nursery"), TrackPosition()


@pytest.mark.parametrize(
    ("sitter", "events"),
    [
        ([LOUNGE, LOUNGE, NURSERY, LOUNGE, LOUNGE], []),
        ([LOUNGE] * 6 + [NURSERY], [(3, "apart"), (6, "together")]),
        ([LOUNGE, UNSEEN, UNSEEN, LOUNGE], [(3, "apart")]),
        ([NURSERY] + [UNSEEN] * 5, [(4, "lost")]),
        ([TrackPosition("away")] * 4, [(3, "apart")]),
    ],
)
def test_an_event_comes_once_the_set_time_has_passed(sitter, events):
    separation = Separation(Supervision(carer="sitter", child="baby", apart_seconds=180))
    found = [
        (minute, separation.update(60 * minute, (place, NURSERY))) for minute, place in enumerate(sitter)
    ]
    assert [(minute, event) for minute, event in found if event] == events


def test_tracks_unlike_every_example_are_no_situation():
    taught = Situations.learn([SituationExample(situation="tv", pairs=[(LOUNGE, NURSERY)] * 10)])
    assert taught.guesses([(LOUNGE, NURSERY)] * 10)[-1][0] == "tv"
    assert taught.guesses([(NURSERY, LOUNGE)] * 10)[-1] == (None, None)


@pytest.mark.parametrize(
    ("rooms", "situation"),
    [
        ([("living", "living")] * 10, "Watching TV"),
        ([("kitchen", "bedroom")] * 10, "Child left alone"),
        ([("living", "front_door")] * 10, None),
        ([("bedroom", "bedroom")] * 10, None),
        ([("living", "living")] * 7 + [("living", "front_door")] * 3, None),
    ],
)
def test_both_tracks_must_fit_a_situation(rooms, situation):
    def pairs(rooms):
        return [(TrackPosition(carer), TrackPosition(child)) for carer, child in rooms]

    taught = {"Watching TV": ("living", "living"), "Child left alone": ("kitchen", "bedroom")}
    learnt = Situations.learn(
        [SituationExample(situation=it, pairs=pairs([taught[it]] * 10)) for it in taught]
    )
    assert learnt.guesses(pairs(rooms))[-1] == (situation, 1 if situation else None)


def test_the_confidence_falls_as_a_track_leaves_and_is_shared_by_situations_that_look_alike():
    def example(name):
        return SituationExample(situation=name, pairs=[(LOUNGE, LOUNGE)] * 10)

    _, leaving = Situations.learn([example("tv")]).guesses([(LOUNGE, LOUNGE)] * 9 + [(LOUNGE, NURSERY)])[-1]
    assert 0.6 < leaving < 0.8
    assert Situations.learn([example("tv"), example("games")]).guesses([(LOUNGE, LOUNGE)] * 10)[-1][1] == 0.5


async def test_situations_are_taught_from_two_tags_and_outlast_a_restart(house, probe, clock):
    tags = {"sitter": {"id": "c0:ff:ee:11:22:33"}, "baby": {"id": "c0:ff:ee:11:22:34"}}
    config = configure(house, {"supervision": QUICK}, tags=tags)
    async with service(config, probe, clock):
        assert (await ask(probe, "teach_situation", situation="tv"))["status"] == "refused"
        await tag(probe, "baby", room="nursery")
        await tag(probe, "sitter", room="lounge")
        await clock.advance(1)
        assert (await probe.wait_for(EVENT, {"event_type": "apart"}))[
            "detail"
        ] == "sitter: lounge, baby: nursery"
        await ask(probe, "teach_situation", situation="tv")
        await probe.wait_for(SITUATION, {"situation": "tv", "apart": True})
        await tag(probe, "sitter", room="nursery")
        await probe.wait_for(EVENT, {"event_type": "together"})
    mark = probe.mark()
    async with service(config, probe):
        await probe.wait_for(LEARNING, {"situations": ["tv"]}, since=mark)
        await ask(probe, "teach_situation", situation="TV", forget=True)
        await probe.wait_for(LEARNING, {"situations": []}, since=mark)


async def test_drawn_situations_are_recognised_in_positions_and_in_rooms(house, probe, clock):
    rooms = {"lounge": [[0, 0], [4, 0], [4, 4], [0, 4]], "nursery": [[4, 0], [9, 0], [9, 4], [4, 4]]}
    sofa, cot = {"x": 1, "y": 1}, {"x": 8, "y": 2}
    async with service(
        configure(house, {"supervision": QUICK, "floor_plan": {"rooms": rooms}}), probe, clock
    ):
        for name, sitter in (("tv", sofa), ("near", cot)):
            await ask(probe, "teach_situation", situation=name, points=[sitter] * 10, child=[cot])
        assert (await ask(probe, "identify_drawing", points=[sofa], child=[cot] * 3))["detail"] == "tv"
        await probe.publish("wavewarden/position/baby", cot)
        await probe.publish("wavewarden/position/sitter", sofa)
        await clock.advance(1)
        await probe.wait_for(SITUATION, {"situation": "tv", "apart": True, "carer": "lounge"})
        await probe.publish("wavewarden/position/sitter", {"room": "nursery"})
        await probe.wait_for(SITUATION, {"situation": "near", "apart": False})


@pytest.mark.usefixtures("real_training")
async def test_a_situation_is_learnt_in_a_process_and_neither_taught_nor_forgotten_while_armed(house, probe):
    async with service(configure(house, armed_topic="alarmo/state"), probe):
        await panel(probe, "disarmed")
        track = [{"x": 1, "y": 1}]
        await ask(probe, "teach_situation", situation="tv", points=track, child=track)
        await panel(probe, "armed_home")
        for request in (
            {"situation": "tv", "forget": True},
            {"situation": "bath", "points": track, "child": track},
        ):
            assert "disarm it first" in (await ask(probe, "teach_situation", **request))["detail"]
        assert probe.last(LEARNING)["situations"] == ["tv"]
