"""The array type that the detectors share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
