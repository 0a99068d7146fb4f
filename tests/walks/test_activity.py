"""Motion sensors that hold, as most do, for a minute or more after the last movement."""

from hypothesis import given
from hypothesis import strategies as st

from tests.walks.live import service
from wavewarden.trajectory_identifier.activity import walk_events
from wavewarden.trajectory_identifier.walks import WALK_GAP_SECONDS, SensorEvent

STATE = "wavewarden/walker/state"
LEARNT_HOLDS = [
    (150 * turn + 61 * room + 60 * (not active), name, active)
    for turn in range(3)
    for room, name in enumerate(("hall", "study"))
    for active in (True, False)
]


def events(changes):
    found = walk_events((SensorEvent(time, sensor), active) for time, sensor, active in changes)
    return [(event.time, event.sensor) for event in found]


def test_someone_who_keeps_moving_in_one_room_stays_in_one_walk():
    found = [
        it for it in events([*LEARNT_HOLDS, (1000, "study", True), (1600, "study", False)]) if it[0] > 999
    ]
    times = [time for time, _ in found]
    assert {sensor for _, sensor in found} == {"study"}
    assert max(later - time for time, later in zip(times, [*times[1:], 1600], strict=True)) < WALK_GAP_SECONDS


def test_someone_who_goes_back_to_a_room_that_is_still_on_is_found_there():
    changes = [(1000, "study", True), (1010, "hall", True), (1072, "hall", False), (1090, "study", False)]
    assert events([*LEARNT_HOLDS, *changes])[-1] == (1072, "study")


def test_someone_who_walks_on_is_not_put_back():
    changes = [(1000, "study", True), (1010, "hall", True), (1060, "study", False), (1070, "hall", False)]
    assert {sensor for time, sensor in events([*LEARNT_HOLDS, *changes]) if time > 1000} == {"hall"}


def test_an_open_door_and_a_lost_clear_keep_no_walk_alive():
    door = [(0, "door", True), (4, "door", False), (100, "door", True), (5000, "door", False)]
    assert events(door) == [(0, "door"), (100, "door")]
    assert events([*LEARNT_HOLDS, (1000, "hall", True), (90_000, "hall", False)])[-1][0] < 1000 + 3600


@given(st.lists(st.tuples(st.floats(0, 300), st.sampled_from("abc"), st.none() | st.booleans()), max_size=40))
def test_events_stay_in_order_and_every_real_one_is_kept(steps):
    changes = [(sum(it[0] for it in steps[: at + 1]), *step[1:]) for at, step in enumerate(steps)]
    found = events(changes)
    assert [time for time, _ in found] == sorted(time for time, _ in found)
    assert {(time, sensor) for time, sensor, active in changes if active} <= set(found)


async def test_the_live_walk_goes_on_while_a_sensor_stays_on(house, probe, clock):
    sensors = {name: {"topic": f"zigbee2mqtt/{name}", "kind": "motion", "zone": name} for name in ("a", "b")}
    async with service(house.configure(sensors=sensors, walks={}), probe, clock):
        for name, moving in (("a", False), ("b", False), ("a", True), ("b", True)):
            await probe.publish(f"zigbee2mqtt/{name}", {"occupancy": moving})
        await probe.wait_for(STATE, {"zone": "b"})
        mark = probe.mark()
        await clock.advance(60, step=3)
        await probe.publish("zigbee2mqtt/b", {"occupancy": False})
        await probe.wait_for(STATE, {"zone": "a"}, since=mark)
        await clock.advance(200, step=3)
        assert {state["walking"] for state in probe.values(STATE, mark)} == {True}
        await probe.publish("zigbee2mqtt/a", {"occupancy": False})
        async with clock.hurrying(step=3):
            await probe.wait_for(STATE, {"walking": False, "zone": "a"}, since=mark)
