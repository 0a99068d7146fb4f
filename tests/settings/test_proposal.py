"""What set-up proposes for a home, what it learns from its history, and what it takes over from Alarmo."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.settings.invented_home import FRONT_DOOR, ZIGBEE_DEVICES, InventedHome, family_home
from tests.support.zigbee2mqtt import bridge
from wavewarden.config.document import ConfigDocument
from wavewarden.errors import UsageError
from wavewarden.setup.init.alarmo import parse_alarmo_file, take_over
from wavewarden.setup.init.history import replay_past_days
from wavewarden.setup.init.proposal import Proposal
from wavewarden.setup.init.survey import survey_home
from wavewarden.trajectory_identifier.history import WalkHistory
from wavewarden_schemas.config.root import Config


async def proposed(house, home, seconds=0, **sections):
    async with home.serving() as section:
        return (await survey_home(house.configure(home_assistant=section, **sections), seconds)).proposal


def kinds(proposal):
    return {it.entity: it.settings["kind"] for it in proposal.sensors if it.chosen}


async def test_each_device_class_becomes_its_kind(house):
    wanted = {"garage_door": "door", "opening": "door", "window": "window", "occupancy": "motion"}
    wanted |= {"smoke": "smoke", "carbon_monoxide": "gas", "moisture": "water", "vibration": "vibration"}
    home = InventedHome()
    for device_class in (*wanted, "battery", "presence", None):
        home.add(f"binary_sensor.{device_class}".lower(), "Sensor", device_class, "Box room")
    home.add("binary_sensor.own", "Hall", "motion", platform="mqtt", manufacturer="Wavewarden")
    home.add("binary_sensor.espectre_motion", "Study", "motion", platform="esphome")
    proposal = await proposed(house, home)
    assert kinds(proposal) == {
        **{f"binary_sensor.{it}": kind for it, kind in wanted.items()},
        "binary_sensor.espectre_motion": "wifi_motion",
    }
    config = Config.model_validate(proposal.sections())
    assert len(config.sensors) == len(proposal.sensors)
    assert config.sensors["sensor"].zone == "box_room"


async def test_what_would_raise_false_alarms_is_shown_but_not_chosen(house):
    home = InventedHome()
    home.add("binary_sensor.pir", "Bedroom motion", "motion", device="pir")
    home.add("binary_sensor.pir_occupancy", "Bedroom occupancy", "occupancy", device="pir")
    home.add("binary_sensor.leak", "Washing machine leak", "moisture")
    home.add("binary_sensor.patio", "Patio door", "door")
    home.add("binary_sensor.lawn", "Motion", "motion", "Garden")
    home.add("binary_sensor.fridge", "Fridge", "door")
    home.add("binary_sensor.any", "Any motion", "motion", platform="group")
    home.add("binary_sensor.flat", "Landing", "motion", state="unavailable")
    for domain in ("camera", "device_tracker", "climate"):
        home.add(f"{domain}.thing", "Thing", device=domain)
        home.add(f"binary_sensor.{domain}", "Thing", "motion", device=domain)
    proposal = await proposed(house, home)
    assert set(kinds(proposal)) == {"binary_sensor.pir", "binary_sensor.leak", "binary_sensor.patio"}
    assert len([it for it in proposal.sensors if not it.chosen and it.remark]) == 8


async def test_a_zigbee_sensor_is_read_directly_and_proposed_once(house, probe):
    await bridge(probe, *ZIGBEE_DEVICES, base="home/z2m")
    home = InventedHome()
    for what, device_class in (("contact", "window"), ("tamper", "tamper")):
        zigbee = {"platform": "mqtt", "unique_id": f"{FRONT_DOOR}_{what}_home/z2m"}
        home.add(f"binary_sensor.{what}", "Skylight", device_class, "Attic", **zigbee)
    assert (await proposed(house, home, 1)).sections()["sensors"] == {
        "skylight": {"topic": "home/z2m/Front door", "kind": "window", "zone": "attic"},
        "shed_door": {"topic": "home/z2m/Shed door", "kind": "door"},
    }
    again = await proposed(house, home, 1, sensors={"mine": {"topic": "home/z2m/Front door", "kind": "door"}})
    assert [it.name for it in again.sensors if not it.configured] == ["shed_door"]


async def test_the_history_shows_the_sunny_room_and_the_services_start_with_that(house, probe):
    async with family_home().serving() as section:
        proposal = (await survey_home(house.configure(home_assistant=section), 0)).proposal
        document, shares = ConfigDocument(house.file), []
        config = document.save(proposal.first_edits(), document.version)
        past = await replay_past_days(config, proposal, time.time(), lambda _, share: shares.append(share))
    assert {sensor for alarm in past.alarms for sensor in alarm.sensors} == {"conservatory_motion"}
    assert not any(alarm.siren for alarm in past.alarms)
    assert list(past.learnt) == ["conservatory_motion"]
    assert shares == sorted(shares)

    past.keep(config)
    walks, _ = WalkHistory(config.data_dir / "walks").read()
    assert len(walks) > 100
    assert not any(start < it.time < end for it in walks for start, end in past.periods)
    house.add_user()
    house.start("alarm-router")
    sources = (await probe.wait_for("wavewarden/alarm/sources", bool))["sources"]
    assert [it["source"] for it in sources if it["trust"] != "trusted"] == ["sensor:conservatory_motion"]
    await probe.wait_for("wavewarden/alarm/state", "disarmed")


def alarmo_file(sensors, areas=("House",)):
    """Invented, in the shape of Alarmo 1.10's `store.py`."""
    modes = {
        "armed_away": {"enabled": True, "exit_time": 45, "entry_time": 20, "trigger_time": 1800},
        "armed_night": {"enabled": True, "exit_time": None, "entry_time": None, "trigger_time": 9999},
        "armed_home": {"enabled": False},
    }
    usual = {
        "type": "door",
        "modes": ["armed_away", "armed_night"],
        "use_entry_delay": True,
        "area": areas[0],
    }
    data = {
        "config": {"code_arm_required": True},
        "areas": [{"area_id": it, "name": it, "modes": modes} for it in areas],
        "sensors": [{"entity_id": f"binary_sensor.{name}", **usual, **it} for name, it in sensors.items()],
        "users": [{"name": "Ann", "code": "hash"}],
    }
    return json.dumps({"version": 6, "minor_version": 3, "key": "alarmo.storage", "data": data})


