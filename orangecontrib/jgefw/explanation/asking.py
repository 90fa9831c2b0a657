"""Which rows are most worth finding out: those that stand for many others that nothing covers."""

import numpy as np
from sklearn.metrics import euclidean_distances

# Limits of time.
_MAX_CANDIDATES, _MAX_KNOWN = 1500, 5000


def most_telling(
    places: np.ndarray, is_known: np.ndarray, count: int, is_barred: np.ndarray | bool = False
) -> np.ndarray:
    """Each next row most shortens the way from all rows to their nearest known or picked one.

    That is greedy facility location. The first rows of a long table must be a random sample.
    """
    candidates = np.flatnonzero(~(is_known | is_barred))[:_MAX_CANDIDATES]
    if not len(candidates):
        return candidates
    points, known = places[candidates], places[is_known][:_MAX_KNOWN]
    distances = euclidean_distances(points).astype(np.float32)
    nearest = np.full(len(points), distances.max())
    if len(known):
        nearest = euclidean_distances(points, known).min(axis=1).astype(np.float32)

    def savings(rows: np.ndarray) -> np.ndarray:
        return np.maximum(nearest[rows, None] - distances[rows], 0).sum(axis=0, dtype=float)

    gains, picked = savings(np.arange(len(points))), []
    for _ in range(min(count, len(points))):
        # Two rows that are only each other's neighbors gain the same, but for rounding.
        picked.append(best := int((gains >= gains.max() - 1e-4).argmax()))
        closer = np.flatnonzero(distances[best] < nearest)
        gains -= savings(closer)
        nearest[closer] = distances[best, closer]
        gains += savings(closer)
        gains[best] = -np.inf
    return candidates[picked]
