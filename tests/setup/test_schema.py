"""The JSON Schema agrees with the loader."""

import json
import textwrap

import pytest
import yaml
from jsonschema import Draft202012Validator

from tests.support.house import wavewarden_process
from tests.support.manual import EXAMPLES
from wavewarden.setup.init.draft import draft
from wavewarden.setup.init.survey import Survey


@pytest.fixture(scope="module")
def editor():
    schema = json.loads(wavewarden_process("schema").stdout)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.mark.parametrize(
    "example",
    [
        *EXAMPLES,
        pytest.param(draft({"mqtt": {"port": 1}}, Survey()), id="init"),
        pytest.param("mqtt: {username: 7, password: 1234}\nlinks:\nalarm:\n  modes:\n", id="bare"),
    ],
)
def test_an_editor_accepts_what_loads(editor, example):
    editor.validate(yaml.safe_load(textwrap.dedent(example)))


@pytest.mark.parametrize(
    "mistake",
    ["alrm:", "mqtt: {port: 70000}", "sensors: {a: {topic: a, kind: dor}}", "links: {a: {zone: b}}"],
)
def test_an_editor_marks_a_mistake(editor, mistake):
    assert not editor.is_valid(yaml.safe_load(mistake))
