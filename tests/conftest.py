"""Real parts for the tests. A part that this machine lacks skips its tests, which CI counts as failure."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.clock import DrivenClock
from tests.support.hass import HomeAssistant
from tests.support.house import House
from tests.support.mosquitto import PROGRAM, Mosquitto
from tests.support.probe import Probe
from wavewarden.simulation.broker import embedded_broker

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# As the command does. Threads would only fight the other test processes for the cores.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

# A background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of a file share costly fixtures, so they go to one worker."""
    for item in items:
        if not (item.get_closest_marker("waits") or item.get_closest_marker("xdist_group")):
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}-{item.path.stem}"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("WAVEWARDEN_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"a skip is a failure here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    if not (folder := os.environ.get("WAVEWARDEN_TEST_DATA")):
        pytest.skip("WAVEWARDEN_TEST_DATA does not name the folder of recordings")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def chromium():
    """The path of the browser."""
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    return program


def _mosquitto(tmp_path_factory):
    if not PROGRAM:
        pytest.skip("Mosquitto is not installed")
    return Mosquitto(tmp_path_factory.mktemp("mosquitto"))


@pytest.fixture
def mosquitto(tmp_path_factory):
    with _mosquitto(tmp_path_factory) as broker:
        yield broker


@pytest.fixture(scope="module")
def hass(tmp_path_factory):
    """A Home Assistant and its broker, shared by the tests of one file."""
    if not os.environ.get("WAVEWARDEN_TEST_HOME_ASSISTANT"):
        pytest.skip("set WAVEWARDEN_TEST_HOME_ASSISTANT=1 to install and start Home Assistant")
    with _mosquitto(tmp_path_factory) as broker:
        home_assistant = HomeAssistant(tmp_path_factory.mktemp("hass"), broker)
        try:
            home_assistant.start()
            yield home_assistant
        finally:
            home_assistant.stop()


@pytest.fixture
def embedded():
    """Ask for this to get the demo's broker also where Mosquitto is installed."""


@pytest.fixture
def port(request):
    """The test's broker: Home Assistant's if the test has one, or Mosquitto, or else the embedded one."""
    if "hass" in request.fixturenames:
        yield request.getfixturevalue("hass").broker.port
    elif "embedded" not in request.fixturenames and (PROGRAM or "mosquitto" in request.fixturenames):
        yield request.getfixturevalue("mosquitto").port
    else:
        with embedded_broker() as number:
            yield number


@pytest.fixture
def clock():
    return DrivenClock()


@pytest.fixture
async def probe(port):
    async with Probe(port) as client:
        yield client


@pytest.fixture
def house(tmp_path, port):
    with House(tmp_path, port) as place:
        yield place
