"""Past capacity, with every service in one process."""

import json
import signal
import socket

from tests.support.full_house import CODE, DOOR, sections
from tests.support.radio import Radio
from wavewarden.mqtt.inbox import MAX_STREAMED
from wavewarden.simulation.broker import free_port

WINDOW, FEATURES = "wavewarden/link/hall/window", "wavewarden/link/hall/features"
BACKLOG = MAX_STREAMED + 400  # and yet under the thousand that Mosquitto queues


async def test_the_oldest_windows_are_dropped_it_is_said_and_a_door_overtakes_the_rest(
    mosquitto, house, probe
):
    with Radio(free_port(socket.SOCK_DGRAM), 1) as radio:
        house.configure(**sections(radio.port, ["hall"]))
        house.add_user(code=CODE)
        process = house.start()
        await probe.wait_for("wavewarden/link/hall/motion", {"motion": False}, seconds=90)
        await probe.online("alarm-router")
        await probe.publish(DOOR, {"contact": True})
        await probe.publish("wavewarden/alarm/command", {"action": "ARM_AWAY", "code": CODE})
        await probe.wait_for("wavewarden/alarm/state", "armed_away")
        window = probe.last(WINDOW) | {"stream": "backlog"}
        probe.client.unsubscribe("#")
        probe.client.subscribe([(FEATURES, 0), ("wavewarden/alarm/state", 0), ("wavewarden/service/#", 0)])

        process.send_signal(signal.SIGSTOP)  # so that the backlog is the same on any machine
        for sequence in range(BACKLOG):
            probe.client.publish(WINDOW, json.dumps(window | {"sequence": sequence}))
        await probe.publish(DOOR, {"contact": False})
        mark = probe.mark()
        process.send_signal(signal.SIGCONT)

        await probe.wait_for(FEATURES, {"stream": "backlog", "sequence": BACKLOG - 1})
        status = await probe.wait_for("+/service/feature-service/+/status", lambda it: it["rates"]["dropped"])
    assert "dropping the oldest messages" in status["problems"][0]
    assert status["lag"] > 0
    order = [seen.value for seen in probe.seen[mark:]]
    assert order.index("triggered") < MAX_STREAMED / 2
    done = [it["sequence"] for it in probe.values(FEATURES) if it["stream"] == "backlog"]
    assert len(done) < BACKLOG
    assert done[-400:] == [*range(BACKLOG - 400, BACKLOG)]
