"""A Zigbee keypad behind Zigbee2MQTT, held to the rules of the `arm_mode` converter."""

import itertools

from tests.support.waiting import until

ARMING_KEYS = ["disarm", "arm_day_zones", "arm_night_zones", "arm_all_zones"]
ANSWERS = [*ARMING_KEYS, "invalid_code", "not_ready", "already_disarmed"]
STATUSES = [*ARMING_KEYS, "exit_delay", "entry_delay", "not_ready", "in_alarm"]


class KeypadStandIn:
    def __init__(self, probe, topic="zigbee2mqtt/hall_keypad"):
        self.probe, self.topic = probe, topic
        self._transactions = itertools.count()

    async def press(self, action, code="", *, times=1):
        """Return the answer to the key. A keypad that hears none in time sends the same frame again."""
        report = {"action": action, "action_code": code, "action_zone": 23, "battery": 90}
        report["action_transaction"] = number = next(self._transactions)
        for _ in range(times):
            await self.probe.publish(self.topic, report, qos=0 if times == 1 else 1)
        await self.probe.publish(self.topic, {"action": "", "battery": 90})
        answers = await until(lambda: [it for it in self._orders() if it.get("transaction") == number])
        return answers[0]["mode"]

    async def shows(self, mode):
        """Wait for the lights, and return the seconds that it counts down."""
        await until(lambda: self._status().get("mode") == mode, lambda: f"{mode}, not {self._status()}")
        return self._status().get("delay")

    def _status(self):
        return next((it for it in reversed(self._orders()) if "transaction" not in it), {})

    def _orders(self):
        orders = [it["arm_mode"] for it in self.probe.values(f"{self.topic}/set")]
        for order in orders:
            assert order["mode"] in (ANSWERS if "transaction" in order else STATUSES)
            assert 0 <= order.get("delay", 0) <= 255
        return orders
