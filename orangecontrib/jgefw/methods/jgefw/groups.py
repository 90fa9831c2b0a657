"""Groups of rows that a person would recognise. They are for show, and never affect a ranking."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from ...linalg.centred import Matrix
from ...progress import Reporter

_MAX_ROWS = 500


def pieces(S: sparse.csr_array) -> np.ndarray:
    """The connected component of each row."""
    return connected_components(S, directed=False)[1]


def count_groups(points: np.ndarray, piece: np.ndarray, rng: np.random.Generator) -> int:
    """The number with the best silhouette, or 1 if a single cloud of that shape does as well."""
    sample = _even_sample(len(points))
    points = points[sample]
    most = min(int(np.sqrt(len(points))) + 1, len(points) // 5)
    if most < 2:
        return 1
    distances = squareform(pdist(points))
    silhouettes = _silhouettes(points, distances, range(2, most + 1))
    # Any number of cuts suits a long, smooth cloud, so many groups must be clearly better than few.
    best = 2 + int(np.argmax(silhouettes * (1 - 0.02 * np.maximum(np.arange(2, most + 1) - 4, 0))))
    cloud = rng.standard_normal(points.shape) * points.std(axis=0)
    lead = silhouettes[best - 2] - _silhouettes(
        cloud, squareform(pdist(cloud)), range(best, best + 1)
    )

    # Separate pieces of the graph are groups even if they are not round.
    sizes = np.bincount(piece)
    sizeable = 2 <= len(sizes) <= most and sizes.min() >= max(10, len(piece) / 100)
    overruled = len(sizes) < best and (lead >= 0.25 or silhouettes[best - 2] > 0.6)
    if sizeable and not overruled and _silhouette(distances, piece[sample]) > silhouettes.max() / 2:
        return len(sizes)
    return best if lead > 0.03 + 0.5 / np.sqrt(len(points)) else 1


def partition(
    embedding: np.ndarray, points: np.ndarray, piece: np.ndarray, count: int, report: Reporter
) -> np.ndarray:
    """The graph's pieces if there are `count` of them.

    Otherwise k-means on the embedding, from Ward's clusters. The rows' own positions have a small
    say, for the embedding may have fewer dimensions than there are groups.
    """
    if count == 1:
        return np.zeros_like(piece)
    if piece.max() + 1 == count:
        return piece
    return _k_means(np.hstack([_unit(embedding), 0.3 * _unit(points)]), count, report)


def largest_first(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 by falling size."""
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def centroids(points: Matrix, labels: np.ndarray) -> np.ndarray:
    """The mean of each group that has members."""
    _, group, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return (points.T @ (np.eye(len(sizes))[group] / sizes)).T


def nearest_centre(points: Matrix, centres: np.ndarray) -> np.ndarray:
    centres = centres.astype(points.dtype)
    return np.argmax(points @ centres.T - (centres**2).sum(axis=1) / 2, axis=1)


def _k_means(points: np.ndarray, count: int, report: Reporter) -> np.ndarray:
    sample = points[_even_sample(len(points))]
    labels = fcluster(linkage(sample, "ward"), count, "maxclust")
    centres = centroids(sample, labels)
    for step in range(50):
        report(step / 50)
        previous, labels = labels, nearest_centre(points, centres)
        if np.array_equal(previous, labels):
            break
        centres = centroids(points, labels)
    return labels


def _unit(block: np.ndarray) -> np.ndarray:
    return block / max(np.linalg.norm(block), 1e-6)


def _even_sample(n: int) -> np.ndarray:
    return np.linspace(0, n - 1, min(n, _MAX_ROWS)).astype(int)


def _silhouettes(points: np.ndarray, distances: np.ndarray, counts: range) -> np.ndarray:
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
        return 0.0
    mean_to_group = centroids(distances, labels)
    rows = np.arange(len(labels))
    within = mean_to_group[group, rows] * sizes[group] / np.maximum(sizes[group] - 1, 1)
    mean_to_group[group, rows] = np.inf
    between = mean_to_group.min(axis=0)
    widths = (between - within) / np.maximum(np.maximum(between, within), 1e-30)
    return float(np.mean(widths * (sizes[group] > 1)))
