"""Names for the kinds of array that modules pass to each other."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ids = NDArray[np.int32]
Longs = NDArray[np.int64]
Counts = Longs
Places = NDArray[np.intp]
Text = NDArray[np.uint8]  # UTF-8
