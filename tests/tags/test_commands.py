"""`tag learn`, `tag detect` and `tag evaluate`, as users run them."""

import json
import random

import numpy as np
import pytest

from tests.support.house import wavewarden, wavewarden_process
from tests.tags.flat import MIDNIGHT, USUAL, walk, write_csv

THEFT = [("lounge", 90), ("attic", 90)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("tags")
    for name, stays, seed in (("enrol", USUAL, 1), ("owner", USUAL, 2), ("theft", THEFT, 3)):
        write_csv(path / f"{name}.csv", walk(stays, seed=seed))
    assert tag(path, "learn enrol.csv --model model.json").returncode == 0
    return path


def tag(folder, words):
    return wavewarden("tag", *words.split(), cwd=folder)


def rows(folder, file, model="model.json"):
    done = tag(folder, f"detect {file} --model {model} --json")
    assert done.returncode == 0, done.stderr
    return [{**json.loads(line), "file": None} for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    "words",
    [
        "learn enrol.csv --model process.json",
        "detect theft.csv --model model.json",
        "evaluate --model model.json --owner owner.csv --other theft.csv",
    ],
)
def test_each_command_runs_as_a_process(folder, words):
    done = wavewarden_process("tag", *words.split(), cwd=folder)
    assert (done.returncode, bool(done.stdout)) == (0, True), done.stderr


def test_detect_gives_rows_or_a_summary(folder):
    first, *_, last = map(
        json.loads, tag(folder, "detect ./theft.csv --model model.json --json").stdout.splitlines()
    )
    assert (first["file"], first["tag"], first["time"]) == ("./theft.csv", "keys", MIDNIGHT + 5)
    assert (first["anomaly"], first["intruder"], last["intruder"]) == (None, None, True)
    summary = tag(folder, "detect owner.csv theft.csv --model model.json").stdout
    assert "owner.csv, keys: unusual in 0 %" in summary
    assert "nearest to attic" in summary


def test_a_row_rests_only_on_earlier_readings(folder):
    levels = walk(THEFT, seed=3)
    levels[:130, 0] = np.nan  # a receiver that the shorter file does not name at all
    write_csv(folder / "long.csv", levels)
    write_csv(folder / "short.csv", levels[:123])
    short = rows(folder, "short.csv")
    assert short == rows(folder, "long.csv")[: len(short)]


def test_order_case_and_separator_do_not_matter(folder):
    header, *lines = (folder / "theft.csv").read_text().replace("attic", "Attic ").splitlines()
    random.Random(0).shuffle(lines)
    text = "\r\n".join(["Export", header.upper(), *lines]).replace(",", ";").replace(".", ",")
    (folder / "saved.csv").write_text(text, encoding="utf-8-sig")
    assert rows(folder, "saved.csv") == rows(folder, "theft.csv")


def test_a_base_model_is_extended(folder):
    assert tag(folder, "learn theft.csv --base model.json --model more.json").returncode == 0
    assert not any(row["intruder"] for row in rows(folder, "theft.csv", "more.json"))


def test_a_receiver_that_one_file_lacks_is_learnt_as_not_hearing(folder):
    levels = walk([("attic", 200)])
    levels[:, :3] = np.nan
    write_csv(folder / "far.csv", levels)
    assert tag(folder, "learn enrol.csv far.csv --model both.json").returncode == 0
    assert rows(folder, "far.csv", "both.json")[-1]["anomaly"] < 0.3


def test_rows_for_not_heard_may_be_most_of_a_file(folder):
    clean = (folder / "theft.csv").read_text()
    silences = "".join(f"{MIDNIGHT + 9},keys,hall,{rssi}\n" for rssi in ("", 0, 127, -200) * 500)
    (folder / "padded.csv").write_text(clean + silences)
    assert rows(folder, "padded.csv") == rows(folder, "theft.csv")


def test_three_minutes_at_one_reading_in_ten_seconds_are_enough(folder):
    levels = walk([("hall", 180)])
    levels[np.arange(180) % 10 > 0] = np.nan
    write_csv(folder / "slow.csv", levels)
    assert tag(folder, "learn slow.csv --model slow.json").returncode == 0
    write_csv(folder / "brief.csv", levels[:120])
    done = tag(folder, "learn brief.csv --model brief.json")
    assert (done.returncode, "three minutes" in done.stderr) == (3, True)
    assert not (folder / "brief.json").exists()


@pytest.mark.parametrize("method", ["--method default", "--method paper --set epsilon=2 --set kappa=4"])
def test_evaluate_measures_and_plots(folder, method):
    write_csv(folder / "other.csv", walk([("attic", 200)]))
    assert tag(folder, f"learn enrol.csv --model scored.json {method}").returncode == 0
    done = tag(folder, "evaluate --model scored.json --owner owner.csv --other other.csv --json")
    figures = json.loads(done.stdout)
    assert figures["others_caught"] == 100
    assert "paper" in method or figures["equal_error"] == figures["owner_flagged"] == 0
    page = (folder / "tag-report.html").read_text()
    assert all(caption in page for caption in ("The mold at", "Learnt", "Observed for others"))


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("learn enrol.csv --model enrol.csv", 2, "write over"),
        ("learn enrol.csv --model x.json --method paper --set kapa=3", 2, "did you mean 'kappa'"),
        ("learn enrol.csv --model x.json --tag cat", 3, "none of the chosen tags"),
        ("learn enrol.csv --model x.json --base model.json --method paper", 2, "has the default method"),
        ("learn missing.csv --model x.json", 1, "cannot read missing.csv"),
        ("detect owner.csv --model owner.csv", 1, "is not a tag model"),
        ("detect positive.csv --model model.json", 1, "give it in dBm"),
        ("detect cat.csv --model model.json", 0, "other tags, such as 'cat'"),
        ("detect owner.csv", 0, "give a --model"),
    ],
)
def test_mistakes_are_named(folder, words, status, message):
    write_csv(folder / "positive.csv", -walk(THEFT))
    write_csv(folder / "cat.csv", walk(THEFT), "cat")
    done = tag(folder, words)
    assert (done.returncode, message in done.stderr) == (status, True), done.stderr


def test_a_real_owner_and_a_real_stranger(data, tmp_path):
    def excerpt(name, source, rooms):
        header, *lines = (data / "tags" / source).read_text().splitlines()
        (tmp_path / name).write_text("\n".join([header, *(it for it in lines if it.endswith(rooms))]))

    excerpt("enrol.csv", "p02-s1.csv", ("kitchen", "bedroom"))
    excerpt("owner.csv", "p02-s2.csv", ("kitchen", "bedroom"))
    excerpt("other.csv", "p05-s1.csv", ("stairs", "livingroom"))
    tag(tmp_path, "learn enrol.csv --model model.json")
    assert not any(row["intruder"] or row["receivers"] for row in rows(tmp_path, "owner.csv"))
    assert np.mean([row["intruder"] for row in rows(tmp_path, "other.csv") if row["anomaly"]]) > 0.7


def test_twelve_real_receivers(data, tmp_path):
    file = data / "formats/rssi-12-receivers.csv"
    assert tag(tmp_path, f"learn {file} --model model.json").returncode == 3
    assert tag(tmp_path, f"learn {file} {file} {file} --model model.json").returncode == 0
    assert {row["intruder"] for row in rows(tmp_path, file)} == {None, False}
