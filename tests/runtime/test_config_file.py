"""A configuration error names the line, the key and the mend, and never a password."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.house import wavewarden
from wavewarden.config.loader import load_config
from wavewarden.errors import UsageError
from wavewarden.runtime.registry import needed_services


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    def from_text(text, **environment):
        path = tmp_path_factory.getbasetemp() / "wavewarden.yaml"
        path.write_text(text, encoding="utf-8")
        return load_config(path, environment)

    return from_text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mqtt:\n  host: a\n  prot: 1", "line 3: mqtt.prot: unknown key; did you mean 'port'?"),
        ("MQTT: {}", "line 1: MQTT: unknown key; did you mean 'mqtt'?"),
        ("mqtt: {zzz: 1}", "the keys here are host, port"),
        ("mqtt: {port: many}", "mqtt.port: must be a whole number"),
        ("mqtt: {port: 70000}", "mqtt.port: must be less than or equal to 65535"),
        ("mqtt: {password: hunter2}", "mqtt: a password needs a username"),
        ("mqtt:\n  password: 'hunter2\n", "line 3"),
        ("mqtt:\n  password: *hunter2", "line 2: put a value that starts with !, * or & in quotes"),
        ("mqtt:\n  password: !secret hunter2", "use a WAVEWARDEN_ variable"),
        ("mqtt:\n  password: !!int hunter2", "in quotes"),
        ("mqtt:\n\thost: a", "indent with spaces"),
        ("mqtt: {prefix: 'a/#'}", "mqtt.prefix: give one MQTT topic"),
        ("links:\n  hall: {zone: hall}", "line 2: links.hall.source: is missing; add it"),
        ("links:\n  a/b: {source: 'serial:/dev/x'}", "links.a/b: a name is part of MQTT topics"),
        ("tags:\n  a: {}\n  a: {}", "line 3: 'a' stands twice"),
        ("timezone: Mars/Olympus", "timezone: unknown time zone"),
        ("- a list", "must be a section"),
        ("[" * 5000, "nested too deeply"),
        ("#" * 1_000_001, "is over 1000000 bytes"),
    ],
    ids=lambda value: value[:30],
)
def test_errors_name_the_key_and_the_mend(load, text, message):
    with pytest.raises(UsageError) as caught:
        load(text)
    assert message in str(caught.value)
    assert "hunter2" not in str(caught.value)


def test_values_are_read_as_typed(load):
    config = load("\ufeffmqtt:\r\n  username: no\r\n  password: 0123\r\n  port: 8883\r\n  tls: yes\r\n")
    assert (config.mqtt.username, config.mqtt.password.get_secret_value()) == ("no", "0123")
    assert (config.mqtt.port, config.mqtt.tls) == (8883, True)


def test_a_password_from_a_variable_replaces_a_password_file(tmp_path):
    (file := tmp_path / "wavewarden.yaml").write_text("mqtt: {username: ann, password_file: gone}\n")
    mqtt = load_config(file, {"WAVEWARDEN_MQTT__PASSWORD": "hunter2"}).mqtt
    assert (mqtt.password.get_secret_value(), mqtt.password_file) == ("hunter2", None)


def test_a_bare_alarm_heading_asks_for_an_alarm(load):
    assert list(needed_services(load("alarm:\n"))) == ["alarm-router"]
    assert list(needed_services(load(""))) == []


def test_variables_override_the_file(load):
    config = load(
        "mqtt: {host: a, username: ann}", WAVEWARDEN_MQTT__PASSWORD="secret", WAVEWARDEN_MQTT__HOST="b"
    )
    assert (config.mqtt.host, config.mqtt.password.get_secret_value()) == ("b", "secret")
    assert "secret" not in repr(config).replace("SecretStr", "")
    with pytest.raises(UsageError, match="did you mean 'password'"):
        load("", WAVEWARDEN_MQTT__PASWORD="secret")


def test_relative_paths_start_at_the_file(load, tmp_path_factory):
    assert load("").data_dir == tmp_path_factory.getbasetemp() / "data"


WORDS = ["mqtt", "links", "alarm", "modes", "port", "source", ":", ": ", "\n", "  ", "- ", "{", "}", "[", "]"]


@given(
    st.lists(st.sampled_from([*WORDS, "&a ", "*a", "<<: ", "? ", "~", "1", "!!int ", "!!set "])).map("".join)
)
def test_any_text_loads_or_is_explained(load, text):
    try:
        assert load(text).mqtt.port
    except UsageError as error:
        explanation = str(error)
    else:
        return
    assert "wavewarden.yaml" in explanation


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["toaster"], "choose from csi-collector"), (["--only", "attic"], "no link or tag is named attic")],
)
def test_wrong_usage_exits_with_2(tmp_path, arguments, message):
    (tmp_path / "wavewarden.yaml").write_text("alarm:")
    done = wavewarden("run", *arguments, cwd=tmp_path)
    assert done.returncode == 2
    assert message in done.stderr
