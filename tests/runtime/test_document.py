"""Editing the configuration file for a user."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wavewarden.config.document import SECRET, ConfigDocument, Edit, StaleVersionError
from wavewarden.config.loader import ConfigError, load_config
from wavewarden.errors import WavewardenError

TEXT = """\
# Our house
mqtt: {username: ann, password: 0123}

sensors:
  # The one by the street
  front: {topic: zigbee2mqtt/front, kind: door}  # glued on
  2:
    topic: shed/door
    kind: door    # it creaks
    format: value
    active: on
    inactive: off
alarm:
  notify:
    ann: {url: "ntfy://secret-topic"}
  modes:
    away: &slow {exit_delay: 90}
    vacation: *slow
"""


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "wavewarden.yaml").write_text(TEXT)
    file.chmod(0o644)
    return file


def save(file, *edits):
    document = ConfigDocument(file, {})
    return document.save([Edit(*edit) for edit in edits], document.version)


def test_an_edit_changes_its_own_line_alone(file):
    save(file, (("sensors", "2", "kind"), "window"))
    assert file.read_text() == TEXT.replace("kind: door    #", "kind: window  #")
    assert file.stat().st_mode & 0o777 == 0o644


def test_what_an_editor_is_shown_has_no_secret_and_saves_back_unchanged(file):
    values = ConfigDocument(file, {}).values()
    assert values["mqtt"] == {"username": "ann", "password": SECRET}
    assert values["alarm"]["notify"] == {"ann": {"url": SECRET}}
    save(file, *(((key,), section) for key, section in values.items()))
    assert file.read_text() == TEXT


def test_a_misspelt_secret_is_hidden_too(file):
    file.write_text("mqtt: {pasword: hunter2}\n")
    assert ConfigDocument(file, {}).values() == {"mqtt": {"pasword": SECRET}}


def test_a_secret_cannot_be_copied_to_where_it_would_show(file):
    with pytest.raises(WavewardenError, match="enter it again"):
        save(file, (("alarm", "notify", "bob"), {"url": SECRET}))


def test_sections_are_made_and_entries_removed(file):
    config = save(file, (("sensors", "front"), None), (("tags", "keys", "id"), "c0:ff:ee:11:22:33"))
    assert (list(config.sensors), list(config.tags)) == (["2"], ["keys"])
    assert "# it creaks" in file.read_text()


@pytest.mark.parametrize(("edited", "other"), [("away", "vacation"), ("vacation", "away")])
def test_an_edit_to_a_shared_section_leaves_its_twin(file, edited, other):
    modes = save(file, (("alarm", "modes", edited, "exit_delay"), 10)).alarm.modes
    assert (getattr(modes, edited).exit_delay, getattr(modes, other).exit_delay) == (10, 90)


def test_a_list_of_plain_values_takes_one_line(file):
    save(file, (("walks", "floor_plan", "rooms", "hall"), [[0, 0], [2, 0], [2, 1.5]]))
    assert "hall: [[0, 0], [2, 0], [2, 1.5]]\n" in file.read_text()


def test_errors_name_their_fields_and_nothing_is_written(file):
    with pytest.raises(ConfigError) as caught:
        save(file, (("sensors", "front", "kind"), "dor"), (("alarm", "modes", "home", "exit_delay"), "soon"))
    paths = [field.path for field in caught.value.fields]
    assert paths == [("sensors", "front", "kind"), ("alarm", "modes", "home", "exit_delay")]
    assert file.read_text() == TEXT


def test_two_editors_cannot_overwrite_each_other(file):
    first = ConfigDocument(file, {})
    save(file, (("timezone",), "Europe/Paris"))
    for document in (first, ConfigDocument(file, {})):
        with pytest.raises(StaleVersionError):
            document.save([Edit(("timezone",), "Europe/Rome")], first.version)
    assert load_config(file, {}).timezone == "Europe/Paris"


@pytest.mark.parametrize("text", [None, "", "# To do\n"])
def test_a_file_can_start_empty(tmp_path, text):
    file = tmp_path / "wavewarden.yaml"
    if text is not None:
        file.write_text(text)
    assert save(file, (("alarm",), {})).alarm
    assert file.read_text().startswith(text or "")


@given(
    st.text(min_size=1, max_size=20) | st.sampled_from(["null", "~", "0123", "on", "<<", "a: b", "#", "*x"])
)
def test_any_text_stays_that_text(tmp_path_factory, text):
    (file := tmp_path_factory.getbasetemp() / "any.yaml").write_text(TEXT)
    assert ConfigDocument(file, {}).preview([Edit(("mqtt", "username"), text)]).mqtt.username == text


def test_a_bare_name_survives_when_its_section_is_sent_back(tmp_path):
    (file := tmp_path / "wavewarden.yaml").write_text("walks:\n  residents:\n    bob:  # he has no phone\n")
    document = ConfigDocument(file)
    walks = document.values()["walks"] | {"history_days": 30}
    assert list(document.save([Edit(("walks",), walks)], document.version).walks.residents) == ["bob"]
    assert "# he has no phone" in file.read_text()


@pytest.mark.parametrize("password", ["+4917012", "True", "1__2_", ".INF", "-0", "2020-13-45", "&a 012"])
def test_a_value_that_yaml_would_spell_otherwise_stays_as_typed(tmp_path, password):
    (file := tmp_path / "wavewarden.yaml").write_text(
        text := f"mqtt:\n  username: a\n  password: {password}\n"
    )
    document = ConfigDocument(file)
    document.save([Edit(("timezone",), "UTC")], document.version)
    assert file.read_text() == f"{text}timezone: UTC\n"


def test_the_comments_above_what_stays_outlast_a_removal(tmp_path):
    kept = "# Our house\n---\nsensors:\n  front:\n    topic: a\n    kind: door\n{}\n# The panel\nalarm:\n"
    file = tmp_path / "wavewarden.yaml"
    file.write_text(kept.format("  back:\n    topic: b  # loose\n    kind: door\n"))
    document = ConfigDocument(file)
    document.save([Edit(("sensors", "back"), None)], document.version)
    assert file.read_text() == kept.format("")
