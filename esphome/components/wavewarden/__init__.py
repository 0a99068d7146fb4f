"""Makes an ESP32 a Wi-Fi sensor for Wavewarden: it sends the raw CSI of its own link to csi-collector."""

import re

import esphome.codegen as cg
import esphome.config_validation as cv
import esphome.final_validate as fv
from esphome.const import CONF_ID, CONF_KEY, CONF_PORT, CONF_REBOOT_TIMEOUT
from esphome.core import CORE

from esphome.components import esp32, socket, wifi

DEPENDENCIES = ["network"]
AUTO_LOAD = ["socket", "hmac_sha256"]
CONFLICTS_WITH = ["espectre", "deep_sleep"]  # the radio has one CSI callback, and a sleeping board is blind

CONF_HOST, CONF_PING = "host", "ping"
_CHIPS = ["ESP32", "ESP32S2", "ESP32S3", "ESP32C3", "ESP32C5", "ESP32C6"]

Sensor = cg.esphome_ns.namespace("wavewarden").class_("WifiSensor", cg.Component)


def _key(value):
    if not isinstance(value, str) or not re.fullmatch(r"[0-9a-fA-F]{32}", value):
        raise cv.Invalid("copy the key from Wavewarden: 32 characters, in quotes")
    return value


def _chip_with_wifi(config):
    if not CORE.is_esp32:
        return config
    return cv.All(cv.requires_component("wifi"), esp32.only_on_variant(supported=_CHIPS))(config)


CONFIG_SCHEMA = cv.All(
    cv.require_esphome_version(2026, 10, 0),
    cv.only_on(["esp32", "host"]),  # the host build is for tests, which bring a radio of their own
    cv.Schema(
        {
            cv.GenerateID(): cv.declare_id(Sensor),
            cv.Required(CONF_HOST): socket.ipv4_host,
            cv.Optional(CONF_PORT, default=5005): cv.port,
            cv.Required(CONF_KEY): cv.sensitive(_key),
            cv.Optional(CONF_PING): cv.ipv4address,
        }
    ).extend(cv.COMPONENT_SCHEMA),
    _chip_with_wifi,
    socket.consume_sockets(2, "wavewarden", socket.SocketType.UDP),  # one reports, and one pings
)


def _stays_awake(config):
    for client in ("api", "mqtt"):
        timeout = fv.full_config.get().get(client, {}).get(CONF_REBOOT_TIMEOUT)
        if timeout and timeout.total_milliseconds:
            raise cv.Invalid(
                f"add `reboot_timeout: 0s` under `{client}:`, "
                "or the sensor restarts again and again while Home Assistant is down"
            )
    if CORE.is_esp32:
        wifi.force_power_save_off("wavewarden needs every frame, with its exact time")
    return config


FINAL_VALIDATE_SCHEMA = _stays_awake


async def to_code(config):
    key = list(bytes.fromhex(config[CONF_KEY]))
    sensor = cg.new_Pvariable(config[CONF_ID], config[CONF_HOST], config[CONF_PORT])
    cg.add(sensor.set_key(key))
    if CONF_PING in config:
        cg.add(sensor.set_ping(int(config[CONF_PING])))
    await cg.register_component(sensor, config)
    socket.require_ipv4_resolve()
    if CORE.is_esp32:
        wifi.enable_runtime_roaming_suppression()
        esp32.add_idf_sdkconfig_option("CONFIG_ESP_WIFI_CSI_ENABLED", True)
        # The radio measures an aggregate of frames only once.
        esp32.add_idf_sdkconfig_option("CONFIG_ESP_WIFI_AMPDU_RX_ENABLED", False)
        esp32.add_idf_sdkconfig_option("CONFIG_ESP_WIFI_AMPDU_TX_ENABLED", False)
