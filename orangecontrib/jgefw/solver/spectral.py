"""Leading eigenvectors, of the data and of the graph, from which a fit starts."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .centred import Centred
from .graph import laplacian
from .progress import SILENT, Reporter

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


def initial_embedding(
    S: sparse.csr_array, X: Centred, c: int, rng: np.random.Generator, report: Reporter = SILENT
) -> np.ndarray:
    """The c lowest eigenvectors of the Laplacian of S, the constant one first."""
    n = S.shape[0]
    n_pieces, piece = connected_components(S, directed=False)
    sizes = np.bincount(piece)
    indicators = sparse.csr_array((sizes[piece] ** -0.5, (np.arange(n), piece)))
    constant = np.full((n, 1), n**-0.5)

    # Every mix of the pieces' indicators is an eigenvector; take those the data varies most along.
    largest = np.argsort(-sizes, kind="stable")[: max(c, 100)]
    contrasts = indicators[:, largest].toarray()
    mixes = np.linalg.qr(np.sqrt(sizes[largest, None]), mode="complete")[0][:, 1:]
    contrasts = contrasts @ mixes
    loadings = X.tdot(contrasts).astype(float)
    contrasts = contrasts @ np.linalg.eigh(loadings.T @ loadings)[1][:, ::-1]
    if n_pieces >= c:
        return np.hstack([constant, contrasts[:, : c - 1]])
    smooth = _lowest_eigenvectors(laplacian(S), indicators, c - n_pieces, rng, report)
    return np.hstack([constant, contrasts, smooth])


def _lowest_eigenvectors(
    L: sparse.csr_array,
    null: sparse.csr_array,
    count: int,
    rng: np.random.Generator,
    report: Reporter,
) -> np.ndarray:
    """Those after L's null space, by Chebyshev-filtered subspace iteration when L is large.

    Unlike Lanczos, this takes a fixed time and is untroubled by nearly equal eigenvalues.
    """
    n, n_null = null.shape
    top = 2 * L.diagonal().max()
    if n <= _EXACT_UP_TO or count + 10 >= n - n_null:
        return np.linalg.eigh((L + 2 * top * (null @ null.T)).toarray())[1][:, :count]
    basis = rng.standard_normal((n, count + 10))
    cutoff, rounds, degree = 0.05 * top, 6, 20
    for round_ in range(rounds):
        # Maps the unwanted eigenvalues into [-1, 1], where Chebyshev polynomials stay small.
        shifted = ((2 * top + 2 * cutoff) * sparse.eye_array(n) - 4 * L) / (top - cutoff)
        shifted = sparse.csr_array(shifted, dtype=np.float32)
        previous = basis.astype(np.float32)
        basis = shifted @ previous / 2
        for _ in range(degree - 1):
            report(round_ / rounds)
            previous, basis = basis, shifted @ basis - previous
        basis = _orthonormal(basis - null @ (null.T @ basis))
        values, rotation = np.linalg.eigh(basis.T @ (L @ basis))
        basis, cutoff = basis @ rotation, min(values[-1], 0.05 * top)
    basis = basis[:, :count]
    return _orthonormal(basis - null @ (null.T @ basis))


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    return np.linalg.qr(columns.astype(float))[0]
