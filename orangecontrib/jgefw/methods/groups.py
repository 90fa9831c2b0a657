"""Groups of rows that a person would recognise. They are for show, and never affect a ranking."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from ..solver.progress import Reporter

MAX_GROUPS = 30
_MAX_ROWS = 500


def pieces(S: sparse.csr_array) -> np.ndarray:
    """The connected component of each row."""
    return connected_components(S, directed=False)[1]


def count_groups(points: np.ndarray, piece: np.ndarray, rng: np.random.Generator) -> int:
    """The number with the best silhouette, or 1 if a single cloud of that shape does as well."""
    n = len(points)
    most = min(MAX_GROUPS, n // 5)
    if most < 2:
        return 1
    sample = _even_sample(n)
    points = points[sample]
    distances = squareform(pdist(points))
    silhouettes = _silhouettes(points, distances, range(2, most + 1))
    best = 2 + int(np.argmax(silhouettes))

    # Separate pieces of the graph are groups even if they are not round.
    sizes = np.bincount(piece)
    if 2 <= len(sizes) <= most and sizes.min() >= max(10, n / 100):
        if _silhouette(distances, piece[sample]) > 0.5 * silhouettes.max():
            return len(sizes)
    clouds = rng.standard_normal((2, *points.shape)) * points.std(axis=0)
    by_chance = np.mean([_silhouettes(cloud, squareform(pdist(cloud)), [best]) for cloud in clouds])
    return best if silhouettes.max() > by_chance + 0.02 + 0.4 / np.sqrt(len(points)) else 1


def partition(points: np.ndarray, piece: np.ndarray, count: int, report: Reporter) -> np.ndarray:
    """The graph's pieces if there are `count` of them, otherwise k-means from Ward's clusters."""
    if count == 1:
        return np.zeros(len(points), dtype=int)
    if piece.max() + 1 == count:
        return piece
    sample = points[_even_sample(len(points), 2 * count)]
    labels = fcluster(linkage(sample, "ward"), count, "maxclust")
    centres = centroids(sample, labels)
    for step in range(50):
        report(step / 50)
        previous, labels = labels, nearest_centre(points, centres)
        if np.array_equal(previous, labels):
            break
        centres = centroids(points, labels)
    return labels


def centroids(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean of each group that has members. `points` may be sparse."""
    means = _averager(labels) @ points
    return means.toarray() if sparse.issparse(means) else means


def nearest_centre(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    centres = centres.astype(points.dtype)
    return np.argmax(points @ centres.T - (centres**2).sum(axis=1) / 2, axis=1)


def largest_first(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 by falling size."""
    sizes = np.bincount(labels)
    return np.argsort(np.argsort(-sizes, kind="stable"))[labels]


def _even_sample(n: int, at_least: int = 0) -> np.ndarray:
    return np.linspace(0, n - 1, min(n, max(_MAX_ROWS, at_least))).astype(int)


def _averager(labels: np.ndarray) -> sparse.csr_array:
    _, group, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return sparse.csr_array((1 / sizes[group], (group, np.arange(len(group)))))


def _silhouettes(points: np.ndarray, distances: np.ndarray, counts: range | list[int]) -> np.ndarray:
    tree = linkage(squareform(distances, checks=False), "ward")
    scores = []
    for count in counts:
        labels = fcluster(tree, count, "maxclust")
        scores.append(_silhouette(distances, nearest_centre(points, centroids(points, labels))))
    return np.array(scores)


def _silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    """As scikit-learn's, whose checks would cost more than the rest of a small fit."""
    _, group, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    # Splitting off a few stray rows scores well, but makes no group.
    if len(sizes) < 2 or np.sort(sizes)[-2] < max(3, len(labels) / 50):
        return -1.0
    mean_to_group = (np.eye(len(sizes))[group] / sizes).T @ distances
    rows = np.arange(len(labels))
    within = mean_to_group[group, rows] * sizes[group] / np.maximum(sizes[group] - 1, 1)
    mean_to_group[group, rows] = np.inf
    between = mean_to_group.min(axis=0)
    widths = (between - within) / np.maximum(np.maximum(between, within), 1e-30)
    return float(np.mean(widths * (sizes[group] > 1)))
