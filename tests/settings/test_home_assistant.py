"""Set-up against the real Home Assistant: its entities, its recorder, and our own entities among them."""

import time

from tests.settings.launched import SENSORS, launched
from tests.support.waiting import until
from wavewarden.config.document import ConfigDocument
from wavewarden.setup.init.history import replay_past_days
from wavewarden.setup.init.survey import survey_home


async def test_it_proposes_what_is_there_but_not_our_own_and_reads_who_was_out(hass, house, probe):
    links = {"study": {"source": "file:none.csv"}}
    async with launched(house, probe, sensors=SENSORS, links=links, alarm={}):
        await until(lambda: any(it.startswith("binary_sensor.wavewarden_study") for it in hass.entities()))
    hass.put("binary_sensor.cellar", "off", device_class="door", friendly_name="Cellar door")
    for state in ("home", "not_home", "home"):
        hass.put("person.ann", state, friendly_name="Ann")

    survey = await survey_home(house.configure(home_assistant=hass.section), 0)
    proposal = survey.proposal
    assert [it.name for it in proposal.sensors if "cellar" in it.name] == ["cellar_door"]
    assert not [it.id for it in survey.entities if "wavewarden" in it.id]

    config = ConfigDocument(house.file).preview(proposal.first_edits())

    async def absences():
        return (await replay_past_days(config, proposal, time.time())).periods

    assert len(await until(absences, "the recorder")) == 1
