"""What all messages have in common."""

import secrets
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from wavewarden_schemas.names import Text

Id = Annotated[str, StringConstraints(min_length=1, max_length=128)]


def new_id() -> str:
    return secrets.token_hex(6)


class MessagePart(BaseModel):
    """A piece of a message. Unknown fields are ignored, so that a newer sender may add some."""

    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        ser_json_bytes="base64",
        val_json_bytes="base64",
        hide_input_in_errors=True,  # a rejected command may hold a code
        use_attribute_docstrings=True,
        defer_build=True,  # a process pays only for the messages it uses
    )


class Message(MessagePart):
    """The payload of a topic."""

    version: Literal[1] = 1
    """Raised only for a change that an older reader would misread."""


class Request(Message):
    """A message that is answered."""

    id: Id = Field(default_factory=new_id)
    """Chosen by the caller, and repeated in every response."""


class Response(Message):
    """An answer to a request: any number of `working`, then one `done` or `refused`."""

    id: Id
    """The id of the request."""
    status: Literal["working", "done", "refused"]
    """Only `working` is followed by another answer."""
    detail: Text = ""
    """What is happening, what was done, or why not."""
    progress: Annotated[float, Field(ge=0, le=1)] | None = None
    """How much of the work is done, where that is known."""
