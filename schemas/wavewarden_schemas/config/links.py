"""The `links` section."""

from wavewarden_schemas.config.base import Section
from wavewarden_schemas.names import Name


class Link(Section):
    """One radio path that reports CSI."""

    source: str
    zone: Name | None = None
