"""When a user's code works: once, until a date, or in weekly hours."""

import re
from datetime import datetime, time

from wavewarden.errors import UsageError
from wavewarden_schemas.messages.access import WEEKDAYS, Rights, Weekday, WeeklyHours

_DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_GROUPS = {"daily": "mon-sun", "weekdays": "mon-fri", "weekends": "sat-sun", "weekend": "sat-sun"}
_CLOCK = r"(\d{1,2})(?:[:.](\d\d))?"
_HOURS = re.compile(rf"([a-z][a-z,\s-]*?)\s*(?:{_CLOCK}\s*-\s*{_CLOCK})?")


def is_temporary(rights: Rights) -> bool:
    return bool(rights.once or rights.until or rights.schedule)


def why_lapsed(name: str, rights: Rights, local: datetime) -> str:
    """Why the code does not work at a time of the home's own clock, or nothing."""
    if not rights.enabled:
        return f"{name}'s code has been used" if rights.once else f"{name} is disabled"
    if rights.until and local.date() > rights.until:
        return f"{name}'s code has expired"
    if rights.schedule and not any(_covers(hours, local) for hours in rights.schedule):
        return f"{name}'s code does not work at this time"
    return ""


def _covers(hours: WeeklyHours, local: datetime) -> bool:
    today, yesterday = (WEEKDAYS[local.weekday() - back] in hours.days for back in (0, 1))
    if hours.start < hours.end:
        return today and hours.start <= local.time() < hours.end
    return (today and local.time() >= hours.start) or (yesterday and local.time() < hours.end)


def parse_hours(text: str) -> WeeklyHours:
    """Read `mon-fri 8:00-12:30`, `Tue, Thu 9-13` or `saturday`."""
    try:
        if not (found := _HOURS.fullmatch(text.strip().lower().replace("\N{EN DASH}", "-"))):
            raise ValueError
        spans = re.split(r"[,\s]+", re.sub(r"\s*-\s*", "-", found[1]).strip(", "))
        days = {day for span in spans for day in _days(_DAY_GROUPS.get(span, span))}
        start, end = (_time_of_day(found[group], found[group + 1]) for group in (2, 4))
    except ValueError:
        fix = "write days and hours on a 24-hour clock, such as 'mon-fri 8:00-12:30' or 'tue,thu 9-13'"
        raise UsageError(f"cannot read the schedule '{text}'", fix) from None
    return WeeklyHours(days=[day for day in WEEKDAYS if day in days], start=start, end=end)


def _days(span: str) -> list[Weekday]:
    first, _, last = span.partition("-")
    start, end = _day_number(first), _day_number(last or first)
    return [WEEKDAYS[(start + step) % 7] for step in range((end - start) % 7 + 1)]


def _day_number(word: str) -> int:
    (number,) = (number for number, name in enumerate(_DAY_NAMES) if name.startswith(word))
    return number


def _time_of_day(hour: str | None, minute: str | None) -> time:
    clock = int(hour or 0), int(minute or 0)
    return time.min if clock == (24, 0) else time(*clock)


def describe_limits(rights: Rights) -> list[str]:
    words = [f"only in {', '.join(rights.areas)}"] if rights.areas else []
    words += ["once"] if rights.once else []
    words += [f"until {rights.until}"] if rights.until else []
    for hours in rights.schedule:
        clock = "" if hours.start == hours.end == time.min else f" {hours.start:%H:%M}-{hours.end:%H:%M}"
        words.append(",".join(hours.days) + clock)
    return words
