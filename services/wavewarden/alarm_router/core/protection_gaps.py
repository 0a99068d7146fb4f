"""Words for the ways in which an armed house was less protected than its owner thought."""

import zlib
from collections.abc import Iterable, Mapping

from pydantic import BaseModel

from wavewarden.alarm_router.core.event_queue import join_limited
from wavewarden.alarm_router.core.wording import spoken
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.service import Problem

INTERRUPTED, PROTECTION_CHANGED = "interrupted", "protection_changed"  # the reasons of the trouble events


def fingerprints(config: Config) -> dict[str, int]:
    """A checksum of each part of the settings that protects, by its name in a sentence.

    Defaults are left out, so that a release which adds a setting changes none.
    """
    parts: dict[str, BaseModel] = {}
    for word, section in (("sensor", config.sensors), ("link", config.links), ("tag", config.tags)):
        parts |= {f"{word} '{spoken(name)}'": it for name, it in section.items()}
    if alarm := config.alarm:
        parts |= {f"siren '{it.name}'": it for it in alarm.sirens}
        parts |= {f"recipient '{spoken(name)}'": it for name, it in alarm.notify.items()}
        parts["the alarm's own settings"] = alarm.model_copy(
            update={"sirens": [], "notify": {}, "chimes": []}
        )
    return {
        name: zlib.crc32(it.model_dump_json(exclude_defaults=True).encode()) for name, it in parts.items()
    }


def describe_changes(before: Mapping[str, int], now: Mapping[str, int]) -> str | None:
    """None if nothing has changed, or if there is no record of before."""
    changes = {
        "removed": [name for name in before if name not in now],
        "changed": [name for name in before if now.get(name, before[name]) != before[name]],
        "added": [name for name in now if name not in before],
    }
    told = "; ".join(f"{verb} {join_limited(names)}" for verb, names in changes.items() if names)
    return f"the settings were changed while the alarm was armed: {told}" if told and before else None


def access_list_problem(problems: Iterable[Problem]) -> Problem | None:
    """The broker's refusals as one trouble, since a siren whose orders it refuses looks healthy."""
    if not (refusals := [it for it in problems if it.code in ("publish_refused", "subscribe_refused")]):
        return None
    cause = join_limited((it.cause for it in refusals), "; ")[:1000]
    fix = "run `wavewarden accounts` again, then restart the broker and Wavewarden"
    return Problem(subject="access_list", code="access_refused", cause=cause, fix=fix)


def describe_restart(seconds: float | None, *, planned: bool) -> str:
    """`seconds` is None, or negative, if the clock cannot tell, as on a machine that boots without one."""
    why = "was restarted" if planned else "stopped without warning, as in a power cut or a crash,"
    return f"the alarm {why} and did not guard {_for(seconds)}. {_MISSED}"


def describe_outage(seconds: float) -> str:
    return f"the alarm was cut off from its sensors {_for(seconds)}. {_MISSED}"


_MISSED = "It guards again, but may have missed what happened meanwhile"


def _for(seconds: float | None) -> str:
    if seconds is None or seconds < 0:
        return "for an unknown time"
    if seconds < 120:
        return f"for up to {max(round(seconds), 1)} s"
    return (
        f"for about {seconds / 60:.0f} minutes" if seconds < 7200 else f"for about {seconds / 3600:.0f} hours"
    )
