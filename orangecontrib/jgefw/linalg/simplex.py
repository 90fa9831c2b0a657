"""Euclidean projection on the simplex {v >= 0, sum v = 1}."""

import numpy as np


def project_rows(points: np.ndarray) -> np.ndarray:
    """Project along the last axis."""
    # Projection ignores a common offset, and a large one would swallow the 1 below.
    points = points - points.max(axis=-1, keepdims=True)
    descending = np.sort(points, axis=-1)[..., ::-1]
    thresholds = (descending.cumsum(axis=-1) - 1) / np.arange(1, points.shape[-1] + 1)
    return np.maximum(points - thresholds.max(axis=-1, keepdims=True), 0)
