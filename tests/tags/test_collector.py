"""The collector's core: payloads, identities, alignment, presence and rooms."""

import csv
import json
import tracemalloc
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from paho.mqtt.client import topic_matches_sub

from tests.tags.flat import ADDRESS
from wavewarden.rssi_collector.alignment import Aligner, Readings
from wavewarden.rssi_collector.scanners import ScannerReport, subscriptions
from wavewarden.rssi_collector.sources import advertised_ids
from wavewarden.rssi_collector.tracker import TagTracker
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.tags import identity

UUID = "00112233-4455-6677-8899-aabbccddeeff"
MAC = identity(ADDRESS)


class Home:
    """A tracker on a clock of whole seconds."""

    def __init__(self, tag_id=ADDRESS, **scanners):
        self.config = Config(tags={"keys": {"id": tag_id}}, scanners=scanners)
        self.tracker, self.now = TagTracker(self.config.tags, self.config.scanners), 1000

    def send(self, topic, payload):
        (decode,) = [
            it for pattern, it in subscriptions(self.config).items() if topic_matches_sub(pattern, topic)
        ]
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        return self.tracker.update(decode(topic, data), self.now)

    def second(self, *beating, **levels):
        self.now += 1
        for name in beating:
            self.tracker.update(ScannerReport(name, health="heartbeat"), self.now)
        for name, rssi in levels.items():
            self.tracker.update(ScannerReport(name, (MAC,), rssi), self.now)
        (sample,) = self.tracker.tuples(self.now, self.now)
        return sample

    def seconds(self, count, *beating, **levels):
        return [self.second(*beating, **levels) for _ in range(count)]


@pytest.mark.parametrize(
    ("tag_id", "topic", "payload"),
    [
        (
            "C0-FF-EE-11-22-33",
            "espresense/devices/x/hall",
            {"mac": MAC, "id": "tile:1", "idType": 250, "rssi": -74},
        ),
        (
            "phone:Ann",
            "espresense/devices/phone:ann/hall",
            {"mac": "5a" * 6, "id": "phone:ann", "rssi": -74.02},
        ),
        ("c0ff.ee11.2233", "espresense/rooms/hall", {"mac": MAC, "id": MAC, "rssi": -74}),
        (f"{UUID}_1_7", "espresense/devices/x/hall", {"id": f"iBeacon:{UUID}-1-7", "rssi": -74}),
        (MAC, "home/Hall/BTtoMQTT/C0FFEE112233", {"id": ADDRESS.upper(), "rssi": -74, "name": "tag"}),
        (MAC, "home/hall/BTtoMQTT/0011", {"id": UUID, "mac": ADDRESS, "rssi": -74}),
        (
            f"iBeacon:{UUID.upper()}-1-7",
            "home/hall/BTtoMQTT/5A5A5A5A5A5A",
            {"id": "5a" * 6, "uuid": UUID.replace("-", ""), "major": 1, "minor": 7, "rssi": -74},
        ),
        (ADDRESS, "wavewarden/receiver/hall/reading", {"id": MAC.upper(), "rssi": -74}),
    ],
)
def test_every_scanner_and_spelling_gives_the_same_tuple(tag_id, topic, payload):
    home = Home(tag_id)
    assert home.send(topic, payload)
    sample = home.second()
    assert (sample.levels, sample.present, sample.room) == ({"hall": -74}, True, "hall")


def test_an_adapter_knows_a_beacon_by_address_and_by_id():
    frame = b"\x02\x15" + bytes.fromhex(UUID.replace("-", "")) + b"\x00\x01\x00\x07\xc5"
    assert advertised_ids(ADDRESS.upper(), {0x4C: frame}) == (MAC, identity(f"{UUID}-1-7"))
    assert advertised_ids(ADDRESS, {0x4C: frame[:9]}) == (MAC,)


def test_messages_without_a_reading_are_passed_over():
    home = Home()
    assert not home.send("home/TheengsGateway/BTtoMQTT/x", {"id": ADDRESS, "presence": "present"})
    assert not home.send("home/rf_bridge/LWT", b"online")
    assert home.second().levels == {"theengsgateway": None}


@pytest.mark.parametrize("payload", [b"\xff", b"[]", b"[" * 9999, {"id": MAC, "rssi": 127}, b'{"rssi": NaN}'])
@pytest.mark.parametrize("topic", ["espresense/devices/x/hall", "wavewarden/receiver/hall/reading"])
def test_bad_payloads_are_rejected(topic, payload):
    with pytest.raises(ValueError, match=r"rssi|JSON|object"):
        Home().send(topic, payload)


def test_rooms_and_ignored_receivers_can_be_configured():
    home = Home(rooms={"Node One": "hall"}, ignore=["car"])
    sample = home.second(node_one=-70, car=-40)
    assert (sample.levels, sample.room) == ({"node_one": -70}, "hall")


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        (["apple:1005:9-26"], "every device of one model"),
        ([UUID], "major and minor"),
        (["c0:ff:ee:11:22"], "six pairs"),
        ([ADDRESS, MAC.upper()], "same id"),
    ],
)
def test_an_id_must_name_one_device(ids, message):
    """Field report 25: a model's fingerprint cannot be enrolled."""
    with pytest.raises(ValueError, match=message):
        Config(tags={f"tag{number}": {"id": it} for number, it in enumerate(ids)})


