"""The `alarm` section."""

from wavewarden_schemas.config.base import Section


class Alarm(Section):
    """The alarm panel."""
