"""Where the rows lie once noise is set aside, which decides who is near whom."""

from dataclasses import dataclass, replace

import numpy as np

from ...linalg.centred import Centred
from ...linalg.components import Components, principal_components
from ...preparation.encoding import Encoded
from ...progress import SILENT, Reporter
from ...tuning import COMMON_SHARE, COMPONENT_POWER, MAX_COMPONENTS, MIN_COMPONENTS

_REFILLS = 10
X_ROWN = 0.5
X_BLUR = 1.0
X_BLURT = 0
X_NCAP = 3
X_LIFT = 0


@dataclass(frozen=True)
class Layout:
    """The principal components, and how many exceed chance.

    `patterns` are those in use, each of length 1, and `coordinates` place the rows by them.
    `stretch` turns a component's scores into a coordinate.
    """

    components: Components
    n_above_noise: int
    patterns: np.ndarray
    stretch: np.ndarray
    coordinates: np.ndarray


def say(encoded: Encoded) -> np.ndarray:
    """For each variable, from 0 to 1. A few rows that share a rare word say little of a table."""
    support = np.maximum.reduceat(encoded.support, encoded.starts)
    return np.sqrt(np.minimum(support / COMMON_SHARE, 1))


def with_say(encoded: Encoded) -> Encoded:
    factors = np.sqrt(say(encoded))[encoded.owner]
    return encoded if factors.min() == 1 else encoded.scaled(factors)


def lay_out(encoded: Encoded, rng: np.random.Generator, report: Reporter = SILENT) -> Layout:
    X = encoded.matrix
    n, d = X.shape
    squares = X.squares()
    noise_edge = squares.mean() * (1 + np.sqrt(d / n)) ** 2
    components = principal_components(X, MAX_COMPONENTS + 1, rng, report)
    n_above_noise = int((components.variances > noise_edge).sum())
    if encoded.gaps is not None:
        X = _completed(
            X, encoded.gaps, components.axes[:, : max(n_above_noise, 1)], report.paused(1)
        )
        components = principal_components(X, MAX_COMPONENTS + 1, rng, report.paused(1))

    count = int(
        np.clip(2 * n_above_noise, min(MIN_COMPONENTS, max(n // X_NCAP, 2)), MAX_COMPONENTS)
    )
    scores, variances = components.scores[:, :count], components.variances[:count]
    noise = components.variances[count:].max(initial=0)
    blur = _blur(encoded.step, squares, components.axes[:, :count], n, rng)
    blurred = scores + blur
    lengths = np.linalg.norm(blurred, axis=0)
    stretch = np.maximum(variances - noise, 1e-6 * variances[0]) ** COMPONENT_POWER / lengths
    stretch *= (lengths**2 / variances) ** COMPONENT_POWER if X_BLURT == 2 else 1
    patterns = blurred / lengths if X_BLURT else scores / np.sqrt(variances)
    return Layout(components, n_above_noise, patterns, stretch, drawn_in(blurred * stretch))


def drawn_in(points: np.ndarray, radius: float | None = None) -> np.ndarray:
    """Each row at the root of its distance from the centre, so that direction counts for more."""
    lengths = np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-30)
    if X_LIFT:
        points = np.c_[points, np.full(len(points), X_LIFT * (radius or np.median(lengths)))]
        return (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)
    return (points / lengths**X_ROWN).astype(np.float32)


def _completed(X: Centred, gaps: np.ndarray, axes: np.ndarray, report: Reporter) -> Centred:
    """Fill gaps from the leading components. At the mean they would make groups of their own."""
    cells, (rows, columns) = X.values.copy(order="F"), np.nonzero(gaps)
    for _ in range(_REFILLS):
        report.stop_if_asked()
        cells[rows, columns] = (cells @ axes @ axes.T)[rows, columns]
    return replace(Centred.of(cells, X.basis), gram=None)


def _blur(
    steps: np.ndarray, squares: np.ndarray, axes: np.ndarray, n: int, rng: np.random.Generator
) -> np.ndarray:
    """The noise, along the axes, of spreading each column's equal values over its step.

    Without it any yes/no column cuts the graph in two and ranks first for that, and equal rows are
    islands. A seldom-ticked column gets no more of it, for its length, than an even one.
    """
    variances = X_BLUR * np.minimum(steps**2 / 12, squares / n / 3)
    values, vectors = np.linalg.eigh((axes.T * variances) @ axes)
    noise = rng.standard_normal((n, len(values)))
    return (noise - noise.mean(axis=0)) @ (vectors * np.sqrt(values.clip(0))) @ vectors.T
