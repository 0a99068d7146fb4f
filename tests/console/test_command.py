"""What keeps `wavewarden console` from starting. test_staleness.py runs it as a real process."""

import json
import socket

import pytest

from wavewarden.timing import until_first


@pytest.fixture(autouse=True)
def no_signal_handlers(monkeypatch):
    """Only the main thread may set them, and an in-process command runs on another."""
    monkeypatch.setattr("wavewarden.console.actor.until_signal", until_first)


@pytest.mark.parametrize(
    ("section", "options", "fix"),
    [
        ({}, ["--host", "0.0.0.0"], "needs a password to listen on 0.0.0.0"),
        ({"names": ["alarm.example"]}, [], "WAVEWARDEN_CONSOLE__PASSWORD"),
        ({"password": "hunter2"}, [], "console.password: give at least 10 characters"),
    ],
)
def test_it_does_not_start_open_to_others_without_a_good_password(house, section, options, fix):
    house.file.write_text(json.dumps({"mqtt": {"port": house.port}, "console": section}))
    done = house.command("console", *options)
    assert (done.returncode, fix in done.stderr, "hunter2" in done.stderr) == (2, True, False), done.stderr


def test_a_taken_port_is_named_with_its_fix(house):
    house.configure()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = house.command("console", "--port", port)
    assert done.returncode == 1
    assert f"port {port}: Address already in use; choose another" in done.stderr
