"""Reading the live tags' states for `tag status`."""

import asyncio

from wavewarden.errors import UsageError, WavewardenError
from wavewarden.mqtt.session import connect
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.service import Status
from wavewarden_schemas.messages.tags import TagState
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.service import STATUS
from wavewarden_schemas.topics.tags import TAG_STATE

_STATES_TIMEOUT_SECONDS = 5  # longer than a heartbeat


async def fetch_states(config: Config) -> list[TagState]:
    """Each tag's state. A retained one counts only while the service behind it is running."""
    if not config.tags:
        raise UsageError("the configuration has no tags")
    states: dict[str, TagState] = {}
    served: set[str] = set()
    async with connect(config.mqtt) as session:
        await session.subscribe(STATUS, service=Service.MOLD_DETECTOR)
        await session.subscribe(TAG_STATE)
        try:
            async with asyncio.timeout(_STATES_TIMEOUT_SECONDS):
                while missing := [name for name in config.tags if name not in states or name not in served]:
                    match await session.receive():
                        case TagState() as state:
                            states[state.tag] = state
                        case Status(state="online", claims=claims):
                            served.update(claims)
        except TimeoutError:
            raise WavewardenError(f"mold-detector is not running for {', '.join(missing)}") from None
    return [states[name] for name in config.tags]


def describe(state: TagState) -> str:
    where = {True: f"in {state.room or 'the house'}", False: "away", None: "not located"}[state.present]
    learning = state.learning
    progress = f" ({state.progress:.0%} done)" if learning in ("learning", "paused") else ""
    verdict = f"{'UNUSUAL CARRIER: ' if state.intruder else ''}{state.reason}"
    return f"{state.tag}: {where}; {learning}{progress}; {verdict}"
