"""A tag that nobody has touched since arming must never confirm an alarm. The readings are simulated."""

import numpy as np
import pytest

from tests.support.house import running
from tests.tags.feed import Feed
from tests.tags.flat import KEYS, MIDNIGHT, enrolled, judged, track, walk
from wavewarden.mold_detector import methods
from wavewarden.mold_detector.actor import MoldDetector
from wavewarden.offline.tags.learn import save_models

EVIDENCE = "wavewarden/evidence/tag/keys"


def held(levels, seconds):
    """As a scanner gives them that reports once in so many seconds."""
    return levels[::seconds].repeat(seconds, axis=0)[: len(levels)]


@pytest.mark.parametrize(("method", "pace"), [("default", 1), ("default", 10), ("paper", 1)])
@pytest.mark.parametrize("before_arming", [1, 20, 50, 200])
def test_a_tag_put_down_before_arming_is_still_until_it_is_moved(before_arming, method, pace):
    scorer, armed = methods.scorer_for(enrolled(method=method)), 400 + before_arming
    lying = walk([("attic", before_arming + 600), ("study", 90)], still=True)
    levels = held(np.concatenate([walk([("hall", 400)]), lying]), pace)
    list(scorer.feed(track(levels[:armed])))
    scorer.assume_still()
    verdicts = list(scorer.feed(track(levels[armed:], MIDNIGHT + 1 + armed)))
    assert not any(verdict.intruder for verdict in verdicts[:120])
    assert verdicts[-1].intruder


def test_a_tag_moved_while_it_was_silent_before_arming_is_still():
    scorer = methods.scorer_for(enrolled())
    list(scorer.feed(track(walk([("hall", 400)], still=True))))
    scorer.assume_still()
    levels = walk([("attic", 900)], still=True)
    levels[:300] = np.nan
    assert not any(verdict.intruder for verdict in scorer.feed(track(levels, MIDNIGHT + 401)))


@pytest.mark.parametrize("pace", [1, 5])
@pytest.mark.parametrize("silent", [[2], [1, 2], [0, 1, 2]])
def test_receivers_that_fall_silent_and_return_do_not_make_a_still_tag_seem_carried(silent, pace):
    levels = held(walk([("lounge", 1800)], still=True), pace)
    levels[600:1200, silent] = np.nan
    assert not any(verdict.intruder for verdict in judged(enrolled(), levels))


@pytest.mark.parametrize("topic", ["wavewarden/alarm/state", "wavewarden/alarm/garage/state"])
async def test_the_service_forgets_earlier_movement_when_any_area_is_armed(house, probe, topic):
    save_models(house.folder / "keys.json", {"keys": enrolled()})
    sensors = {name: {"topic": name, "kind": "door"} for name in ("hall", "garage")}
    areas = {name: {"zones": [name]} for name in sensors}
    config = house.configure(
        tags={"keys": {**KEYS, "model": "keys.json"}}, sensors=sensors, alarm={"areas": areas}
    )
    await probe.publish(topic, "disarmed", retain=True)
    async with running(MoldDetector(config)) as detector:
        await probe.online("mold-detector")
        feed = Feed(probe, detector)
        await feed.live([("hall", 100), ("attic", 5)])
        await probe.publish(topic, "armed_away", retain=True)
        await feed.live([("attic", 200)])
        await probe.wait_for("wavewarden/tag/keys/state", {"reason": "lying still"})
        assert not any(evidence["active"] for evidence in probe.values(EVIDENCE))
        await feed.live([("study", 90)])
        await probe.wait_for(EVIDENCE, {"active": True})
