"""Rows of history in a sixth of the memory that a list of tuples takes."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar, overload

Row = TypeVar("Row", bound=tuple[Any, ...])


class PackedRows(Sequence[Row]):
    """Each row is a time and then a few values that repeat, such as a sensor's name and its state.

    Python never gives back the memory of many small objects, so a row exists only while it is read.
    """

    def __init__(self, rows: Iterable[tuple[Any, ...]], make: Callable[[tuple[Any, ...]], Row]) -> None:
        self._make, self._times, self._kinds = make, array("d"), array("I")
        numbers: dict[tuple[Any, ...], int] = {}
        for row in rows:
            self._times.append(row[0])
            self._kinds.append(numbers.setdefault(row[1:], len(numbers)))
        self._values = list(numbers)

    def __len__(self) -> int:
        return len(self._times)

    def __iter__(self) -> Iterator[Row]:
        make, values = self._make, self._values
        return (make((time, *values[kind])) for time, kind in zip(self._times, self._kinds, strict=True))

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            return [self[it] for it in range(len(self))[index]]
        return self._make((self._times[index], *self._values[self._kinds[index]]))
