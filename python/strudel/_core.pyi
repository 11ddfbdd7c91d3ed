from typing import Any

import numpy as np
from numpy.typing import NDArray

__version__: str

_Csr = tuple[NDArray[np.uintp], NDArray[np.uint32], NDArray[Any], int]

def cluster_i2(
    rows: _Csr, clusters: int, trials: int, max_passes: int, seed: int, threads: int
) -> tuple[NDArray[np.uint32], int]: ...
