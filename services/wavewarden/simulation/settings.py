"""The configuration of the simulated flat, as a user would write it."""

import secrets
from typing import Any

from wavewarden.simulation.broker import LOOPBACK
from wavewarden.simulation.habits import HABITS
from wavewarden.simulation.plan import FRONT_DOOR, LINKS, PIRS, ROOMS, room_at
from wavewarden.simulation.scene import DOOR, TAG, TAG_ADDRESS

TAG_MODEL = "keys.json"
WALK_MODEL = "data/walks/model.json"


def settings(broker_port: int, csi_port: int, console_port: int) -> dict[str, Any]:
    source = f"udp://{LOOPBACK}:{csi_port}"
    places = {DOOR: FRONT_DOOR} | {name: view.centre for name, view in PIRS.items()}
    outlines = {name: room.corners for name, room in ROOMS.items()}
    return {
        "mqtt": {"host": LOOPBACK, "port": broker_port},
        "console": {"host": LOOPBACK, "port": console_port},
        "links": {room: {"source": source, "key": secrets.token_hex(16), "zone": room} for room in LINKS},
        "sensors": {
            name: {
                "topic": f"zigbee2mqtt/{name}",
                "kind": "door" if name == DOOR else "motion",
                "zone": room_at(place),
            }
            for name, place in places.items()
        },
        "tags": {TAG: {"id": TAG_ADDRESS, "owner": "ann", "model": TAG_MODEL}},
        "walks": {
            "residents": {name: {} for name in HABITS},
            "floor_plan": {"rooms": outlines, "sensors": places, "links": LINKS},
        },
        "alarm": {"modes": {"away": {"exit_delay": 5, "entry_delay": 5}}},  # short, to keep the story moving
    }
