"""Small things that are done to dense and sparse matrices alike."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.linalg import norm

# A NumPy array or a SciPy sparse array, which has no type information.
Matrix: TypeAlias = Any

# Work that passes over the same cells many times is done in blocks of this size.
CELLS_IN_CACHE = 200_000


def dense(X: Matrix) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


def even_sample(n: int, limit: int) -> np.ndarray:
    """At most `limit` of n indices, evenly spaced."""
    return np.linspace(0, n - 1, min(n, limit)).astype(int)


def rms(values: np.ndarray) -> float:
    """The root of the mean square, also of numbers whose squares would overflow."""
    return float(norm(values.ravel(), check_finite=False) / np.sqrt(max(values.size, 1)))
