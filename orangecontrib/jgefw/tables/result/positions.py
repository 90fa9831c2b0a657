"""Where the features lie, if they are the bands of a spectrum or the pixels of an image."""

import math
import re
from dataclasses import dataclass

import numpy as np

from ...linalg.arrays import dense, even_sample
from ..reading.columns import Columns

_MIN_BANDS = 5
_MIN_PIXELS = 36
_MIN_SIDE = 5
_NAMED_SHARE = 0.9
_MIN_LIKENESS = 0.3
_MIN_PEAK = 0.15
_CELLS_READ = 2_000_000
_NUMBER = re.compile(r"\s*[-+]?\d{1,12}(\.\d*)?([eE][-+]?\d)?\s*")


@dataclass(frozen=True, eq=False)
class Positions:
    """`features` are in the file's order, with their `means` over a sample of the rows.

    `x` has the numbers that name them, if numbers do. `width` is the image's, or 0 for a spectrum.
    """

    features: np.ndarray
    means: np.ndarray
    x: np.ndarray | None
    width: int


def find_positions(columns: Columns) -> Positions | None:
    data, bands = columns.data, named_by_numbers(columns)
    variables = data.domain.attributes
    features = bands if len(bands) else _measured(columns)
    if not len(data) or not (len(bands) or len(features) >= _MIN_PIXELS):
        return None
    rows = even_sample(len(data), max(_CELLS_READ // len(features), 10))
    X = dense(data.X[rows][:, features])
    known = np.isfinite(X)
    means = np.where(known, X, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    width = _image_width(np.where(known, X - means, 0))
    if not width and all(variables[j].name.lower().startswith(("pix", "px")) for j in features):
        width = math.isqrt(len(features))
    if len(bands):
        return Positions(bands, means, np.array([float(variables[j].name) for j in bands]), width)
    return Positions(features, means, None, width) if width else None


def named_by_numbers(columns: Columns) -> np.ndarray:
    """The features with a number for a name, if nearly all have one."""
    variables, features = columns.data.domain.attributes, _measured(columns)
    bands = [j for j in features.tolist() if _NUMBER.fullmatch(variables[j].name)]
    enough = len(bands) >= max(_MIN_BANDS, _NAMED_SHARE * len(features))
    return np.array(bands if enough else [], dtype=int)


def _measured(columns: Columns) -> np.ndarray:
    return np.delete(np.arange(len(columns.data.domain.attributes)), columns.identifiers)


def _image_width(centered: np.ndarray) -> int:
    """A pixel is like the next one and like the one a row further on, but not half a row."""
    d = centered.shape[1]
    largest = abs(centered).max()
    if d < _MIN_PIXELS or not largest > 0:
        return 0
    # One scale for all, or the pixels at the edge, which hardly vary, would count in full.
    unit = centered / largest
    unit /= np.linalg.norm(unit)

    def likeness(lag: int) -> float:
        return np.einsum("ij,ij->", unit[:, lag:], unit[:, :-lag]) * d / (d - lag)

    if likeness(1) < _MIN_PEAK:
        return 0
    widths = [w for w in range(max(_MIN_SIDE, math.isqrt(d // 4)), 2 * math.isqrt(d)) if d % w == 0]
    width = max(widths, key=likeness, default=0)
    if not width:
        return 0
    # Questions on traits that take turns are as alike two rounds apart as one.
    floor = max(_MIN_LIKENESS, likeness(width // 2) + _MIN_PEAK, 1.05 * likeness(2 * width))
    return width if likeness(width) >= floor else 0
