"""`wavewarden walk`, as users call it."""

import json
from datetime import UTC, datetime

import pytest

from tests.support import walks as home
from tests.support.house import wavewarden, wavewarden_process
from tests.support.walks import BURGLAR, NOON, ROUTES
from wavewarden.errors import WavewardenError
from wavewarden.offline.walks.files import EventReader
from wavewarden.storage.files import save
from wavewarden.trajectory_identifier.model import load_model


def walk(*arguments, status=0, run=wavewarden):
    tz = [] if arguments[0] == "reproduce" else ["--timezone", "UTC"]
    done = run("walk", *arguments, *tz)
    assert done.returncode == status, done.stderr
    return done


def rows(*arguments, run=wavewarden):
    return [json.loads(line) for line in walk(*arguments, "--json", run=run).stdout.splitlines()]


def read(tmp_path, text):
    (path := tmp_path / "events.csv").write_text(text)
    return EventReader(UTC).read(path)


@pytest.mark.parametrize(("method", "stranger"), [("default", True), ("paper", None)])
def test_learn_and_detect(tmp_path, method, stranger):
    model, positions = tmp_path / "model.json", tmp_path / "positions.csv"
    positions.write_text(
        "sensor,x,y\n" + "".join(f"{name},{x},{y}\n" for name, (x, y) in home.PLACES.items())
    )
    past = home.write(tmp_path / "past.csv", home.days())
    walk("learn", past, "--model", model, "--method", method, "--positions", positions)
    events = home.walk(ROUTES["bob"], NOON) + home.walk(BURGLAR, NOON + 3000)
    found = rows("detect", file := home.write(tmp_path / "today.csv", events), "--model", model)
    assert [(row["file"], row["time"], row["sensor"]) for row in found] == [
        (str(file), *e[:2]) for e in events
    ]
    assert (found[6]["person"], found[-1]["stranger"]) == ("bob", stranger)
    assert ("stranger 2023-11-15 12:50" in walk("detect", file, "--model", model).stdout) == bool(stranger)


def test_too_little_is_declined_and_writes_no_model(tmp_path):
    walk(
        "learn",
        home.write(tmp_path / "few.csv", []),
        "--model",
        tmp_path / "model.json",
        status=3,
        run=wavewarden_process,
    )
    assert not (tmp_path / "model.json").exists()


def test_a_model_of_another_home_is_an_error_and_not_an_all_clear(tmp_path):
    save(model := tmp_path / "model.json", home.model())
    other = home.write(tmp_path / "other.csv", home.walk(["attic", "cellar"], NOON))
    assert (
        "knows none of the sensors"
        in walk("detect", other, "--model", model, status=1, run=wavewarden_process).stderr
    )


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: model["sensors"].pop(),
        lambda model: model["residents"]["weights"][0].pop(),
        lambda model: model["habits"]["counts"]["place"].append([24, 0, 1]),
        lambda model: model["habits"]["neighbours"][0].append(99),
        lambda model: model.update(version=2),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, damage):
    damage(model := home.model().model_dump())
    (path := tmp_path / "model.json").write_text(json.dumps(model))
    with pytest.raises(WavewardenError, match="not a walk model"):
        load_model(path)


def test_home_assistants_download_is_read_as_it_is_and_labelled_by_its_persons(tmp_path):
    def stamp(second):
        return (
            datetime.fromtimestamp(NOON + second, UTC)
            .isoformat(timespec="milliseconds")
            .replace("+00:00", "Z")
        )

    download = [
        ("binary_sensor.hall", "unavailable", 0),
        ("binary_sensor.hall", "on", 10),
        ("binary_sensor.hall", "off", 15),
        ("binary_sensor.hall", "on", 50),
        ("binary_sensor.door", "on", 5),
        ("person.ann", "home", 0),
        ("person.bob", "Work", 0),
        ("person.bob", "home", 40),
        ("sensor.temperature", "1", 20),
    ]
    lines = "".join(f"{entity},{state},{stamp(second)}\n" for entity, state, second in download)
    assert read(tmp_path, f"entity_id,state,last_changed\n{lines}") == [
        (NOON + 5, "binary_sensor.door", "ann"),
        (NOON + 10, "binary_sensor.hall", "ann"),
        (NOON + 50, "binary_sensor.hall", None),
    ]


