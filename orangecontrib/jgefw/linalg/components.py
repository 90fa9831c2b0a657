"""Principal components."""

import numpy as np

from ..progress import SILENT, Reporter
from .centred import Centred

_EXACT_UP_TO = 400


def principal_components(
    X: Centred, count: int, rng: np.random.Generator, report: Reporter = SILENT
) -> tuple[np.ndarray, np.ndarray]:
    """The rows' scores on at most `count` components, and the components' sums of squares."""
    n, d = X.shape
    if d <= min(n, _EXACT_UP_TO):
        values, vectors = np.linalg.eigh(X.cross(X).astype(float))
        return X.dot(vectors[:, ::-1][:, :count]).astype(float), values[::-1][:count].clip(0)
    if n <= _EXACT_UP_TO:
        values, vectors = np.linalg.eigh(X.row_gram().astype(float))
    else:
        basis = rng.standard_normal((n, count + 20))
        for step in range(4):
            report(step / 4)
            basis = _orthonormal(X.dot(X.tdot(basis)))
        loadings = X.tdot(basis).astype(float)
        values, rotation = np.linalg.eigh(loadings.T @ loadings)
        vectors = basis @ rotation
    values = values[::-1][:count].clip(0)
    return vectors[:, ::-1][:, : len(values)] * np.sqrt(values), values


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    return np.linalg.qr(columns.astype(float))[0]
