"""A mistake in the alarm's settings would leave a room unwatched, so it is an error that names the fix."""

import pytest
from pydantic import ValidationError

from tests.alarm.rig import AREAS, configuration
from wavewarden_schemas.config.root import Config


@pytest.mark.parametrize(
    ("alarm", "path", "complaint"),
    [
        ({"zones": {"hal": {}}}, "zones.hal", "did you mean 'hall'"),
        ({"away": {"zones": ["Garage"]}}, "modes.away.zones", "did you mean 'garage'"),
        ({"away": {"zones": ["hall"], "motion_zones": ["garage"]}}, "modes.away.motion_zones", "'garage'"),
        ({"sources": {"dor": {}}}, "sources.dor", "did you mean 'door'"),
        (
            {"zones": {"hall": {"require": 3}}, "sources": {"pir": {"shadow": True}}},
            "zones.hall.require",
            "only 2",
        ),
        (
            {"zones": {"hall": {"pet_roams": True, "closed_to_pets": True}}},
            "zones.hall.pet_roams",
            "cannot roam",
        ),
        ({"movers": {"bot": {"entity": "vacuum.bot", "zones": ["hal"]}}}, "movers.bot.zones", "'hall'"),
        ({"areas": {"garage": AREAS["garage"]}}, "areas", "'hall' is in no area"),
        ({"areas": AREAS | {"porch": {"zones": ["hall"]}}}, "areas.porch.zones", "also in area 'house'"),
        ({"sirens": [{"topic": "a", "area": "shed"}]}, "sirens.0.area", "no area 'shed'"),
        ({"chimes": [{"entity": "siren.a", "doors": ["dor"]}]}, "chimes.0.doors", "did you mean 'door'"),
        ({"areas": {"alarm": AREAS["house"]}}, "areas.alarm", "master panel"),
    ],
)
def test_a_mistake_is_named_with_its_field(alarm, path, complaint):
    with pytest.raises(ValidationError, match=complaint) as caught:
        configuration(**alarm)
    assert caught.value.errors()[0]["ctx"]["error"].path == ("alarm", *path.split("."))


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
