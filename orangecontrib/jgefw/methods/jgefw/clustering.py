"""How many groups the learned structure has, and which rows are in them."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import silhouette_score

from ...progress import Reporter
from .problem import Start


def embedding_of(target: np.ndarray) -> np.ndarray:
    return target / np.maximum(np.linalg.norm(target, axis=1, keepdims=True), 1e-30)


def cluster(start: Start, target: np.ndarray, count: int | None, report: Reporter) -> np.ndarray:
    points = embedding_of(target)
    if count == 1 or len(points) < 10:
        return np.zeros(len(points), dtype=int)
    sample = points[np.linspace(0, len(points) - 1, min(len(points), 500)).astype(int)]
    tree = linkage(sample, "ward")
    if count is None:
        counts = range(2, min(8, len(sample) // 3))
        count = max(counts, key=lambda k: silhouette_score(sample, fcluster(tree, k, "maxclust")))
    labels = fcluster(tree, count, "maxclust")
    centres = np.array([sample[labels == k].mean(axis=0) for k in np.unique(labels)])
    return np.argmax(points @ centres.T - (centres**2).sum(axis=1) / 2, axis=1)
