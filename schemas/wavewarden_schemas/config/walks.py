"""The `walks` section."""

from wavewarden_schemas.config.base import Section


class Walks(Section):
    """Recognising who is walking."""
