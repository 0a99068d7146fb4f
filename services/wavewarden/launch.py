"""Running the services that a configuration needs, and following changes to its file."""

import asyncio
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from wavewarden.backup.placing import finish_restore, is_offered, take_offer
from wavewarden.config.loader import FileWatcher
from wavewarden.config.settings_file import SettingsFile
from wavewarden.errors import UsageError, WavewardenError
from wavewarden.home_assistant.publisher import remove_stale_devices
from wavewarden.mqtt.client import BrokerError
from wavewarden.mqtt.session import BrokerSession, connect
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.registry import SERVICES, needed_services
from wavewarden.runtime.supervisor import Supervisor
from wavewarden.runtime.watchdog import Watchdog
from wavewarden.timing import SYSTEM_CLOCK, Clock, until_first
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import AlarmState, ExternalClient, Participant, Service
from wavewarden_schemas.topics.service import ALARM_STATE

_LOOK_SECONDS = 0.25  # between two looks at the file; a change must stand for one, so that a save is whole
_ANSWER_SECONDS = 1.0  # for the broker to show the panel's retained state
_GONE_SECONDS = 0.5  # with no retained state for this long there is none; a broker answers in milliseconds
_DISARMED = AlarmState.DISARMED.encode()
_FIXED_AT_START = ("mqtt", "data_dir")

_log = logging.getLogger("settings")

ActorFactory = Callable[[Config], Actor]


