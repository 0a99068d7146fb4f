"""Users' CSV tables, as they really save them, read in blocks so that memory stays flat."""

import csv
import io
import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from wavewarden.errors import WavewardenError
from wavewarden.tables.cells import CellParser

MAX_LINE_CHARACTERS = 1_000_000
MAX_COLUMNS = 10_000
MAX_TITLE_LINES = 100

TIME_ALIASES = ("timestamp", "datetime", "date_time", "time_stamp", "last_changed", "ts", "date")

_BLOCK_CHARACTERS = 256_000  # enough for numpy to pay off, and small beside a service's memory
_SEPARATORS = ",;\t|"
_SERIAL_DATES = (36_526, 73_051)  # a spreadsheet's day numbers for the years 2000 to 2099

Columns = Mapping[str, Sequence[str]]
"""Each wanted column with its aliases, best first. All in lower case, with `_` between words."""


class TableError(WavewardenError):
    """The file is not the table that was asked for, or one of its cells makes no sense."""


@dataclass(frozen=True)
class Header:
    """The line of a file that names its columns."""

    path: Path
    names: list[str]
    """Every column's name, in lower case with `_` between words. Empty if it has none."""
    places: dict[str, int]
    """Where each wanted column was found."""
    separator: str
    line: int


@dataclass(frozen=True)
class Block:
    """Some consecutive rows, at least one, by column."""

    header: Header
    lines: Sequence[int]
    """The line of the file that each row ends on."""
    cells: Sequence[Sequence[str]]
    parser: CellParser

    def __len__(self) -> int:
        return len(self.lines)

    def has(self, column: str) -> bool:
        return column in self.header.places

    def labels(self, column: str) -> tuple[list[str], NDArray[np.intp]]:
        """The different texts of a column, trimmed, and which of them each row holds."""
        cells = self._column(column)
        labels: dict[str, int] = {}
        codes = {
            cell: labels.setdefault(" ".join(unicodedata.normalize("NFC", cell).split()), len(labels))
            for cell in dict.fromkeys(cells)
        }
        return list(labels), np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))

    def text(self, column: str) -> list[str]:
        """Trimmed texts. An optional column that the file lacks is all empty."""
        labels, codes = self.labels(column)
        return [labels[code] for code in codes.tolist()]

    def numbers(
        self, column: str | int, *, blank: bool = False, lenient: bool = False
    ) -> NDArray[np.float64]:
        """Finite numbers, by name or place. NaN marks empty cells if `blank`, and bad ones if `lenient`."""
        if (plain := self._plain_numbers(column)) is not None:
            return plain
        return self._each(column, self.parser.number, blank=blank, lenient=lenient)

    def times(self, column: str) -> NDArray[np.float64]:
        """Seconds, from numbers or dates. Unix times in milli-, micro- or nanoseconds are scaled."""
        values = self._plain_numbers(column)
        if values is None:
            self.parser.infer_date_order(self._column(column))
            values = self._each(column, self.parser.time)
        if _SERIAL_DATES[0] < values.min() and values.max() < _SERIAL_DATES[1] and self._serial(column):
            raise self.error(0, column, "looks like a spreadsheet's day number; format the column as a date")
        for _ in range(3):
            values = np.where(values > 1e11, values / 1000, values)
        if (wild := np.abs(values) > 1e11).any():
            raise self.error(int(wild.argmax()), column, "is too large to be a time")
        return values

    def error(self, row: int, column: str | int, problem: str) -> TableError:
        """An error to raise, which names the file, the line and the cell before `problem`."""
        cell = self._column(column)[row].strip()
        name = column if isinstance(column, str) else self.header.names[column]
        return TableError(f"{self.header.path}, line {self.lines[row]}: {name} {cell[:60]!r} {problem}")

    def _column(self, column: str | int) -> Sequence[str]:
        place = column if isinstance(column, int) else self.header.places.get(column)
        return [""] * len(self) if place is None else self.cells[place]

    def _serial(self, column: str) -> bool:
        """Seconds pass through that range too, but they do not start there with so many decimals."""
        at_top = self.lines[0] <= self.header.line + 3
        return at_top and any(re.search(r"[.,]\d{7,10}$", cell) for cell in self._column(column)[:20])

    def _plain_numbers(self, column: str | int) -> NDArray[np.float64] | None:
        with suppress(ValueError):
            values = np.fromiter(map(float, self._column(column)), np.float64, len(self))
            if np.isfinite(values).all():
                return values
        return None

    def _each(
        self, column: str | int, read: Callable[[str], float], *, blank: bool = False, lenient: bool = False
    ) -> NDArray[np.float64]:
        cells = self._column(column)
        self.parser.infer_decimal_mark(itertools.chain(cells, *(other[:20] for other in self.cells[:20])))
        values = np.full(len(cells), math.nan)
        for row, cell in enumerate(cells):
            try:
                values[row] = read(cell)
            except ValueError as error:
                if not lenient and (cell.strip() or not blank):
                    problem = str(error) if cell.strip() else "is empty; fill it in or delete the row"
                    raise self.error(row, column, problem) from None
        return values