def test_a_twin_of_a_switched_off_watch_does_not_keep_it_home():
    """Field report 25."""
    home = Home()
    home.second(hall=-60)
    for _ in range(200):
        home.send("espresense/devices/apple:1005/hall", {"id": "apple:1005", "mac": "5a" * 6, "rssi": -60})
        sample = home.second()
    assert sample.present is False


def test_other_addresses_leave_no_trace():
    """Field report 26."""
    home = Home()
    decode = subscriptions(home.config)["espresense/devices/+/+"]

    def flood(numbers):
        for number in numbers:
            payload = b'{"mac": "%012x", "id": "%012x", "rssi": -80}' % (number, number)
            home.tracker.update(decode(f"espresense/devices/{number:012x}/hall", payload), home.now)

    flood(range(80_000))
    tracemalloc.start()
    flood(range(80_000, 100_000))
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 100_000
    assert home.second().levels == {"hall": None}


def test_offline_differs_from_not_hearing():
    home = Home()
    home.second("hall", "attic", "study", hall=-60)
    home.send("espresense/rooms/attic/status", b"offline")
    sample = home.second()
    assert (sample.levels, sample.offline) == ({"hall": -60, "study": None}, ["attic"])
    assert home.seconds(95, "hall", hall=-60)[-1].offline == ["attic", "study"]
    assert home.second("attic").levels["attic"] is None


def test_silent_scanners_mean_unknown_and_never_away():
    """Field report 23: a router reboots, and the scanners are back a little before the tag is heard."""
    home = Home()
    home.seconds(10, "hall", "study", hall=-60)
    outage = home.seconds(600) + home.seconds(60, "hall", "study")
    assert [sample.present for sample in outage[95:]] == [None] * 565
    assert False not in [sample.present for sample in outage]
    assert home.second(hall=-60).present


def test_away_needs_the_receiver_that_last_heard_the_tag():
    home = Home()
    home.second("hall", "attic", attic=-60)
    assert home.seconds(400, "hall")[-1].present is None
    presence = [sample.present for sample in home.seconds(200, "hall", "attic")]
    assert (presence[170], presence[-1]) == (None, False)


@pytest.mark.parametrize("gap", [1, 5, 10])
def test_slow_and_fast_receivers_make_whole_tuples(gap):
    home = Home()
    samples = [home.second(hall=-60, **({} if second % gap else {"study": -80})) for second in range(200)]
    assert all(sample.levels == {"hall": -60, "study": -80} for sample in samples)
    assert home.seconds(31, hall=-60)[-1].levels["study"] is None


@given(st.lists(st.tuples(st.integers(1, 400), st.integers(0, 2), st.integers(-100, -30)), min_size=1))
def test_a_recording_aligns_as_it_would_have_live(readings):
    readings, live = Readings(*np.array(readings).T), Aligner()
    seconds = readings.seconds
    rows = [live.advance(at, at, 3, readings.select(seconds == at)).levels for at in range(1, 401)]
    replayed, aligner = np.full((400, 3), np.nan), Aligner()
    for last, part in ((200, seconds <= 200), (400, seconds > 200)):
        for start, levels in aligner.replay(last, 3, readings.select(part)):
            replayed[start - 1 : start - 1 + len(levels)] = levels
    np.testing.assert_array_equal(replayed, np.concatenate(rows))


@pytest.mark.parametrize("gap", [1, 10])
def test_the_room_is_steady_between_two_receivers_and_follows_a_real_move(gap):
    home, random = Home(), np.random.default_rng(0)

    def rooms(count, **means):
        def levels(second):
            return {} if second % gap else {name: random.normal(mean, 6) for name, mean in means.items()}

        return [home.second(**levels(second)).room for second in range(count)]

    assert len(set(rooms(2000, hall=-70, study=-71)[100:])) == 1
    assert rooms(10 * gap, hall=-85, study=-85, attic=-60)[-1] == "attic"


@pytest.mark.parametrize(
    ("file", "room"), [("p09-s2", "stairs"), ("p10-s3", "livingroom"), ("p02-s2", "bedroom")]
)
@pytest.mark.parametrize("gap", [1, 5])
def test_a_real_sitter_stays_in_one_room(data, file, room, gap):
    """Field report 24, on single readings as scanners send them."""
    seconds = defaultdict(dict)
    with (data / "tags" / f"{file}.csv").open() as text:
        for row in (row for row in csv.DictReader(text) if row["room"] == room):
            seconds[int(float(row["time"]))][row["receiver"]] = float(row["rssi"])
    home = Home()
    rooms = [
        home.second(**({} if at % gap else seconds[at])).room for at in range(min(seconds), max(seconds))
    ]
    assert len(set(rooms[15:])) == 1
