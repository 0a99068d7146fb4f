"""What all calls of the settings page have in common."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from aiohttp import web
from pydantic import Field

from wavewarden.config.document import ConfigDocument, Edit
from wavewarden.console.settings.permission import Permission
from wavewarden.errors import WavewardenError
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.access import Code
from wavewarden_schemas.messages.base import MessagePart

B = TypeVar("B", bound=MessagePart)
Json = dict[str, Any]

MAX_SETTINGS_BYTES = 3_000_000  # room for a configuration of the largest size, as JSON
_DEEPEST_PATH = 12  # keys; twice as deep as any setting lies


class WithCode(MessagePart):
    """A call that needs a code."""

    code: Code = Field(default="", repr=False)


class _Change(MessagePart):
    path: Annotated[
        tuple[Annotated[int, Field(ge=0, strict=True)] | str, ...], Field(max_length=_DEEPEST_PATH)
    ]
    value: Any = None


class Changes(WithCode):
    """The page's changes to the file, as it was at `version`."""

    edits: Annotated[list[_Change], Field(max_length=20_000)]
    version: str = ""

    @property
    def as_edits(self) -> list[Edit]:
        return [Edit(it.path, it.value) for it in self.edits]


class Calls:
    """A group of calls, for one configuration."""

    def __init__(self, actor: Actor, permission: Permission) -> None:
        self.actor, self.config, self.permission = actor, actor.config, permission

    @property
    def file(self) -> Path:
        if not self.config.file:
            raise WavewardenError("this console was started without a file, so it has no settings to change")
        return self.config.file

    def document(self) -> ConfigDocument:
        return ConfigDocument(self.file)


async def body_of(request: web.Request, kind: type[B]) -> B:
    return kind.model_validate_json(await request.clone(client_max_size=MAX_SETTINGS_BYTES).read())


def as_json(edits: list[Edit]) -> list[Json]:
    return [edit._asdict() for edit in edits]
