"""The one way in which rows are held out, and regression that is tested on them."""

from collections.abc import Sequence

import numpy as np

from ..linalg.ridge import patchiest, ridge_slopes

N_FOLDS = 5


def held_out(
    units: np.ndarray,
    n_folds: int,
    n_splits: int,
    rng: np.random.Generator,
    strata: np.ndarray | None = None,
) -> list[np.ndarray]:
    """Masks of the rows in one fold after another, dealt anew until there are `n_splits`.

    Rows of one unit stay together, and each fold has its share of every stratum or range.
    """
    _, firsts, unit = np.unique(units, return_index=True, return_inverse=True)
    n_folds = max(min(n_folds, len(firsts)), 2)
    masks: list[np.ndarray] = []
    while len(masks) < n_splits:
        order = rng.permutation(len(firsts))
        if strata is not None:
            order = order[np.argsort(strata[firsts][order], kind="stable")]
        masks += [np.argsort(order)[unit] % n_folds == fold for fold in range(n_folds)]
    return masks[:n_splits]


def predicted_squares(
    X: np.ndarray,
    Y: np.ndarray,
    tests: Sequence[np.ndarray],
    widths: Sequence[int] | np.ndarray,
    gaps: np.ndarray | None = None,
) -> np.ndarray:
    """How much of the squares of each of Y the other rows predict in those of the `tests`.

    Y is centered. There is a row for each of the `widths`, with so many of X's first columns.
    A column with `gaps` is learned and tested in the rows that have it.
    """
    if gaps is not None:
        # Where time is short, this undoes what gaps that fall at random take away.
        gained = predicted_squares(X, Y, tests, widths) / (1 - gaps.mean(axis=0)).clip(1e-9)
        for rows, columns in patchiest(gaps, X.shape[1]):
            own, tested = Y[np.ix_(rows, columns)], [test[rows] for test in tests]
            gained[:, columns] = predicted_squares(X[rows], own - own.mean(axis=0), tested, widths)
        return gained
    whole, gained = X.astype(Y.dtype).T @ Y, np.zeros((len(widths), Y.shape[1]))
    totals = np.einsum("ij,ij->j", Y, Y)
    for test in tests:
        n, held = max(int((~test).sum()), 1), Y.T.compress(test, axis=1).T
        x_mean, y_mean = X[~test].sum(axis=0, dtype=float) / n, -held.sum(axis=0, dtype=float) / n
        train, tested = X[~test] - x_mean, X[test] - x_mean
        inside = X[test].astype(Y.dtype).T @ held
        shared = whole - inside - n * np.outer(x_mean, y_mean)
        squares = totals - np.einsum("ij,ij->j", held, held) - n * y_mean**2
        # Both are measured from the means of the other rows, and so is what is gained.
        hits = inside + np.outer(n * x_mean - tested.sum(axis=0), y_mean)
        gained -= (2 * n + len(held)) * y_mean**2
        gram, tested = train.T @ train, tested.T @ tested
        for row, k in enumerate(widths):
            new = tested[:k, :k] / max(len(held), 1)
            slopes = ridge_slopes(gram[:k, :k], shared[:k], squares, n, new)
            gained[row] += (slopes * (2 * hits[:k] - tested[:k, :k] @ slopes)).sum(axis=0)
    return gained
