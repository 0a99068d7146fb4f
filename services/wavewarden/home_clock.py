"""The time zone in which a model's habits by the hour were learnt."""

from contextlib import suppress
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo


def zone_name(tz: tzinfo | None) -> str | None:
    """The name to store in a model. None stands for the system's zone, or is returned if that has no name."""
    if tz is not None:
        return "UTC" if tz is UTC else getattr(tz, "key", None)
    from tzlocal import get_localzone_name

    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(get_localzone_name() or "UTC").key
    return None


def learnt_zone(stored: str | None, otherwise: tzinfo | None) -> tzinfo | None:
    """The zone by which a model tells the hour: its own, since another would shift every habit."""
    return ZoneInfo(stored) if stored else otherwise
