"""Invented payloads in the shape of Zigbee2MQTT's and ESPresense's."""


def paired(name, *properties, **more):
    exposes = [{"type": "binary", "name": it, "property": it} for it in properties]
    return {"friendly_name": name, "type": "EndDevice", "definition": {"exposes": exposes}, **more}


async def bridge(probe, *devices, base="zigbee2mqtt"):
    coordinator = {"friendly_name": "Coordinator", "type": "Coordinator", "definition": None}
    await probe.publish(f"{base}/bridge/state", {"state": "online"}, retain=True)
    await probe.publish(f"{base}/bridge/devices", [coordinator, *devices], retain=True)
