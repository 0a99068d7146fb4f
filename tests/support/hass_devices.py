"""Devices that a real Home Assistant learns of by MQTT discovery. They outlast a restart."""


async def add_entity(hass, probe, entity_id, area=None, **options):
    """Its state topic is `house/<name>`, and its command topic `house/<name>/set`."""
    domain, name = entity_id.split(".")
    device = {"identifiers": [name], "name": name.replace("_", " ").capitalize()}
    config = {
        "name": None,
        "unique_id": name,
        "default_entity_id": entity_id,
        "device": device | ({"suggested_area": area} if area else {}),
        "state_topic": f"house/{name}",
        **({} if domain in ("binary_sensor", "event") else {"command_topic": f"house/{name}/set"}),
    }
    await probe.publish(f"homeassistant/{domain}/{name}/config", config | options, retain=True)
    await hass.wait_for(entity_id, lambda state: state is not None)


async def report(hass, probe, entity_id, state):
    await probe.publish(f"house/{entity_id.split('.')[1]}", state.upper(), retain=True)
    await hass.wait_for(entity_id, state)


async def add_zigbee_contact(hass, probe, name, address):
    """As Zigbee2MQTT announces a contact sensor, with its tamper switch beside it."""
    for key, device_class, on in (("contact", "door", False), ("tamper", "tamper", True)):
        config = {
            "device": {"identifiers": [f"zigbee2mqtt_{address}"], "name": name},
            "unique_id": f"{address}_{key}_zigbee2mqtt",
            "default_entity_id": f"binary_sensor.{name}_{key}",
            "device_class": device_class,
            "state_topic": f"zigbee2mqtt/{name}",
            "value_template": f'{{{{ value_json["{key}"] }}}}',
            "payload_on": on,
            "payload_off": not on,
        }
        await probe.publish(f"homeassistant/binary_sensor/{address}/{key}/config", config, retain=True)
        await hass.wait_for(f"binary_sensor.{name}_{key}", lambda state: state is not None)


async def add_zigbee_keypad(hass, probe, name, address):
    """As Zigbee2MQTT announces a keypad's code, which is a sensor like any other to it."""
    config = {
        "device": {"identifiers": [f"zigbee2mqtt_{address}"], "name": name},
        "unique_id": f"{address}_action_code_zigbee2mqtt",
        "default_entity_id": f"sensor.{name}_action_code",
        "state_topic": f"zigbee2mqtt/{name}",
        "value_template": '{{ value_json["action_code"] }}',
    }
    await probe.publish(f"homeassistant/sensor/{address}/action_code/config", config, retain=True)
    await hass.wait_for(f"sensor.{name}_action_code", lambda state: state is not None)
