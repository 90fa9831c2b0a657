"""Groups of any shape, from the graph, where the related features are few measurements.

In more directions, density is too rough a guide, and real tables lose by it.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from pandas.util import hash_array
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree

from ..linalg.neighbors import nearest_known
from ..preparation.prepared import Prepared
from ..preparation.repeats import row_hashes
from ..preparation.scaling import cells_of
from ..ranking.layout import Layout
from ..solver.graph import Neighborhood, find_neighborhood
from ..tuning import (
    COMPONENT_POWER,
    FEW_DIRECTIONS,
    GAP_DEPTH,
    LEAST_DOUBT,
    MIN_INDEPENDENT_ROWS,
    MIN_MEASURED_VALUES,
    MIN_SUPPORT,
    NEAR_THE_TOP,
    NEARLY_EXACT,
    SHAPE_NEIGHBORS,
    VALLEY_BETWEEN_GROUPS,
    WIDE_FROM,
)

# A limit of time.
_MAX_ROWS = 2000
_TAIL = 0.01


def neighbors_among(n_rows: int) -> int:
    share, fewest, most = SHAPE_NEIGHBORS
    return int(np.clip(round(share * np.sqrt(n_rows)), fewest, most))


@dataclass(frozen=True, eq=False)
class Shape:
    """`cells` has the prepared rows' `variables`, standardized. `points` place some full `rows`.

    Labels are for those points, until they are `spread`. It `is_whole` unless a related category
    or rating had to be passed over.
    """

    variables: np.ndarray
    cells: np.ndarray
    rows: np.ndarray
    points: np.ndarray
    is_whole: bool

    @classmethod
    def of(cls, prepared: Prepared, fitted: np.ndarray, layout: Layout) -> "Shape | None":
        """Values are not clipped, or they would heap up at the limits."""
        variables = np.flatnonzero(fitted)
        count, variances = len(variables), layout.components.variances
        if FEW_DIRECTIONS < count < WIDE_FROM:
            count = 1 + int((variances.cumsum() < (1 - NEARLY_EXACT) * count).sum())
        if count > FEW_DIRECTIONS or prepared.closure is not None:
            return None
        raw = cells_of(prepared.raw, variables).T[prepared.raw_rows]
        steps = np.diff(np.sort(raw[:_MAX_ROWS], axis=0), axis=0)
        is_measured = 1 + (steps > 0).sum(axis=0) >= MIN_MEASURED_VALUES
        is_measured &= ~prepared.categorical[variables]
        raw, steps = raw[:, is_measured], steps[:, is_measured]
        rows = np.flatnonzero(np.isfinite(raw).all(axis=1))[:_MAX_ROWS]
        if len(rows) < 2 * MIN_INDEPENDENT_ROWS or is_measured.sum() < min(len(variables), 2):
            return None

        # Rounded values would form stripes, so each is put somewhere within its step.
        salted = row_hashes(raw[rows])[:, None] + np.arange(raw.shape[1], dtype=np.uint64)
        shifts = hash_array(salted.ravel()).reshape(salted.shape) / 2.0**64 - 0.5
        shifts *= np.nanmedian(np.where(steps > 0, steps, np.nan), axis=0)
        tamed = raw[rows].clip(*np.quantile(raw[rows], [_TAIL, 1 - _TAIL], axis=0))
        if not np.ptp(tamed, axis=0).all():
            return None
        basis, mean = prepared.unit.matrix.basis, tamed.mean(axis=0)
        effects = basis @ np.linalg.lstsq(basis[rows], tamed - mean, rcond=None)[0] + mean
        sizes, tamed = np.ptp(tamed, axis=0), tamed - effects[rows]
        scale = sizes * np.maximum((tamed / sizes).std(axis=0), 1e-9)
        cells = ((raw - effects) / scale).clip(-1e4, 1e4)
        _, lengths, axes = np.linalg.svd(tamed / scale, full_matrices=False)
        count = min(count, int((lengths >= 1e-3 * lengths[0]).sum()))
        axes = axes[:count].T * (lengths[:count] / lengths[0]) ** (2 * COMPONENT_POWER - 1)
        points = (cells[rows] + shifts / scale) @ axes
        return cls(variables[is_measured], cells, rows, points, bool(is_measured.all()))

    def part(self, mask: np.ndarray) -> "Shape | None":
        """Of some of the prepared rows."""
        has = mask[self.rows]
        rows = (mask.cumsum() - 1)[self.rows[has]]
        part = replace(self, cells=self.cells[mask], rows=rows, points=self.points[has])
        return part if len(rows) > SHAPE_NEIGHBORS[1] + 1 else None

    @property
    def n_neighbors(self) -> int:
        return neighbors_among(len(self.rows))

    @cached_property
    def neighborhood(self) -> Neighborhood:
        return find_neighborhood(self.points, self.n_neighbors)

    @cached_property
    def _landscape(self) -> tuple[np.ndarray, np.ndarray]:
        """The log density at each point, and along its links to its neighbors."""
        near, k = self.neighborhood, self.n_neighbors
        squares = np.maximum(near.distances[:, :k], 1e-12)
        # The number of directions that the rows fill nearby, by maximum likelihood.
        m = 2 / max(np.log(squares[:, -1:] / squares[:, :-1]).mean(), 2 / self.points.shape[1])
        heights = -m / 2 * np.log(squares.mean(axis=1) * (m + 2) / m)
        ends = np.minimum(heights[:, None], heights[near.candidates[:, :k]])
        return heights, np.minimum(ends, -m / 2 * np.log(squares) - GAP_DEPTH)

    @property
    def is_even(self) -> bool:
        """Whether the log density varies no more than across a band with normal scatter."""
        return self.is_whole and bool(self._landscape[0].var() < 1 / 2)

    def _depth(self, total: float, size: int, link: float) -> float:
        """How far some points, whose heights have this total, stand above a link.

        It is in standard errors. Their highest would be luck, and would cut up any long, even band.
        """
        return (total / size - link) / np.sqrt(max(1 / self.n_neighbors + 1 / size, LEAST_DOUBT))

    @cached_property
    def peaks(self) -> np.ndarray:
        """Regions are joined from the densest link down, unless both stand well above it."""
        (heights, links), n, k = self._landscape, len(self.rows), self.n_neighbors
        ends, top = self.neighborhood.candidates[:, :k].ravel(), links.max() + 1
        # All links of a stray row are equally low, and it must join by the shortest.
        links = links - 1e-6 * np.arange(k)
        starts = k * np.arange(n + 1, dtype=np.int32)
        tree = minimum_spanning_tree(sparse.csr_array((top - links.ravel(), ends, starts), (n, n)))
        tree = tree.tocoo()
        regions, totals, sizes = DisjointSet(range(n)), heights.tolist(), [1] * n
        fewest = max(k // 2, MIN_SUPPORT)
        for drop, *pair in sorted(
            zip(*(a.tolist() for a in (tree.data, tree.row, tree.col)), strict=True)
        ):
            a, b = both = [regions[point] for point in pair]
            depths = (self._depth(totals[own], sizes[own], top - drop) for own in both)
            if min(sizes[a], sizes[b]) < fewest or min(depths) <= VALLEY_BETWEEN_GROUPS:
                regions.merge(a, b)
                totals[regions[a]], sizes[regions[a]] = totals[a] + totals[b], sizes[a] + sizes[b]
        return np.unique([regions[point] for point in range(n)], return_inverse=True)[1]

    def crossing(self, labels: np.ndarray) -> np.ndarray:
        """Which of each point's links lead to another group."""
        return labels[self.neighborhood.candidates[:, : self.n_neighbors]] != labels[:, None]

    def valleys(self, labels: np.ndarray, count: int) -> list[float]:
        """How far each group stands above the densest link that joins it to another."""
        (heights, links), crossing = self._landscape, self.crossing(labels)
        others, depths = labels[self.neighborhood.candidates[:, : self.n_neighbors]], []
        for group in range(count):
            is_own = labels == group
            link = links[crossing & (is_own[:, None] | (others == group))].max(initial=-np.inf)
            above = heights[is_own & (heights > link)]
            depths.append(self._depth(above.sum(), len(above), link) if len(above) else 0)
        return depths

    def fewest_to_tell(self, order: np.ndarray, fewest: int) -> int:
        """How many of these variables it takes to tell the peaks about as well as all do."""
        cells, labels = self.cells[self.rows], self.peaks
        if np.isin(self.variables, order[:fewest]).all() or not labels.any():
            return fewest

        def missed(columns: np.ndarray | slice) -> float:
            both = KDTree(cells[:, columns]).query(cells[:, columns], 2)[1]
            return np.mean((labels[both] != labels[:, None]).any(axis=1))

        allowed = missed(slice(None)) + NEAR_THE_TOP
        places = np.flatnonzero(np.isin(order, self.variables))[: 2 * FEW_DIRECTIONS] + 1
        enough = (k for k in places if missed(np.isin(self.variables, order[:k])) <= allowed)
        return max(int(next(enough, places.max(initial=0))), fewest)

    def spread(self, labels: np.ndarray) -> np.ndarray:
        """To all prepared rows, where any other takes the group of the nearest point."""
        spread = np.empty(len(self.cells), dtype=int)
        others = np.delete(np.arange(len(spread)), self.rows)
        spread[self.rows] = labels
        spread[others] = labels[nearest_known(self.cells[others], self.cells[self.rows])[0]]
        return spread