def test_a_file_as_people_type_it(tmp_path):
    typed = "Walks\nTime;Sensor;State;Person\n\n"
    typed += "2023-11-15 12:00:00; Hall ;ON;Ann\n2023-11-15 12:00:05;hall;Open;ann\n"
    assert read(tmp_path, typed) == [(NOON, "Hall", "Ann"), (NOON + 5, "Hall", "Ann")]


def test_a_log_of_every_kind_of_sensor_gives_its_events_and_names_its_meters(tmp_path):
    mixed = ["hall,1", "porch,21.5", "door,OPEN", "porch,1", "mat,PRESENT", "mat,ABSENT", "freezer,-18"]
    lines = "".join(f"{NOON + 5 * number},{row}\n" for number, row in enumerate(mixed))
    assert [event.sensor for event in read(tmp_path, f"time,sensor,state\n{lines}")] == [
        "hall",
        "door",
        "mat",
    ]
    save(model := tmp_path / "model.json", home.model())
    assert "left out: freezer, porch" in walk("detect", tmp_path / "events.csv", "--model", model).stderr


@pytest.mark.parametrize(("row", "cause"), [("1,hall,ajar", "state 'ajar'"), ("1,,on", "sensor '' is empty")])
def test_a_bad_row_is_named(tmp_path, row, cause):
    with pytest.raises(WavewardenError, match=f"line 2: {cause}"):
        read(tmp_path, f"time,sensor,state\n{row}\n")


def test_evaluate_splits_by_day_and_draws_both_figures(tmp_path):
    long_routes = {person: route[:-1] * 2 for person, route in ROUTES.items()}
    past = home.write(tmp_path / "past.csv", home.days(18, routes=long_routes))
    visit = home.write(tmp_path / "visit.csv", home.walk(BURGLAR, NOON))
    report = tmp_path / "report.html"
    default, paper = rows("evaluate", past, "--stranger", visit, "--report", report)
    assert (default["identified"], default["days"], default["false_days"], default["caught"]) == (
        100,
        6,
        0,
        100,
    )
    assert default["error_by_point"]["ann"][0] > default["error_by_point"]["ann"][-1]
    assert sum(sum(row.values()) for row in paper["confusion"].values()) == paper["walks"] == 6 * 17
    assert report.read_text().count("<img") == 4


def test_one_day_cannot_be_evaluated(tmp_path):
    day = home.write(tmp_path / "day.csv", home.walk(ROUTES["ann"], NOON, "ann"))
    assert "cannot be split by day" in walk("evaluate", day, status=3, run=wavewarden_process).stderr


def test_the_papers_experiments_on_simulated_walkers(tmp_path):
    """As in the paper, errors fall along a walk, and the burglar is known from the start."""
    people, situations = rows(
        "reproduce", "--report", report := tmp_path / "report.html", run=wavewarden_process
    )
    for result in (people, situations):
        first, *_, last = map(sum, zip(*result["error_by_point"].values(), strict=True))
        assert "simulated" in result["name"]
        assert result["identified"] >= 85
        assert last < first / 3
    assert people["error_by_point"]["burglar"][0] < 20
    assert "simulated" in report.read_text()


def test_the_later_training_days_of_a_real_flat(data, tmp_path):
    default, paper = rows("evaluate", data / "walks/kyoto/train.csv", "--report", tmp_path / "report.html")
    assert default["identified"] >= 84 > paper["identified"] >= 60
    assert default["false_days"] <= 2
