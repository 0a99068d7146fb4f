"""`motion detect`, `learn` and `evaluate`, on simulated files."""

import json

import pytest

from tests.motion.rooms import detected, simulated
from tests.support.house import wavewarden, wavewarden_process
from wavewarden.errors import WavewardenError
from wavewarden.offline.motion.manifest import read_manifest
from wavewarden.offline.report import HtmlReport
from wavewarden.svm_detector.model import load_model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two rooms, each empty for 20 s and then walked through for 20 s."""
    folder = tmp_path_factory.mktemp("rooms")
    for seed in (0, 1):
        simulated(20, rate=50, seed=seed).then(simulated(20, 1, 50, seed)).save(folder / f"room{seed}.csv")
    return folder


def manifest(folder, *rows):
    (path := folder / "manifest.csv").write_text("\n".join(("file,label,start,end,source", *rows)))
    return path


BOTH = [f"room{n}.csv,{part},<b>{n}" for n in (0, 1) for part in ("empty,2,19", "moving,22,")]


def test_detect_lists_the_motion_in_words(folder):
    first, event = wavewarden_process("motion", "detect", folder / "room0.csv").stdout.splitlines()
    assert "room0.csv: motion for 19." in first
    assert event.startswith("  motion from 20.")


def test_a_row_rests_only_on_data_up_to_its_time(folder, tmp_path):
    lines = (folder / "room0.csv").read_text().splitlines()
    (tmp_path / "cut.csv").write_text("\n".join(lines[:1030]))
    whole, cut = (
        [{**row, "file": ""} for row in detected(it)] for it in (folder / "room0.csv", tmp_path / "cut.csv")
    )
    assert len(cut) > 50
    assert cut == whole[: len(cut)]


def test_a_gap_is_unknown_and_never_motion(tmp_path):
    """Field reports 20 and 21."""
    rows = detected(simulated(5).then(simulated(5, seed=1), pause=10).save(tmp_path / "gap.csv"))
    assert not any(row["motion"] for row in rows)
    assert [(round(row["time"]), row["motion"]) for row in rows if 6 < row["time"] < 14] == [(8, None)]
    assert rows[-1]["motion"] is False


def test_a_bad_file_fails_the_command_but_the_others_are_read(folder):
    done = wavewarden("motion", "detect", folder / "lost.csv", folder / "room0.csv")
    assert done.returncode == 1
    assert "lost.csv: No such file" in done.stderr
    assert "room0.csv: motion for" in done.stdout


@pytest.mark.parametrize("rate", [2, 0.2])
def test_a_link_that_is_too_slow_says_so(tmp_path, rate):
    done = wavewarden("motion", "detect", simulated(20, speed=1, rate=rate).save(tmp_path / "slow.csv"))
    assert "no verdict" in done.stdout
    assert "too slow" in done.stdout


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_learnt_model_remembers_its_method_and_detects(folder, tmp_path, method):
    model = tmp_path / "model.json"
    done = wavewarden("motion", "learn", manifest(folder, *BOTH), "--model", model, "--method", method)
    assert done.returncode == 0, done.stderr
    assert load_model(model).method == method
    rows = detected(folder / "room1.csv", "--model", model)
    assert {row["motion"] for row in rows if 2 < row["time"] < 19} == {False}
    assert {row["motion"] for row in rows if row["time"] > 22} == {True}


def test_leaving_a_source_out_is_as_if_it_were_not_listed(folder, tmp_path):
    wavewarden("motion", "learn", manifest(folder, *BOTH), "--model", tmp_path / "a", "--without", "<B>1")
    wavewarden_process("motion", "learn", manifest(folder, *BOTH[:2]), "--model", tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize(
    ("row", "options", "status", "words"),
    [
        ("room0.csv,empty,2,19,", (), 0, "learnt the empty room"),
        ("room0.csv,empty,0,23,", (), 3, "not quiet"),
        ("room0.csv,empty,2,4,", (), 3, "too short"),
        ("room0.csv,moving,22,,", (), 3, "`empty`"),
        ("room0.csv,empty,2,19,", ("--method", "paper"), 3, "needs `moving` rows"),
        ("room0.csv,empty,2,19,", ("--without", "x"), 2, "no source named x"),
        ("room0.csv,empty,500,600,", (), 1, "ends at 40 s"),
    ],
)
def test_learn_writes_a_model_only_from_fit_input(folder, tmp_path, row, options, status, words):
    done = wavewarden("motion", "learn", manifest(folder, row), "--model", tmp_path / "model.json", *options)
    assert (done.returncode, (tmp_path / "model.json").exists()) == (status, status == 0)
    assert words in done.stdout + done.stderr


@pytest.mark.parametrize("content", ["{}", "[", '{"format": "wavewarden-motion-model", "method": "paper"}'])
def test_a_file_that_is_no_fitting_model_is_refused(tmp_path, content):
    (tmp_path / "model.json").write_text(content)
    with pytest.raises(WavewardenError, match="is not a motion model"):
        load_model(tmp_path / "model.json")


def test_a_manifest_may_be_saved_by_a_spreadsheet(folder):
    (path := folder / "sheet.csv").write_text(
        "My rooms\n\nLabel;File;Start (s);End\n Empty ;room0.csv;2,5;19\n;;;\n"
    )
    assert read_manifest(path) == read_manifest(manifest(folder, "room0.csv,empty,2.5,19,"))


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("room0.csv,dancing,0,9,", "line 2: label 'dancing'"),
        ("room0.csv,empty,9,0,", "before the start"),
        ("lost.csv,empty,0,9,", "does not exist"),
        ("", "lists no recording"),
    ],
)
def test_a_bad_manifest_names_the_cause(folder, row, words):
    with pytest.raises(WavewardenError, match=words):
        read_manifest(manifest(folder, row))


def test_evaluate_reports_both_methods_and_the_papers_studies(folder, tmp_path):
    done = wavewarden(
        "motion", "evaluate", manifest(folder, *BOTH), "--report", tmp_path / "r.html", "--json"
    )
    rows = {row["method"]: row for row in map(json.loads, done.stdout.splitlines())}
    assert (rows["Default, source left out"]["false"], rows["Default, source left out"]["missed"]) == (0, 0)
    assert set(rows["Paper, source left out"]["sources"]) == {"<b>0", "<b>1"}
    page = (tmp_path / "r.html").read_text()
    assert page.count("<img") == 5
    assert "<b>" not in page


def test_evaluate_counts_wrong_labels_as_errors(folder, tmp_path):
    listed = manifest(folder, "room0.csv,empty,11,30,", "room1.csv,moving,16,35,")
    done = wavewarden_process("motion", "evaluate", listed, "--report", tmp_path / "r.html", "--json")
    row = next(row for row in map(json.loads, done.stdout.splitlines()) if row["method"] == "Built-in model")
    assert (row["false"], row["missed"], row["false_events_per_hour"]) == pytest.approx((50, 25, 180))


def test_a_report_shows_users_text_as_text(tmp_path):
    report, text = HtmlReport("<i>"), '"><i>$\\frac$'
    report.heading(text)
    report.text(text)
    report.table([text], [[text]])
    with report.plot(text, text) as axes:
        axes.plot([1, 2], label=text)
    report.save(tmp_path / "r.html")
    assert "<i>" not in (tmp_path / "r.html").read_text()
