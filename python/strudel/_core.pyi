from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

__version__: str

_Csr = tuple[NDArray[np.uintp], NDArray[np.uint32], NDArray[Any], int]

def cluster_i2(
    rows: _Csr, clusters: int, trials: int, max_passes: int, seed: int, threads: int
) -> tuple[NDArray[np.uint32], int]: ...
def sample_topics(
    counts: _Csr, chains: Sequence[dict[str, Any]], threads: int, progress: Callable[[int], object] | None
) -> list[tuple[tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.uintp]], float]]: ...
def nearest_rows(
    rows: _Csr, points: NDArray[np.float64], least: float, threads: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.float64]]: ...
