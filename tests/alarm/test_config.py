"""A mistake in the alarm's settings would leave a room unwatched, so it is an error that names the fix."""

import pytest
from pydantic import ValidationError

from tests.alarm.rig import configuration
from wavewarden_schemas.config.root import Config


@pytest.mark.parametrize(
    ("alarm", "complaint"),
    [
        ({"zones": {"hal": {}}}, "did you mean 'hall'"),
        ({"away": {"zones": ["Garage"]}}, "did you mean 'garage'"),
        ({"away": {"zones": ["hall"], "motion_zones": ["garage"]}}, "in zone 'garage'"),
        ({"sources": {"dor": {}}}, "did you mean 'door'"),
        ({"zones": {"hall": {"require": 3}}, "sources": {"pir": {"shadow": True}}}, "only 2 motion sources"),
    ],
)
def test_names_must_exist(alarm, complaint):
    with pytest.raises(ValidationError, match=complaint):
        configuration(**alarm)


def test_a_name_that_a_link_and_a_sensor_share_must_be_spelt_out():
    house = {
        "links": {"hall": {"source": "serial:/dev/a"}},
        "sensors": {"hall": {"topic": "a", "kind": "motion"}},
    }
    with pytest.raises(ValidationError, match="write sensor:hall or link:hall"):
        Config.model_validate({**house, "alarm": {"sources": {"hall": {}}}})
    assert Config.model_validate({**house, "alarm": {"sources": {"link:hall": {}}}}).alarm


def test_one_key_of_a_mode_leaves_its_other_defaults():
    modes = configuration(modes={"night": {"entry_delay": 5}}).alarm.modes
    assert (modes.offered, modes.night.motion_zones) == (["away", "home", "night", "vacation"], [])