async def test_alarmo_s_sensors_modes_and_areas_are_taken_over(house):
    proposal = await proposed(house, family_home())
    sensors = {
        "back_door": {"use_entry_delay": False},
        "front_door": {"entry_delay": 50},
        "hall_motion": {"type": "motion", "area": "Garage", "delay_on": 3},
        "bay_window": {"enabled": False},
        "loft": {"type": "window", "use_entry_delay": False, "allow_open": True},
        "mystery": {"type": "environmental"},
    }
    remarks = take_over(parse_alarmo_file("\ufeff" + alarmo_file(sensors, ("House", "Garage"))), proposal)
    config = Config.model_validate(proposal.sections())
    alarm = config.alarm
    assert set(config.sensors) == {
        "back_door",
        "front_door",
        "hall_motion",
        "loft",
        "smoke_alarm",
        "under_the_sink",
    }
    assert alarm.modes.offered == ["away", "night"]
    assert (alarm.modes.away.exit_delay, alarm.modes.night.entry_delay, alarm.modes.night.siren_time) == (
        45,
        0,
        3600,
    )
    assert {name: it.model_dump(exclude_defaults=True) for name, it in alarm.sources.items()} == {
        "back_door": {"role": "instant"},
        "front_door": {"entry_delay": 50},
        "hall_motion": {"modes": ["away", "night"], "min_active": 3},
        "loft": {"allow_open": True},
    }
    assert alarm.areas["garage"].zones == [config.sensors["hall_motion"].zone]
    assert config.sensors["front_door"].zone in alarm.areas["house"].zones
    assert any("binary_sensor.mystery is left out" in it for it in remarks)


def test_an_area_of_alarmo_s_does_not_take_the_master_s_name():
    sensors, proposal = {"front_door": {}, "garage_door": {"area": "Garage"}}, Proposal()
    take_over(parse_alarmo_file(alarmo_file(sensors, ("Alarm", "Garage"))), proposal)
    assert set(Config.model_validate(proposal.sections()).alarm.areas) == {"alarm_2", "garage"}


@pytest.mark.parametrize(
    "text", ["", "{}", "[1]", '{"data": {"config": {}, "areas": [], "sensors": []}}', "[" * 9999]
)
def test_another_file_is_refused_by_name(text):
    with pytest.raises(UsageError, match="not a file of Alarmo"):
        parse_alarmo_file(text)


@given(
    st.lists(st.tuples(st.sampled_from("ABC"), st.sampled_from(["hall", "loft"]), st.booleans()), max_size=8)
)
def test_whatever_is_unticked_after_an_import_the_settings_stay_valid(sensors):
    proposal = Proposal()
    for number, (_, zone, _) in enumerate(sensors):
        entity = f"binary_sensor.s{number}"
        proposal.add_sensor("door", {"entity": entity, "kind": "door", "zone": zone}, entity=entity)
    stored = {
        f"s{number}": {"area": area, "allow_open": True} for number, (area, *_) in enumerate(sensors[1:], 1)
    }
    take_over(parse_alarmo_file(alarmo_file(stored, ("A", "B", "C"))), proposal)
    for candidate, (*_, ticked) in zip(proposal.sensors, sensors, strict=True):
        candidate.chosen = ticked
    assert len(Config.model_validate(proposal.sections()).sensors) == sum(
        it.chosen for it in proposal.sensors
    )
