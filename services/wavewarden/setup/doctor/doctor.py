"""Checking a whole installation, running or not."""

import asyncio
from collections.abc import Callable, Iterator
from itertools import chain

from wavewarden.alarm_router.outputs.sounder_topics import all_sirens
from wavewarden.errors import WavewardenError
from wavewarden.sensors.topics import device_topic
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.doctor.checks import broker
from wavewarden.setup.doctor.checks.links import LinksCheck
from wavewarden.setup.doctor.checks.outputs import OutputsCheck
from wavewarden.setup.doctor.checks.panel import PanelCheck
from wavewarden.setup.doctor.checks.sensors import SensorsCheck
from wavewarden.setup.doctor.checks.services import ServicesCheck
from wavewarden.setup.doctor.checks.tags import TagsCheck
from wavewarden.setup.doctor.checks.zigbee import ZigbeeCheck
from wavewarden.setup.doctor.results import CheckResult, note
from wavewarden.timing import SYSTEM_CLOCK, Clock
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.service import SILENCE_SECONDS

_RETAINED_SECONDS = 1.0  # by judgement: what is retained comes at once, if at all
_RECHECK_SECONDS = 0.25  # by judgement: too short for a person to notice


class Doctor:
    """Runs every check once, and returns the results as data."""

    def __init__(self, config: Config, clock: Clock = SYSTEM_CLOCK) -> None:
        self._config, self._clock = config, clock
        self._snapshot = snapshot = BrokerSnapshot(config.mqtt)
        self._services = ServicesCheck(config, snapshot, clock)
        self._panel = PanelCheck(config, snapshot, self._services)
        self._links = LinksCheck(config, snapshot, self._services)
        self._zigbee = ZigbeeCheck(_zigbee_devices(config), snapshot)
        self._sensors = SensorsCheck(config, snapshot, self._panel, self._zigbee)
        self._outputs = OutputsCheck(config, self._panel, self._zigbee)
        self._tags = TagsCheck(config, snapshot, self._services)
        self._exposure: list[CheckResult] = []
        self._failure: WavewardenError | None = None

    async def run(self, seconds: float) -> list[CheckResult]:
        """Learn which services run. Then listen for this long, or until more time could change nothing."""
        try:
            await self._snapshot.listen(lambda: self._listen_with_broker(seconds))
        except WavewardenError as error:
            self._failure = error
            await self._measure_links(seconds)
        return list(self._results())

    async def _listen_with_broker(self, seconds: float) -> None:
        _, self._exposure = await asyncio.gather(
            self._clock.sleep(_RETAINED_SECONDS), broker.exposure(self._config)
        )
        await self._wait_until(lambda: not self._services.unconfirmed, SILENCE_SECONDS)
        await self._measure_links(seconds)

    async def _measure_links(self, seconds: float) -> None:
        async with asyncio.TaskGroup() as group:
            measuring = group.create_task(self._links.measure())
            await self._wait_until(self._settled, seconds)
            measuring.cancel()

    async def _wait_until(self, condition: Callable[[], bool], seconds: float) -> None:
        deadline = self._clock.now() + seconds
        while not condition() and self._clock.now() < deadline:
            await self._clock.sleep(_RECHECK_SECONDS)

    def _settled(self) -> bool:
        if self._config.tags and not self._failure:  # nothing says how many receivers there are
            return False
        awaited = chain(self._links.results(), () if self._failure else self._sensors.results())
        return all(result.verdict == "ok" for result in awaited)

    def _results(self) -> Iterator[CheckResult]:
        if self._failure:
            yield broker.unreachable(self._failure)
        else:
            yield from broker.reached(self._config.mqtt, self._snapshot.refused)
            yield from self._exposure
        yield from self._panel.stored_results()
        yield from self._links.results()
        if self._failure:
            yield note("the rest", "services, sensors and tags are not checked", "see to the broker first")
        else:
            for check in (
                self._zigbee,
                self._sensors,
                self._outputs,
                self._tags,
                self._services,
                self._panel,
            ):
                yield from check.results()


def _zigbee_devices(config: Config) -> Iterator[str]:
    yield from (device_topic(it) for it in config.sensors.values() if it.format == "zigbee2mqtt")
    yield from (it.device for it in (all_sirens(config.alarm) if config.alarm else ()) if it.device)
