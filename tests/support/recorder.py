"""A small actor for the runtime's tests. Run as a script, it dies in the middle of its third decision."""

import asyncio
import os
import signal
import sys
from pathlib import Path

from wavewarden.config.loader import load_config
from wavewarden.mqtt.subscriptions import Subscription
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.supervisor import Supervisor, until_signal
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.base import Delivery
from wavewarden_schemas.topics.service import LINK_EVIDENCE

STATUS = "wavewarden/service/alarm-router/main/status"
EVIDENCE = "wavewarden/evidence/link/hall"


def evidence(sequence, **more):
    return {"kind": "link", "source": "hall", "run": "r", "sequence": sequence, "active": True, **more}


class Recorder(Actor):
    service = Service.ALARM_ROUTER
    keeps_session = True

    def start(self):
        self.handled, self.connections = [], []
        self.subscribe(LINK_EVIDENCE, self.on_evidence)
        self.subscribe_raw("stream", self.on_raw, Delivery.STREAM)
        self.subscriptions.add(Subscription("command", self.on_raw, Delivery.COMMAND, replays=False))

    def on_evidence(self, evidence):
        self.handled.append(evidence.sequence)

    def on_raw(self, message):
        self.handled.append(message.payload.decode())

    def connection_changed(self, up):
        self.connections.append(up)


class Doomed(Recorder):
    def on_evidence(self, evidence):
        if evidence.sequence == 2:
            os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    config = load_config(Path(sys.argv[1]))
    asyncio.run(until_signal([Supervisor(lambda: Doomed(config)).run()]))
