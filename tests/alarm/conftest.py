import pytest

from tests.support.remote import CODE, Remote
from wavewarden.alarm_router.access.users import change_users


@pytest.fixture
def remote(house, probe):
    """A house with one user, whose router the test configures and starts."""
    change_users(house.folder / "data", lambda users: users.add("ann", CODE, may_arm=True, may_disarm=True))
    return Remote(house, probe)
