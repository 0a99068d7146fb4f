"""The app's one process: it asks Supervisor for what users would have to type, and runs everything."""

import asyncio
import json
import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from wavewarden.app.snapshot import adopt_restored_snapshot
from wavewarden.app.supervisor_api import SupervisorApi
from wavewarden.app.waiting_page import waiting_page
from wavewarden.config.loader import VARIABLE_PREFIX
from wavewarden.console.actor import Console
from wavewarden.errors import WavewardenError
from wavewarden.launch import Launcher
from wavewarden.runtime.watchdog import Watchdog
from wavewarden.timing import until_first
from wavewarden_schemas.config.base import known_time_zone

_RETRY_SECONDS = 2.0
_BROKER_LOOK_SECONDS = 30.0  # a broker app that is installed anew has a new password
_BROKER_KEYS = ("host", "port", "username", "password", "tls")
_FIRST_FILE = "# Wavewarden's settings. Change them from the sidebar, or here: no restart is needed.\n"

_log = logging.getLogger("app")


@dataclass(frozen=True)
class App:
    """Runs the services and the console. It never gives up: what stops it is shown in the sidebar."""

    supervisor: SupervisorApi
    file: Path
    data: Path
    host: str
    port: int
    ingress_peer: str

    async def run(self) -> None:
        adopt_restored_snapshot(self.data)
        if not self.file.exists():
            self.file.write_text(_FIRST_FILE, encoding="utf-8")
        await until_first([self._keep_running(), self._set_options_once()])

    async def _keep_running(self) -> NoReturn:
        told = ""
        while True:
            try:
                broker = await self._broker()
                self._export(broker, await self.supervisor.slug())
                await until_first([Launcher(self.file, console=Console).run(), self._other_broker(broker)])
            except WavewardenError as error:
                if str(error) != told:
                    _log.error("%s", told := str(error))
                async with waiting_page(self.host, self.port, self.ingress_peer, error):
                    # Waiting is healthy: Supervisor would restart the app a few times, and then leave it off.
                    await until_first([asyncio.sleep(_RETRY_SECONDS), Watchdog().report()])

    async def _broker(self) -> dict[str, str]:
        """The broker of the app's options, or else the one that Supervisor knows."""
        file = self.data / "options.json"
        options = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
        given = {key: str(options[f"mqtt_{key}"]) for key in _BROKER_KEYS if options.get(f"mqtt_{key}")}
        return given if "host" in given else await self.supervisor.broker()

    async def _other_broker(self, broker: Mapping[str, str]) -> None:
        """Return once Supervisor names another broker or login. One that is merely stopped will be back."""
        while True:
            await asyncio.sleep(_BROKER_LOOK_SECONDS)
            with suppress(WavewardenError):
                if await self._broker() != broker:
                    _log.info("the broker's address or login has changed, so the services start again")
                    return

    def _export(self, broker: Mapping[str, str], slug: str) -> None:
        """As variables, these settings win over the file, never get into it, and are locked in the page."""
        settings = {
            **{f"mqtt__{key}": broker.get(key, "") for key in _BROKER_KEYS},
            "home_assistant__url": f"{self.supervisor.url}/core",
            "home_assistant__token": self.supervisor.token,
            "home_assistant__console_url": f"/{slug}",
            "console__host": self.host,
            "console__port": str(self.port),
            "console__ingress": self.ingress_peer,
            "data_dir": str(self.data),
        }
        with suppress(ValueError):
            settings["timezone"] = known_time_zone(os.environ.get("TZ", ""))
        os.environ.update({VARIABLE_PREFIX + key.upper(): value for key, value in settings.items()})

    async def _set_options_once(self) -> None:
        """Only at the first start, so that a user may turn either off again."""
        done = self.data / "app-options-set"
        while not done.exists():
            try:
                await self.supervisor.turn_on_watchdog_and_sidebar()
                done.touch()
            except WavewardenError as error:
                _log.warning("could not turn on the watchdog and the sidebar entry: %s", error)
                await asyncio.sleep(_BROKER_LOOK_SECONDS)
        await asyncio.Event().wait()