def read_table(
    path: Path, required: Columns, optional: Columns | None = None, *, zone: tzinfo | None = None
) -> Iterator[Block]:
    """The rows under the first line that names the required columns. Dates without a zone are in `zone`."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            header = _find_header(path, file, required, optional or {})
            yield from _blocks(header, file, header.places[next(iter(required))], CellParser(zone))
    except OSError as error:
        raise TableError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise TableError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from None


def _read_line(path: Path, file: TextIO) -> str:
    line = file.readline(MAX_LINE_CHARACTERS + 1)
    if len(line) > MAX_LINE_CHARACTERS:
        raise TableError(f"{path} has a line of over {MAX_LINE_CHARACTERS:,} characters; is it a CSV file?")
    return line


def _name(cell: str) -> str:
    """`Last Changed` is `last_changed`, and `RSSI (dBm)` is `rssi`."""
    bare = re.sub(
        r"(?<=[^\s(\[]) ?[(\[][^\d()\[\]]{0,20}[)\]]$", "", unicodedata.normalize("NFKC", cell).strip()
    )
    return re.sub(r"[\W_]+", "_", bare).strip("_").casefold()


def _find_header(path: Path, file: TextIO, required: Columns, optional: Columns) -> Header:
    nearest: Header | None = None
    for number in range(1, MAX_TITLE_LINES + 2):
        line = _read_line(path, file)
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                if len(cells) > MAX_COLUMNS:
                    raise TableError(f"{path}, line {number}: over {MAX_COLUMNS:,} columns")
                names = [_name(cell) for cell in cells]
                header = Header(path, names, _places(names, {**required, **optional}), separator, number)
                # A title such as "Time" must not pass for the header of a table that needs only a time.
                if required.keys() <= header.places.keys() and sum(map(bool, names)) > 1:
                    return _unambiguous(header)
                if len(header.places) > (len(nearest.places) if nearest else 0):
                    nearest = header
    wanted = f"the header must name {', '.join(required)}"
    if nearest and (missing := [name for name in required if name not in nearest.places]):
        raise TableError(f"{path}, line {nearest.line}: no column is named {' or '.join(missing)}; {wanted}")
    raise TableError(f"{path} has no header in its first {MAX_TITLE_LINES} lines; {wanted}")


def _places(names: list[str], wanted: Columns) -> dict[str, int]:
    places: dict[str, int] = {}
    for column, aliases in wanted.items():
        free = (names.index(alias) for alias in (column, *aliases) if alias in names)
        if (place := next((at for at in free if at not in places.values()), None)) is not None:
            places[column] = place
    return places


def _unambiguous(header: Header) -> Header:
    for place in header.places.values():
        if header.names.count(name := header.names[place]) > 1:
            raise TableError(f"{header.path}, line {header.line}: two columns are named {name}; rename one")
    return header


def _blocks(header: Header, file: TextIO, key: int, parser: CellParser) -> Iterator[Block]:
    line = header.line
    while text := file.read(_BLOCK_CHARACTERS):
        text = (text + _read_line(header.path, file)).removesuffix("\n") + "\n"
        lines: Sequence[int]
        cells: Sequence[Sequence[str]] | None
        if cells := _split_plainly(header, text, key):
            lines = range(line + 1, line + 1 + len(cells[0]))
            line = lines[-1]
        else:
            rows, line = _split_carefully(header, text, file, key, line)
            lines, cells = list(rows), list(zip(*rows.values(), strict=True))
        if lines:
            yield Block(header, lines, cells, parser)


def _split_plainly(header: Header, text: str, key: int) -> list[list[str]] | None:
    """The columns, if the text is nothing but full, unquoted rows. Several times faster than `csv`."""
    if '"' in text or "#" in text:
        return None
    separator, width, rows = header.separator, len(header.names), text.count("\n")
    cells = text.replace("\n", f"{separator}\n{separator}").split(separator)[:-1]
    if len(cells) != rows * (width + 1) or cells[width :: width + 1].count("\n") != rows:
        return None
    columns = [cells[place :: width + 1] for place in range(width)]
    # In sorted order blanks come before numbers and dates, and a repeated header after them.
    ends = (min(columns[key]), max(columns[key]))
    return columns if all(cell[:1].isdigit() for cell in ends) else None


def _split_carefully(
    header: Header, text: str, file: TextIO, key: int, line: int
) -> tuple[dict[int, list[str]], int]:
    """The rows by line, and the last line read. A quoted cell may run on past the text."""
    width, count = len(header.names), text.count("\n")
    source = itertools.chain(io.StringIO(text), iter(lambda: _read_line(header.path, file), ""))
    reader = csv.reader(source, delimiter=header.separator, skipinitialspace=True, strict=True)
    rows: dict[int, list[str]] = {}
    while (done := reader.line_num) < count:
        try:
            row = next(reader)
        except csv.Error as error:
            raise TableError(f"{header.path}, line {line + done + 1}: {error}; check its quotes") from None
        if not "".join(row).strip() or (row[0].startswith("#") and len(row) != width):
            continue
        if "".join(row[width:]).strip():
            raise TableError(
                f"{header.path}, line {line + reader.line_num}: {len(row)} cells under {width} column names; "
                f"put quotes round any cell that holds {header.separator!r}"
            )
        row = row[:width] + [""] * (width - len(row))
        if row[key][:1].isdigit() or _name(row[key]) != header.names[key]:
            rows[line + reader.line_num] = row
    return rows, line + reader.line_num
