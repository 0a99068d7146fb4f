"""Talking to a running mold-detector."""

from tests.support.waiting import until
from tests.tags.flat import MIDNIGHT, tuples, walk

TUPLE = "wavewarden/tag/keys/tuple"


class Feed:
    """Stands in for rssi-collector, faster than real time."""

    def __init__(self, probe, detector):
        self.probe, self.detector, self.now = probe, detector, MIDNIGHT

    async def live(self, stays):
        for sample in tuples(walk(stays, seed=self.now), self.now + 1):
            self.probe.client.publish(TUPLE, sample.model_dump_json())
        self.now = sample.time
        await self.probe.wait_for(TUPLE, {"time": self.now})
        await self.ask("nobody", "stop")  # by now the detector has read them from its socket
        await until(lambda: not self.detector.inbox._streamed)

    async def ask(self, tag, action):
        request = {"id": f"{self.probe.mark()}", "tag": tag, "action": action}
        await self.probe.publish("wavewarden/request/learn_tag", request)
        return await self.probe.wait_for("wavewarden/response/learn_tag", {"id": request["id"]})