class Launcher:
    """Runs the named services, or with None all that the configuration needs, and the console if given.

    A changed file is applied to just the services that read the changed sections. While the panel is
    armed it waits, because nothing may weaken an armed system. A broken file changes nothing.
    Both hold across a restart too.
    """

    def __init__(
        self,
        file: Path,
        named: Sequence[str] | None = None,
        only: frozenset[str] = frozenset(),
        *,
        console: ActorFactory | None = None,
        clock: Clock = SYSTEM_CLOCK,
        environment: Mapping[str, str] = os.environ,
    ) -> None:
        self._file, self._settings = FileWatcher(file), SettingsFile(file, environment)
        self.config, self._is_from_copy = self._first_config()
        self._finish_restore = partial(finish_restore, file, self.config.data_dir)
        if named is None:  # a power cut may have interrupted one
            self._finish_restore()
            self.config, self._is_from_copy = self._first_config()
        self._named = None if named is None else list(dict.fromkeys(map(_service, named)))
        self._only, self._console, self._clock = only, console, clock
        self._running: dict[Participant, tuple[Supervisor, asyncio.Task[Any]]] = {}
        self._watchdog, self._applying = Watchdog(), asyncio.Lock()
        self._check_usage()

    async def run(self) -> NoReturn:
        """Run until cancelled, or until a service refuses its very first start."""
        self._refused: asyncio.Future[NoReturn] = asyncio.get_running_loop().create_future()
        try:
            await self._apply(self.config)
            await until_first(
                [
                    self._follow_file(),
                    self._follow_restores(),
                    self._watchdog.report(),
                    _result(self._refused),
                ]
            )
        finally:
            await self._stop(list(self._running))
        raise AssertionError("none of these ends without an error")

    def _first_config(self) -> tuple[Config, bool]:
        """The settings to start on, and whether they are the last good ones in place of the file's.

        A restart must not do what an edit may not: end the guarding, or weaken an armed system.
        """
        if not (last_good := self._settings.load_last_good()) or not needed_services(last_good):
            return self._settings.load(), False
        try:
            config = self._load_in_place_of(last_good)
        except WavewardenError:
            return last_good, True
        last_good = last_good.model_copy(update={key: getattr(config, key) for key in _FIXED_AT_START})
        if last_good.alarm and last_good != config and _was_left_armed(config.data_dir):
            return last_good, True
        return config, False

    def _check_usage(self) -> None:
        config, needed = self.config, needed_services(self.config)
        if unknown := sorted(self._only - config.links.keys() - config.tags.keys()):
            known = ", ".join([*config.links, *config.tags]) or "none"
            raise UsageError(f"--only: no link or tag is named {', '.join(unknown)}", f"the file has {known}")
        if self._named is None and not (needed or self._console):
            raise UsageError("the configuration needs no service", "add links, tags, walks or alarm")
        if self._named and all(self._is_left_out(needed.get(it, [])) for it in self._named):
            names = ", ".join(needed[self._named[0]])
            raise UsageError(f"--only leaves {self._named[0]} nothing to do", f"add one of {names}")

    def _is_left_out(self, split_names: list[str]) -> bool:
        return bool(self._only and split_names) and self._only.isdisjoint(split_names)

    def _wanted(self, config: Config) -> dict[Participant, Callable[[], Actor]]:
        """A named service with nothing to do idles, so that one compose file suits every house."""
        wanted: dict[Participant, Callable[[], Actor]] = {
            service: partial(SERVICES[service].actor_class(), config, self._only, self._clock)
            for service, split_names in needed_services(config).items()
            if (self._named is None or service in self._named) and not self._is_left_out(split_names)
        }
        if self._console:
            wanted[ExternalClient.CONSOLE] = partial(self._console, config)
        return wanted

    async def _apply(self, config: Config) -> None:
        async with self._applying:
            await self._change_services(config)

    async def _change_services(self, config: Config) -> None:
        old, self.config, wanted = self.config, config, self._wanted(config)
        await self._stop([service for service in self._running if service not in wanted])
        for service, new_actor in wanted.items():
            if service not in self._running:
                supervisor = Supervisor(new_actor, self._watchdog, may_refuse=config is old)
                task = asyncio.create_task(supervisor.run())
                task.add_done_callback(self._on_end)
                self._running[service] = supervisor, task
            elif service not in SERVICES or SERVICES[service].reads(old) != SERVICES[service].reads(config):
                self._running[service][0].reload(new_actor)

    async def _stop(self, services: list[Participant]) -> None:
        tasks = [self._running.pop(service)[1] for service in services]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _on_end(self, task: asyncio.Task[Any]) -> None:
        if not task.cancelled() and (error := task.exception()) and not self._refused.done():
            self._refused.set_exception(error)

    async def _follow_file(self) -> NoReturn:
        if not self._is_from_copy:
            await asyncio.to_thread(self._settings.keep_as_last_good)
        while self._is_from_copy and await self._reload():
            pass
        while True:
            await until_first([self._next_change(), self._remove_stale_devices()])
            while await self._reload():
                pass

    async def _follow_restores(self) -> None:
        """Only a process that runs every service can stop them all for a restore."""
        data_dir = self.config.data_dir
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            if self._named is None and not self._only and is_offered(data_dir):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._until_disarmed(), _ANSWER_SECONDS)
                    if take_offer(data_dir):
                        await self._restore()

    async def _restore(self) -> None:
        async with self._applying:
            await self._stop([service for service in self._running if service in SERVICES])
            try:
                await asyncio.to_thread(self._finish_restore)
                config = self._settings.load()
            except (OSError, WavewardenError):
                _log.exception("the backup could not be restored")
                config = self.config.model_copy()
        await self._apply(config)

    async def _next_change(self) -> None:
        while not self._file.has_settled_change():  # noqa: ASYNC110  # a bind mount sends no file events
            await asyncio.sleep(_LOOK_SECONDS)

    async def _remove_stale_devices(self) -> None:
        needed = needed_services(self.config)
        if idle := [it for it in (SERVICES if self._named is None else self._named) if it not in needed]:
            await remove_stale_devices(self.config, idle)
        await asyncio.Event().wait()

    async def _reload(self) -> bool:
        """Apply the file as it is now. True if it changed again while the panel was armed."""
        try:
            config = self._load_in_place_of(self.config)
        except WavewardenError as error:
            cause = f"the settings cannot be used, so the last good ones stay: {str(error).splitlines()[0]}"
            self._report("invalid", cause)
            return False
        fixed = {key: getattr(self.config, key) for key in _FIXED_AT_START}
        unapplied = [key for key, value in fixed.items() if getattr(config, key) != value]
        config = config.model_copy(update=fixed)
        if config != self.config:
            if not await self._may_apply(config):
                return True
            await self._apply(config)
            _log.info("applied the changed settings")
        await asyncio.to_thread(self._settings.keep_as_last_good)
        cause = f"{' and '.join(unapplied)} changed, which is read only at the start"
        self._report("restart_required", cause if unapplied else None, "restart Wavewarden")
        return False

    def _load_in_place_of(self, old: Config) -> Config:
        config = self._settings.load()
        if needed_services(old) and (self._settings.is_blank or not needed_services(config)):
            raise UsageError("the file is empty, or needs no service", "add links, tags, walks or alarm")
        return config

    async def _may_apply(self, config: Config) -> bool:
        """Wait for the panel to be disarmed, and tell why. False if the file changes again meanwhile."""
        cause = "the settings were changed, but the panel is not known to be disarmed"
        waiting = partial(self._report, "waiting", cause, "they apply once it is")
        telling = asyncio.get_running_loop().call_later(_ANSWER_SECONDS, waiting)
        changed = asyncio.Event()

        async def change() -> None:
            await self._next_change()
            changed.set()

        # The router's own process may be first to remove the alarm, and takes the panel's state with it.
        is_removed_elsewhere = not config.alarm and Service.ALARM_ROUTER not in self._running
        try:
            await until_first([self._until_disarmed(or_gone=is_removed_elsewhere), change()])
        finally:
            telling.cancel()
        return not changed.is_set()

    async def _until_disarmed(self, *, or_gone: bool = False) -> None:
        """A panel whose state is unknown counts as armed. Ours is gone if the broker holds no state of it."""
        config = self.config
        while config.alarm or config.armed_topic:
            with suppress(BrokerError):
                async with connect(config.mqtt) as session:
                    await session.subscribe_raw(config.armed_topic or ALARM_STATE.path(config.mqtt.prefix))
                    await _receive_disarmed(session, or_nothing=or_gone and not config.armed_topic)
                    return
            await asyncio.sleep(_ANSWER_SECONDS)

    def _report(self, code: str, cause: str | None, fix: str = "") -> None:
        problem = Problem(subject="settings", code=code, cause=cause[:1000], fix=fix) if cause else None
        for supervisor, _ in self._running.values():
            supervisor.set_settings_problem(problem)


def _was_left_armed(data_dir: Path) -> bool:
    from wavewarden.alarm_router.storage.modes import read_modes  # which other services need not hold
    from wavewarden.alarm_router.storage.paths import mode_file

    return any((read_modes(mode_file(data_dir)) or {}).values())


async def _receive_disarmed(session: BrokerSession, *, or_nothing: bool) -> None:
    state = b""
    while state != _DISARMED:
        try:
            async with asyncio.timeout(_GONE_SECONDS if or_nothing and not state else None):
                state = (await session.receive_raw()).payload.strip().lower()
        except TimeoutError:
            return


async def _result(future: asyncio.Future[NoReturn]) -> None:
    await future


def _service(name: str) -> Participant:
    spelt = name.lower().replace("_", "-")
    if service := next((service for service in SERVICES if service == spelt), None):
        return service
    raise UsageError(f"no service is named {name}", f"choose from {', '.join(SERVICES)}")


def start_logging() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
