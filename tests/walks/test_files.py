"""What a model and an import take from outside their rows: the time zone and the residents' names."""

import os
from datetime import UTC

from tests.support.house import wavewarden, wavewarden_process
from tests.support.walks import NIGHT, NOON, days, walk, write
from wavewarden.offline.walks.files import EventReader
from wavewarden_schemas.config.walks import Resident


def test_a_person_entity_is_named_as_the_resident_who_has_it(tmp_path):
    (file := tmp_path / "history.csv").write_text(
        "entity_id,state,last_changed\n"
        "person.a_smith,home,2027-01-02T08:00:00Z\n"
        "binary_sensor.hall,on,2027-01-02T09:00:00Z\n"
    )
    (event,) = EventReader(UTC, {"alex": Resident(entity="person.a_smith")}).read(file)
    assert event.person == "alex"


def test_a_model_answers_the_same_under_another_time_zone(tmp_path):
    model, today = tmp_path / "model.json", write(tmp_path / "today.csv", walk(NIGHT * 3, NOON))
    tokyo = os.environ | {"TZ": "Asia/Tokyo"}
    wavewarden_process("walk", "learn", write(tmp_path / "past.csv", days()), "--model", model, env=tokyo)
    assert '"timezone":"Asia/Tokyo"' in model.read_text()
    detect = ("walk", "detect", today, "--model", model, "--json")
    at_home = wavewarden(*detect, "--timezone", "Asia/Tokyo").stdout
    assert '"stranger": true' in at_home
    assert wavewarden_process(*detect, env=os.environ | {"TZ": "America/Sao_Paulo"}).stdout == at_home
