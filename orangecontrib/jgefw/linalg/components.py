"""Principal components."""

from dataclasses import dataclass

import numpy as np

from ..progress import SILENT, Reporter
from .centred import Centred

_EXACT_UP_TO = 250
_SPARE = 10
_PASSES = 3


@dataclass(frozen=True)
class Components:
    """`scores` is X @ `axes`, and `variances` has its columns' sums of squares, largest first."""

    scores: np.ndarray
    axes: np.ndarray
    variances: np.ndarray


def principal_components(
    X: Centred, count: int, rng: np.random.Generator, report: Reporter = SILENT
) -> Components:
    """At most `count` components, and none without variance.

    scikit-learn's randomised solver would start from the columns, whose order must not matter,
    and cannot adjust a sparse matrix for a nuisance.
    """
    n, d = X.shape
    if d <= min(n, _EXACT_UP_TO):
        axes = _leading(X.cross(X), count)
    elif n <= _EXACT_UP_TO:
        axes = _orthonormal(X.tdot(_leading(X.row_gram(), count)))
    else:
        directions = rng.standard_normal((n, count + _SPARE))
        for done in range(_PASSES):
            report(done / _PASSES)
            meanwhile = report.paused(done / _PASSES)
            directions = _orthonormal(X.dot(X.tdot(directions, meanwhile), meanwhile))
        axes = X.tdot(directions, report.paused(1))
        axes = _orthonormal(axes)
    report(1)
    scores = X.dot(axes, report.paused(1)).astype(float)
    rotation = _leading(scores.T @ scores, count)
    # An eigenvector's sign is an accident of rounding, so the rows decide it.
    rotation *= np.where(np.sqrt(np.arange(n)) @ scores @ rotation < 0, -1, 1)
    scores = scores @ rotation
    return Components(scores, axes @ rotation.astype(axes.dtype), (scores**2).sum(axis=0))


def _leading(gram: np.ndarray, count: int) -> np.ndarray:
    values, vectors = np.linalg.eigh(gram.astype(float))
    n_real = max(1, int((values > 1e-6 * values[-1]).sum()))
    return vectors[:, ::-1][:, : min(count, n_real)].copy()


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    """A basis of the columns' span; through their inner products, many times faster than QR."""
    columns = columns.astype(float)
    columns /= np.maximum(np.sqrt(np.einsum("ij,ij->j", columns, columns)), 1e-300)
    values, vectors = np.linalg.eigh(columns.T @ columns)
    independent = values > 1e-12 * values[-1]
    return columns @ (vectors[:, independent] / np.sqrt(values[independent]))
