"""First run: what is found in the home, its history replayed, and the first save."""

import asyncio
from contextlib import suppress

from aiohttp import web

from wavewarden.console.settings.calls import Calls, Json, WithCode, as_json, body_of
from wavewarden.console.settings.limits import preview_within_limits
from wavewarden.errors import WavewardenError
from wavewarden.home_assistant.websocket import connect_api
from wavewarden.setup.init.alarmo import ask_alarmo, parse_alarmo_file, take_over
from wavewarden.setup.init.history import PastDays, replay_past_days
from wavewarden.setup.init.proposal import Proposal
from wavewarden.setup.init.survey import survey_home
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.commands import ShortText

_LISTEN_SECONDS = 0.7  # by judgement: Zigbee2MQTT's lists are retained, and so come at once
_PICKED_DOMAINS = {
    *("binary_sensor", "input_boolean", "person", "vacuum", "lawn_mower", "alarm_control_panel"),
    *("siren", "switch", "light", "script", "media_player", "event", "button", "input_button"),
}


class _Choices(WithCode):
    proposal: Proposal
    name: ShortText = ""
    file: str | None = None


class FirstRunCalls(Calls):
    """The page holds the user's choices, and this only the latest replay of them."""

    _replay: tuple[Config, Proposal, asyncio.Task[PastDays]] | None = None
    _progress: tuple[str, float] = ("", 0)

    async def proposal(self, _: web.Request) -> Json:
        """Also for the settings, whose fields suggest what is in the home."""
        survey = await survey_home(self.config, _LISTEN_SECONDS)
        return {
            "proposal": survey.proposal.model_dump(),
            "entities": [(it.id, it.name, it.area) for it in survey.entities if it.domain in _PICKED_DOMAINS],
            "presses": survey.presses,
            "devices": survey.devices,
            "ports": survey.ports,
        }

    async def alarmo(self, request: web.Request) -> Json:
        choices = await body_of(request, _Choices)
        if choices.file is None:
            async with connect_api(self.config.home_assistant) as api:
                alarmo = await ask_alarmo(api)
        else:
            alarmo = parse_alarmo_file(choices.file)
        remarks = take_over(alarmo, proposal := choices.proposal)
        return {
            "proposal": proposal.model_dump(),
            "edits": as_json(proposal.imported_edits()),
            "remarks": remarks,
        }

    async def history(self, request: web.Request) -> Json:
        proposal = (await body_of(request, _Choices)).proposal
        config = await asyncio.to_thread(
            preview_within_limits, self.document(), proposal.first_edits(), self.config
        )
        return (await self._past_days(config, proposal)).summary()

    async def history_progress(self, _: web.Request) -> Json:
        return dict(zip(("stage", "share"), self._progress, strict=True))

    async def first_run(self, request: web.Request) -> Json:
        """What is learnt is stored before the file is saved, so that the services start with it."""
        choices, document = await body_of(request, _Choices), self.document()
        if self.config.alarm or (await asyncio.to_thread(document.preview, [])).alarm:
            raise WavewardenError("the alarm has been set up meanwhile", "load the page again")
        edits = choices.proposal.first_edits()
        config = await asyncio.to_thread(preview_within_limits, document, edits, self.config)
        if self.permission.has_users():
            user = await self.permission.user_of(choices.code)
        else:
            await self.permission.add_first_user(user := choices.name, choices.code)
        past = None
        with suppress(WavewardenError):  # the step before has said why there is no history
            past = await self._past_days(config, choices.proposal)
        if past:
            await asyncio.to_thread(past.keep, config)
            self._replay = None
        await asyncio.to_thread(document.save, edits, document.version)
        self.actor.notice("settings_changed", "settings", f"{user} set up the alarm")
        return {}

    async def _past_days(self, config: Config, proposal: Proposal) -> PastDays:
        """One replay runs at a time, and is reused while the choices stay the same."""
        if self._replay:
            *asked, task = self._replay
            if asked == [config, proposal] and not (task.done() and (task.cancelled() or task.exception())):
                return await _outcome(task)
            task.cancel()
        self._progress = ("", 0)
        task = asyncio.create_task(
            replay_past_days(config, proposal, self.actor.clock.wall(), self._note_progress)
        )
        self._replay = config, proposal, task
        return await _outcome(task)

    def _note_progress(self, stage: str, share: float) -> None:
        self._progress = stage, share


async def _outcome(task: asyncio.Task[PastDays]) -> PastDays:
    await asyncio.wait([task])
    if task.cancelled():
        raise WavewardenError("another replay has been started")
    return task.result()
