"""Ridge regression from inner products, with the ridge that generalized cross-validation picks."""

from collections import defaultdict

import numpy as np

# Against a mean square length of 1 for a predictor. A spectrum needs the first, and noise the last.
_RIDGES = np.logspace(-6, 3, 37)[:, None]
# Limits of time, on the regressions that have rows of their own.
_FEW_GAPS, _MAX_PATTERNS, _MAX_PRODUCTS = 0.05, 50, 4_000_000_000


def patchiest(gaps: np.ndarray, n_predictors: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Columns that have the same gaps, after a mask of their other rows. Most gaps come first."""
    shares, alike = gaps.mean(axis=0), defaultdict(list)
    for j in np.argsort(-shares, kind="stable"):
        if _FEW_GAPS < shares[j] < 1:
            alike[gaps[:, j].tobytes()].append(j)
    most = min(_MAX_PATTERNS, 1 + _MAX_PRODUCTS // (1 + len(gaps) * n_predictors**2))
    return [(~gaps[:, own[0]], np.array(own)) for own in [*alike.values()][:most]]


def ridge_slopes(
    gram: np.ndarray,
    products: np.ndarray,
    squares: np.ndarray,
    n: int,
    new: np.ndarray | None = None,
) -> np.ndarray:
    """For centered X and Y on n rows: X'X, X'Y and Y's sums of squares. Each of Y has its ridge.

    `new` is the mean of xx' in the rows that are to be predicted, if those are at hand.
    """
    values, vectors = np.linalg.eigh(gram)
    values, products = values.clip(0), vectors.T @ products
    inverses = 1 / (values + _RIDGES * (values.sum() / max(len(values), 1) or 1))
    left = squares - (inverses * (2 - values * inverses)) @ products**2
    freedom = (n - 1 - inverses @ values)[:, None]
    # A fit that uses up most of the rows can have small residuals by luck, and predict wildly.
    is_tame, freedom = freedom >= max(n / 2, 1), np.maximum(freedom, 1)
    growth = n / freedom
    if new is not None:
        # So can one that leans on a direction in which mostly the new rows vary.
        leverage = (inverses**2 * values) @ (vectors * (new @ vectors)).sum(axis=0)
        growth = np.maximum(growth, 1 + leverage[:, None])
    errors = np.where(is_tame, left / freedom * growth, np.inf)
    return vectors @ (inverses[len(errors) - 1 - errors[::-1].argmin(axis=0)].T * products)
