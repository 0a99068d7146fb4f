"""Reading many lists of decimal integers at once, several times faster than `int` or `np.loadtxt`."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

_MAX_DIGITS = 5  # later ESP32 firmware scales its values into 16 bits
_MARGIN = b"," * (_MAX_DIGITS + 1)

_Marks = NDArray[np.bool_]


def read_lists(lists: Sequence[bytes]) -> list[bytes | None]:
    """Each list as uint16 without signs, which amplitudes do not need, or None if it is garbled.

    Values are parted by commas or spaces. Each step works on all characters, as shifted slices.
    It keeps to one byte a character and to few arrays, since fresh memory costs more than the arithmetic.
    """
    text = np.frombuffer(b",".join((_MARGIN, *lists, b"")), np.uint8)
    starts = np.fromiter(map(len, (_MARGIN, *lists)), np.intp)
    starts = (starts + 1).cumsum()
    figures = text - np.uint8(ord("0"))
    digit = figures < 10
    fits = _well_placed(text, digit)
    figures *= digit.view(np.uint8)
    figures[1:] += figures[:-1] * np.uint8(10)  # each digit now holds itself and the one before
    ends = (digit[:-1] > digit[1:]).nonzero()[0]
    values = figures.take(ends).astype(np.uint16)

    reaching = digit  # marks the digits that have as many more before them as the loop has come
    for power in range(1, _MAX_DIGITS + 1):
        reaching = np.concatenate(((False,), reaching[:-1] & digit[1:]))
        if not reaching.any():
            break
        if power == _MAX_DIGITS:
            fits &= ~reaching
        elif power % 2 == 0:
            pairs = figures[:-power] * reaching[power:].view(np.uint8)
            values += pairs.take(ends - power) * np.uint16(10**power)

    packed, bounds = values.tobytes(), (values.itemsize * ends.searchsorted(starts)).tolist()
    read: list[bytes | None] = [packed[start:end] for start, end in pairwise(bounds)]
    for number in () if fits.all() else starts.searchsorted((~fits).nonzero()[0], "right") - 1:
        read[number] = None
    return read


def _well_placed(text: NDArray[np.uint8], digit: _Marks) -> _Marks:
    """Which characters are digits, separators, or a sign between a separator and a digit."""
    fits: _Marks = text == ord(",")
    fits |= text == ord(" ")
    sign = text[1:-1] == ord("-")
    sign &= fits[:-2]
    sign &= digit[2:]
    fits[1:-1] |= sign
    fits |= digit
    return fits
