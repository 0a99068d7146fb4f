"""Reading many lists of decimal integers at once, several times faster than `int` or `np.loadtxt`."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

_MAX_DIGITS = 5  # later ESP32 firmware scales its values into 16 bits
_MARGIN = b"," * (_MAX_DIGITS + 1)


def read_lists(lists: Sequence[bytes]) -> list[bytes | None]:
    """Each list as uint16 without signs, which amplitudes do not need, or None if it is garbled.

    Values are parted by commas or spaces. Each step works on all characters, as shifted slices.
    """
    text = np.frombuffer(b",".join((_MARGIN, *lists, b"")), np.uint8)
    starts = np.fromiter(map(len, (_MARGIN, *lists)), np.intp)
    starts = (starts + 1).cumsum()
    figures = text - np.uint8(ord("0"))
    digit, gap = figures < 10, (text == ord(",")) | (text == ord(" "))
    fits = digit | gap
    fits[1:-1] |= (text[1:-1] == ord("-")) & gap[:-2] & digit[2:]

    # At a number's last digit, `values` comes to hold the whole number.
    values, reaching = figures.astype(np.uint16), digit.copy()
    for power in range(1, _MAX_DIGITS + 1):
        reaching[power:] &= digit[:-power]
        if not reaching.any():
            break
        if power == _MAX_DIGITS:
            fits &= ~reaching
        else:
            values[power:] += (figures[:-power] * reaching[power:].view(np.uint8)) * np.uint16(10**power)

    ends = (digit[:-1] & gap[1:]).nonzero()[0]
    packed, bounds = values.take(ends).tobytes(), (values.itemsize * ends.searchsorted(starts)).tolist()
    read: list[bytes | None] = [packed[start:end] for start, end in pairwise(bounds)]
    for number in () if fits.all() else starts.searchsorted((~fits).nonzero()[0], "right") - 1:
        read[number] = None
    return read
