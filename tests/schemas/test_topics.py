"""Promises that hold for every row of the topic table."""

import itertools
import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paho.mqtt.client import topic_matches_sub

from wavewarden_schemas.asyncapi import asyncapi
from wavewarden_schemas.messages.base import Message
from wavewarden_schemas.topics.table import TOPICS

ROOT = Path(__file__).parents[2]


def test_the_generated_files_are_fresh():
    generated = runpy.run_path(str(ROOT / "schemas/generate.py"))["generated"]()
    stale = [path.name for path, text in generated.items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run `make reference`"


def test_each_topic_is_a_channel_of_its_own():
    assert len(asyncapi()["channels"]) == len(TOPICS)
    for one, other in itertools.permutations(TOPICS, 2):
        path = one.path("w", **dict.fromkeys(one.parameters, "name"))
        assert not topic_matches_sub(other.filter("w"), path)


@pytest.mark.parametrize("topic", TOPICS, ids=lambda topic: topic.pattern)
def test_messages_carry_a_version_forbid_nan_and_ignore_unknown_fields(topic):
    assert topic.publishers
    assert topic.subscribers
    if issubclass(topic.payload, Message):
        settings = topic.payload.model_config
        assert (settings["allow_inf_nan"], settings.get("extra", "ignore")) == (False, "ignore")
        with pytest.raises(ValueError, match="version"):
            topic.decode(b'{"version": 2}')


@given(st.sampled_from(TOPICS), st.binary(max_size=30))
def test_a_rejection_never_quotes_the_payload(topic, noise):
    with pytest.raises(ValueError, match=r"\w") as caught:
        topic.decode(b'{"code": "hunter2", "version": 2' + noise)
    assert "hunter2" not in str(caught.value)
