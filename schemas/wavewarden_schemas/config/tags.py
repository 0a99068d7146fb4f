"""The `tags` section."""

from wavewarden_schemas.config.base import Section


class Tag(Section):
    """A BLE tag that a resident carries."""

    id: str
    owner: str | None = None
