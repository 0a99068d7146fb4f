"""The YAML that Wavewarden prints, through the real ESPHome."""

import pytest

from wavewarden.setup.wifi_sensor import plan_sensor
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.csi import Chip


def planned(room="hall", chip=Chip.C3):
    return plan_sensor(Config(), room, chip, "homeassistant.local")


@pytest.mark.parametrize("chip", Chip)
def test_it_generates_code_for_every_chip(esphome, chip):
    sensor = planned(chip, chip)
    done = esphome(f"{sensor.yaml}  ping: 192.168.1.2\n", "compile", "--only-generate")
    assert (done.returncode, "WARNING" in done.stdout) == (0, False), done.stdout
    build = esphome.builds / f"ww-{chip}"
    code = (build / "src/main.cpp").read_text()
    assert ", ".join(map(str, bytes.fromhex(sensor.settings["key"]))) in code
    assert f"set_ping({0xC0A80102}" in code
    assert "CONFIG_ESP_WIFI_CSI_ENABLED=y" in (build / f"sdkconfig.ww-{chip}").read_text()


def test_a_long_and_foreign_room_makes_a_valid_device_whose_key_is_not_shown(esphome):
    sensor = planned("Großes Gästezimmer über der Garage, zur Straße hin, im zweiten Stock links")
    done = esphome(sensor.yaml, "config")
    assert done.returncode == 0, done.stdout
    assert f"key: {sensor.settings['key']}" not in done.stdout


@pytest.mark.parametrize(
    ("old", "new", "fix"),
    [
        ("reboot_timeout: 0s", "", "add `reboot_timeout: 0s`"),
        ('\n  key: "', '\n  key: "0', "copy the key from Wavewarden"),
        ("logger:", "deep_sleep:", "deep_sleep"),
    ],
)
def test_what_would_blind_the_sensor_is_refused(esphome, old, new, fix):
    done = esphome(planned().yaml.replace(old, new), "config")
    assert done.returncode
    assert fix in done.stdout
