"""A window of CSI as one thin strip of a waterfall."""

import base64

import numpy as np

from wavewarden.csi_collector.window_shape import HOP_SECONDS
from wavewarden_schemas.messages.csi import Window

STRIP_COLUMNS = 4  # pixels for each window, as page/house/waterfall.js draws them
STRIP_ROWS = 56  # tones shown: as many as a 20 MHz channel has
FULL_SCALE = 0.5  # the change that takes the strongest colour, as a share of the mean amplitude; for display
_INSTANTS = np.arange(1 - STRIP_COLUMNS, 1) * HOP_SECONDS / STRIP_COLUMNS


def strip(window: Window) -> str:
    """Base64 of a signed byte for each pixel: how far each tone is from its mean over the window."""
    offsets = np.frombuffer(window.offsets, "<f4")
    packets = np.frombuffer(window.amplitudes, "<f4").reshape(len(offsets), window.antennas, window.tones)
    tones = packets[:, 0, np.linspace(0, window.tones - 1, STRIP_ROWS).round().astype(np.intp)]
    with np.errstate(all="ignore"):  # an all-zero packet has no shape
        shapes = tones / tones.mean(axis=1, keepdims=True)  # without the receiver's jumps in gain
        newest = shapes[offsets.searchsorted(_INSTANTS).clip(max=len(offsets) - 1)]
        change = np.nan_to_num((newest - shapes.mean(axis=0)) / FULL_SCALE).clip(-1, 1)
    return base64.b64encode((change * 127).round().astype(np.int8).tobytes()).decode()
