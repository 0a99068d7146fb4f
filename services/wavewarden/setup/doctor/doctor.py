"""Examining a whole installation, running or not."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from wavewarden.errors import WavewardenError
from wavewarden.mqtt.session import connect
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.doctor.checks import broker
from wavewarden.setup.doctor.checks.links import LinksCheck
from wavewarden.setup.doctor.checks.panel import PanelCheck
from wavewarden.setup.doctor.checks.sensors import SensorsCheck
from wavewarden.setup.doctor.checks.services import ServicesCheck
from wavewarden.setup.doctor.checks.tags import TagsCheck
from wavewarden.setup.doctor.results import CheckResult, note
from wavewarden_schemas.config.root import Config

_RETAINED_SECONDS = 1.0  # what is retained comes at once, if at all
_LOOK_SECONDS = 0.25


class Doctor:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._overheard = overheard = BrokerSnapshot(config.mqtt.prefix)
        self._services = ServicesCheck(config, overheard)
        self._panel = PanelCheck(config, overheard, self._services)
        self._links = LinksCheck(config, overheard, self._services)
        self._sensors = SensorsCheck(config, overheard, self._panel)
        self._tags = TagsCheck(config, overheard, self._services)
        self._failure: WavewardenError | None = None
        self._answered = asyncio.Event()

    async def run(self, seconds: float) -> list[CheckResult]:
        """Listen for this long, or until nothing is left that more time could change."""
        async with asyncio.TaskGroup() as group:
            listening = group.create_task(self._listen())
            await self._answered.wait()
            await asyncio.sleep(0 if self._failure else _RETAINED_SECONDS)
            measuring = group.create_task(self._links.measure())
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while not self._settled():  # noqa: ASYNC110  # it depends on every check, and on time
                        await asyncio.sleep(_LOOK_SECONDS)
            listening.cancel()
            measuring.cancel()
        return list(self._findings())

    async def _listen(self) -> None:
        try:
            async with connect(self._config.mqtt) as caller:
                await self._overheard.subscribe(caller)
                self._answered.set()
                await self._overheard.listen(caller)
        except WavewardenError as error:
            self._failure = error
            self._answered.set()

    def _settled(self) -> bool:
        if self._config.tags and not self._failure:  # nothing says how many receivers there are
            return False
        awaited = chain(self._links.findings(), () if self._failure else self._sensors.findings())
        return all(finding.verdict == "ok" for finding in awaited)

    def _findings(self) -> Iterator[CheckResult]:
        if self._failure:
            yield broker.unreachable(self._failure)
        else:
            yield from broker.reached(self._config.mqtt, self._overheard.refused)
        yield from self._panel.stored_findings()
        yield from self._links.findings()
        if self._failure:
            yield note("the rest", "services, sensors and tags are not checked", "see to the broker first")
        else:
            for check in (self._sensors, self._tags, self._services, self._panel):
                yield from check.findings()
