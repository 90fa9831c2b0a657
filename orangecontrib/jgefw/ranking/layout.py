"""Where the rows lie once noise is set aside, which decides who is near whom."""

from dataclasses import dataclass

import numpy as np

from ..linalg.centered import Centered
from ..linalg.components import EXACT_UP_TO, Components, principal_components
from ..preparation.encoding import Encoded
from ..progress import SILENT, Reporter
from ..tuning import (
    BROAD_PATTERN,
    COMMON_SHARE,
    COMPONENT_POWER,
    IMAGE_RIDGE,
    LIFT,
    MAX_COMPONENTS,
    WIDE_FROM,
)

_REFILLS = 10


@dataclass(frozen=True)
class Layout:
    """The principal components, how many exceed chance, and about what share of all is noise.

    The rest comes from the components with each indicator replaced by its image. `patterns` enter
    the walk. `points` place the rows, and are the encoded columns times `axes`.
    """

    components: Components
    n_above_noise: int
    share_of_noise: float
    patterns: np.ndarray
    points: np.ndarray
    axes: np.ndarray


def on_sphere(points: np.ndarray) -> np.ndarray:
    """The points put on a sphere, so that their directions count more than their distances."""
    height = LIFT * np.sqrt((points**2).sum(axis=1).mean())
    points = np.c_[points, np.full(len(points), height or 1)]
    return (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)


def lay_out(encoded: Encoded, report: Reporter = SILENT, *, by_prevalence: bool = True) -> Layout:
    """By prevalence, a rare word counts for less, since the few rows that share it say little."""
    support = np.maximum.reduceat(encoded.support, encoded.starts)[encoded.owner]
    factors = np.minimum(support / COMMON_SHARE, 1) ** (by_prevalence / 4)
    if factors.min() < 1:
        encoded = encoded.scaled(factors)
    X, most = encoded.matrix, MAX_COMPONENTS
    n, d = X.shape
    components = principal_components(X, most + 1, report)
    noise_edge = X.squares().mean() * (1 + np.sqrt(d / n)) ** 2
    n_above_noise = int((components.variances > noise_edge).sum())
    if encoded.gaps is not None and not X.is_sparse:
        leading = components.axes[:, : max(n_above_noise, 1)]
        X = _completed(X, encoded.gaps, leading, report.paused(1))
        components = principal_components(X, most + 1, report.paused(1))
    placing = components
    # In a wide table the others predict any column, and no few columns decide who is near whom.
    if encoded.indicator.any() and 1 < len(encoded.starts) < WIDE_FROM and d <= EXACT_UP_TO:
        image = _guttman_image(X.cross(X, report.paused(1)), encoded)
        placing = principal_components(X, most + 1, report.paused(1), image)

    count = int(np.clip(2 * n_above_noise, min(most // 2, max(n // 3, 2)), most))
    scores, axes = placing.scores[:, :count], placing.axes[:, :count]
    variances = np.maximum(placing.variances[:count], 1e-300)
    noise = placing.variances[count:].max(initial=0)
    share = min(noise * min(n, d) / X.squares().sum(), 1)
    stretch = np.maximum(variances - noise, 1e-6 * variances[0]) ** COMPONENT_POWER
    stretch /= np.sqrt(variances)
    patterns, axes = scores / np.sqrt(variances + BROAD_PATTERN), axes * stretch * factors[:, None]
    return Layout(components, n_above_noise, float(share), patterns, scores * stretch, axes)


def _guttman_image(gram: np.ndarray, encoded: Encoded) -> np.ndarray:
    """The matrix that replaces indicators by their regression on all other variables.

    A yes/no column is two perfect heaps, whatever it means, and as it is would cut the graph.
    """
    ridge = IMAGE_RIDGE * np.maximum(gram.diagonal(), 1e-6 * gram.max())
    precision, image = np.linalg.inv(gram.astype(float) + np.diag(ridge)), np.eye(len(gram))
    for own in np.split(np.arange(len(gram)), encoded.starts[1:]):
        if encoded.indicator[own[0]]:
            image[:, own] -= precision[:, own] @ np.linalg.inv(precision[np.ix_(own, own)])
    return image


def _completed(X: Centered, gaps: np.ndarray, axes: np.ndarray, report: Reporter) -> Centered:
    """Fill gaps from the leading components. At the mean they would make groups of their own."""
    cells = X.values.copy(order="F")
    for _ in range(_REFILLS):
        report.stop_if_asked()
        np.copyto(cells, (axes @ (cells @ axes).T).T, where=gaps)
    return Centered.of(cells, X.basis)
