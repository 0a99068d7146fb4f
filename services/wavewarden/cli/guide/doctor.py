"""Examining a whole installation, running or not."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from wavewarden.cli.guide.checks import broker
from wavewarden.cli.guide.checks.links import Links
from wavewarden.cli.guide.checks.panel import Panel
from wavewarden.cli.guide.checks.sensors import Sensors
from wavewarden.cli.guide.checks.services import Services
from wavewarden.cli.guide.checks.tags import Tags
from wavewarden.cli.guide.finding import Finding, note
from wavewarden.cli.guide.overheard import Overheard
from wavewarden.runtime.caller import call
from wavewarden.runtime.errors import WavewardenError
from wavewarden_schemas.config.root import Config

_RETAINED_SECONDS = 1.0  # what is retained comes at once, if at all
_LOOK_SECONDS = 0.25


class Examination:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._overheard = overheard = Overheard(config.mqtt.prefix)
        self._services = Services(config, overheard)
        self._panel = Panel(config, overheard, self._services)
        self._links = Links(config, overheard, self._services)
        self._sensors = Sensors(config, overheard, self._panel)
        self._tags = Tags(config, overheard, self._services)
        self._failure: WavewardenError | None = None
        self._answered = asyncio.Event()

    async def run(self, seconds: float) -> list[Finding]:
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
            async with call(self._config.mqtt) as caller:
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

    def _findings(self) -> Iterator[Finding]:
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
