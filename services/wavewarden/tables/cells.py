"""Numbers and times as people and spreadsheets spell them. What could mean two things is refused."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from wavewarden.errors import UsageError

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 may be a thousand, or little over one
_DECIMAL_COMMA = re.compile(r"[-+\u2212]?\d*,\d+([eE][-+]?\d+)?")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DATE = re.compile(
    r"(?P<first>\d{1,4}|[a-z]{3,9})(?P<mark>[-/. ]) ?(?P<second>\d\d?|[a-z]{3,9})[-/., ]+(?P<third>\d{1,4})"
    r"(?:[t, ]+(?P<hour>\d\d?):(?P<rest>\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]m)?"
    r" ?(?P<offset>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?"
)
_NOT_A_TIME = "is not a time; write seconds, or a date like 2027-01-31 18:30:00"


def time_zone(name: str | None) -> tzinfo | None:
    """The zone that `--timezone` names. None stands for the system's."""
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):
        raise UsageError(f"--timezone: no zone is named {name!r}; give one like Europe/Paris") from None


class CellParser:
    """Reads the numbers and times of one file, whose plain cells settle how its doubtful ones are read.

    The readers raise ValueError with the rest of a sentence that starts with the cell.
    """

    def __init__(self, tz: tzinfo | None) -> None:
        self._tz = tz
        self._decimal_comma = False
        self._day_first: set[bool] = set()
        self._previous = -math.inf

    def infer_decimal_mark(self, cells: Iterable[str]) -> None:
        commas = (cell.strip().replace("\u2212", "-") for cell in cells if "," in cell)
        self._decimal_comma = self._decimal_comma or any(
            _DECIMAL_COMMA.fullmatch(cell) and not _GROUPED.fullmatch(cell) for cell in commas
        )

    def infer_date_order(self, cells: Iterable[str]) -> None:
        for day in {cell.strip()[:6] for cell in cells}:
            if found := re.match(r"(\d\d?)[-/ ](\d\d?)[-/ ]", day):
                first, second = int(found[1]), int(found[2])
                if (first > 12) != (second > 12):
                    self._day_first.add(first > 12)

    def number(self, cell: str) -> float:
        text = unicodedata.normalize("NFKC", cell).strip().replace("\u2212", "-")
        if _GROUPED.fullmatch(text) and ("," in text) != self._decimal_comma:
            raise ValueError("may be a decimal or thousands; use one decimal mark and no thousands mark")
        with suppress(ValueError):
            if math.isfinite(value := float(text.replace(",", "."))):
                return value
        raise ValueError("is not a number; write one like -12.5, without units or thousands marks")

    def time(self, cell: str) -> float:
        """Unix seconds for a date; a number is taken as it is."""
        text = cell.strip()
        if ":" not in text and not _DATE.fullmatch(text.lower()):
            try:
                return self.number(text)
            except ValueError:
                if _GROUPED.fullmatch(text):
                    raise
                raise ValueError(_NOT_A_TIME) from None
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = self._date(unicodedata.normalize("NFKC", text).lower())
        if not 1970 <= moment.year < 3000:
            raise ValueError("is not between the years 1970 and 2999")
        if moment.tzinfo:
            return moment.timestamp()
        seconds = moment.replace(tzinfo=self._tz).timestamp()
        if seconds < self._previous - 60:  # when the clocks go back, an hour comes twice
            seconds = max(seconds, moment.replace(tzinfo=self._tz, fold=1).timestamp())
        self._previous = seconds
        return seconds

    def _date(self, text: str) -> datetime:
        if not (found := _DATE.fullmatch(text)):
            raise ValueError(_NOT_A_TIME)
        year, month, day = self._in_order(found["first"], found["second"], found["third"], found["mark"])
        hour = int(found["hour"] or 0)
        if found["half"] and hour <= 12:
            hour = hour % 12 + 12 * (found["half"] == "pm")
        offset = "Z" if found["offset"] in ("z", "utc", "gmt") else found["offset"] or ""
        try:
            number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
            return datetime.fromisoformat(
                f"{year}-{number:02}-{day:0>2}T{hour:02}:{found['rest'] or '00'}{offset}"
            )
        except ValueError:
            raise ValueError(_NOT_A_TIME) from None

    def _in_order(self, first: str, second: str, third: str, mark: str) -> tuple[str, str, str]:
        if first.isdigit() and len(first) == 4:
            return first, second, third
        if len(third) != 4:
            raise ValueError("has a short year; write the date like 2027-01-31")
        if first.isalpha():
            return third, first, second
        if second.isalpha() or mark == "." or int(first) == int(second) or self._day_first == {True}:
            return third, second, first
        if self._day_first == {False}:
            return third, first, second
        raise ValueError("may have the day or the month first; write the date like 2027-01-31")
