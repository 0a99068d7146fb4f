"""The configuration of a house that needs every service."""

from wavewarden.simulation.broker import LOOPBACK

CODE = "0123"
LINKS = ["hall", "study", "lounge"]
DOOR = "zigbee2mqtt/front_door"
TAG = "c0ffee112233"


def sections(udp_port, links=LINKS):
    """Every service is needed, and two seconds of motion are an alarm, where the default is five."""
    source = {"source": f"udp://{LOOPBACK}:{udp_port}", "format": "ruview", "sender": LOOPBACK}
    at_once = {"exit_delay": 0, "entry_delay": 0}
    return {
        "links": {name: {**source, "node": node, "zone": name} for node, name in enumerate(links)},
        "sensors": {
            "front_door": {"kind": "door", "topic": DOOR, "zone": links[0]},
            "kitchen_pir": {"kind": "motion", "topic": "zigbee2mqtt/kitchen_pir", "zone": "kitchen"},
        },
        "tags": {"keys": {"id": TAG, "owner": "ann"}},
        "walks": {},
        "alarm": {"modes": {"away": at_once, "vacation": {**at_once}}, "motion_seconds": 2},
    }
