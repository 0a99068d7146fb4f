import pytest

from tests.alarm.conftest import remote  # noqa: F401
from tests.support.device_house import DeviceHouse
from tests.support.notification_server import notification_server


@pytest.fixture
def server():
    with notification_server() as mock:
        yield mock


@pytest.fixture
async def home(remote, request):  # noqa: F811
    """It notifies a phone only for a test that asks for `server`, since Apprise is slow to load."""
    server = request.getfixturevalue("server") if "server" in request.fixturenames else None
    async with DeviceHouse(remote, server) as house:
        yield house
