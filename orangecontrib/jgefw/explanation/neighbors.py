"""The model of groups that no linear rule tells: a row gets the group of its nearest example."""

from dataclasses import dataclass

import numpy as np

from ..linalg.neighbors import nearest_known, nearest_neighbors
from ..stored import Stored
from .predictor import winners

# A limit of time.
MAX_EXAMPLES = 2000
_TAIL = 0.01
# So that a row is compared only with those of its own batch.
_SCALE_OF_CODES = 0.01


@dataclass(frozen=True, eq=False)
class Neighbors(Stored):
    """The `examples` are full rows, less the `center` and in units of `scale`."""

    center: np.ndarray
    scale: np.ndarray
    examples: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, categorical: np.ndarray, labels: np.ndarray) -> "Neighbors | None":
        """X has its rows in random order. Every group has an example, if it has a full row."""
        full = np.flatnonzero(np.isfinite(X).all(axis=1))
        firsts = full[np.unique(labels[full], return_index=True)[1]]
        if len(rows := np.union1d(full[:MAX_EXAMPLES], firsts)) < 2:
            return None
        tamed = X[rows].clip(*np.quantile(X[rows], [_TAIL, 1 - _TAIL], axis=0))
        center, spans = tamed.mean(axis=0), np.maximum(np.ptp(tamed, axis=0), 1e-300)
        scale = np.where(categorical, _SCALE_OF_CODES, spans * (tamed / spans).std(axis=0))
        scale[scale == 0] = np.inf
        return cls(center, scale, ((X[rows] - center) / scale).clip(-1e6, 1e6), labels[rows])

    @property
    def classes(self) -> np.ndarray:
        return np.unique(self.labels).astype(float)

    def distances(self, X: np.ndarray) -> np.ndarray:
        """Squared, from each row to the nearest example of each class. NaN for a blank row."""
        rows = ((X - self.center) / self.scale).clip(-1e6, 1e6)
        found = [nearest_known(rows, self.examples[self.labels == own])[1] for own in self.classes]
        return np.where(np.isnan(X).all(axis=1, keepdims=True), np.nan, np.transpose(found))

    def scores(self, X: np.ndarray) -> np.ndarray:
        """As log odds, they make a class as likely as its nearest example is near."""
        return -np.log(self.distances(X) + 1e-12)

    def values(self, scores: np.ndarray) -> np.ndarray:
        return winners(scores, self.classes)

    def left_out(self) -> tuple[float, np.ndarray]:
        """The share of the examples that the others tell, and each one's distance to those."""
        nearest, distances = nearest_neighbors(self.examples, 1)
        return float(np.mean(self.labels[nearest[:, 0]] == self.labels)), distances[:, 0]
