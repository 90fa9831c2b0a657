"""How many groups the rows have, and which rows are in them.

k-means offers a partition of the embedding for each count, and the one with the best silhouette is
shown. It must be clear, with a valley of density between neighboring groups, unless the rows are
lumpier than one cloud. Then a few loose groups will do. Where the rows have a `Shape`, its graph
comes first.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ndtri
from scipy.stats import rankdata

from ..linalg.centered import Centered
from ..linalg.kmeans import Partition, partitions, rough_partition, settled
from ..preparation.encoding import Encoded
from ..preparation.prepared import Prepared
from ..progress import SILENT, Reporter
from ..ranking.layout import Layout, lay_out, on_sphere
from ..ranking.steering import AUTO
from ..relatedness.screen import Screening, Status
from ..solver.pieces import cut_into
from ..tuning import LUMPY, MAX_LOOSE_GROUPS, SHALLOW_VALLEY, SPLINTER, VALLEY_BETWEEN_GROUPS
from .shapes import Shape

# Limits of time.
_MAX_ROWS, _MAX_CELLS = 2000, 300_000
MOST_GROUPS = 50
_PATIENCE = 3


class Division(NamedTuple):
    labels: np.ndarray
    by_graph: bool = False


@dataclass(frozen=True, eq=False)
class Divider:
    """Divides the prepared rows by their `positions`, or by their `shape`.

    The first rows have `points` in the layout, and their most `telling` columns. A table of noise
    has no groups, unless a count is asked for.
    """

    positions: np.ndarray
    points: np.ndarray
    telling: Encoded
    shape: Shape | None
    is_noise: bool

    @classmethod
    def of(
        cls, prepared: Prepared, screening: Screening, layout: Layout, target: np.ndarray
    ) -> "Divider":
        # By the neighbors alone, a few stray links can drag a row into a group that is far from it.
        # So it is put halfway between there, and where its own values would put it.
        directions = layout.patterns / np.maximum(np.linalg.norm(layout.patterns, axis=0), 1e-300)
        positions = (target + directions @ (directions.T @ target)) / 2
        points, shape = layout.points[:_MAX_ROWS], None
        if prepared.encoded is prepared.unit:
            shape = Shape.of(prepared, screening.fitted, layout)
        best = np.argsort(-(layout.axes**2).sum(axis=1), kind="stable")[: _MAX_CELLS // len(points)]
        columns = np.flatnonzero(screening.fitted[prepared.unit.variable])[np.sort(best)]
        telling = prepared.unit.columns(columns).rows(np.arange(len(points)))
        return cls(positions, points, telling, shape, screening.status.max() < Status.UNTESTED)

    @property
    def plane(self) -> np.ndarray | None:
        """If two features shape the rows, a map should look like their scatter plot."""
        is_flat = self.shape and len(self.shape.variables) == 2
        return np.nan_to_num(self.shape.cells).clip(-6, 6) if self.shape and is_flat else None

    def divisions(
        self, counts: Sequence[int | str], report: Reporter = SILENT
    ) -> Iterator[Division]:
        """Each row's group, for each count. There are fewer groups if too few rows differ."""
        found: list[Partition] = []
        further = partitions(self.positions[:_MAX_ROWS], report)

        def first(count: int) -> list[Partition]:
            found.extend(islice(further, max(count - len(found), 0)))
            return found[:count]

        for count in counts:
            if count == AUTO and self.is_noise:
                yield Division(np.zeros(len(self.positions), dtype=int))
            elif count == AUTO:
                yield self._natural(first, report)
            else:
                yield self._into(int(count), first(int(count))[-1], report)

    def valleys(self, labels: np.ndarray) -> list[float]:
        """For each group, how much emptier it is between that and its neighbors."""
        depths = [*_valleys(self.points, labels)]
        if self.shape is None:
            return depths
        return np.maximum(depths, self.shape.valleys(labels[self.shape.rows], len(depths))).tolist()

    def _into(self, count: int, best: Partition, report: Reporter) -> Division:
        """The graph's pieces are taken if none is a splinter, and they part fewer neighbors."""
        compact, shape = Division(_of_all_rows(self.positions, best)), self.shape
        if shape is None or not 1 < count < len(shape.rows) / shape.n_neighbors:
            return compact
        if shape.peaks.max() + 1 == count:
            return _by_peaks(shape, compact.labels)
        sizes = np.bincount(pieces := cut_into(count, shape.neighborhood, report))
        is_whole = len(sizes) == count and sizes.min() >= SPLINTER * sizes.mean()
        parted = [shape.crossing(own).sum() for own in (pieces, compact.labels[shape.rows])]
        if is_whole and parted[0] < parted[1]:
            return Division(shape.spread(pieces), by_graph=True)
        return compact

    def _natural(self, first: Callable[[int], list[Partition]], report: Reporter) -> Division:
        """k-means must show valleys to overrule the peaks, or to slice an evenly filled cloud."""
        compact, shape = self._compact(first, report), self.shape
        if not (shape and (shape.peaks.any() or shape.is_even)):
            return Division(compact)
        is_parted = min(shape.valleys(compact[shape.rows], compact.max() + 1)) > SHALLOW_VALLEY
        is_parted |= not shape.peaks.any() and self._is_clear(compact)
        if is_parted and compact.max() > shape.peaks.max():
            return Division(compact)
        return _by_peaks(shape, compact)

    def _is_clear(self, labels: np.ndarray) -> bool:
        return all(depth > VALLEY_BETWEEN_GROUPS for depth in _valleys(self.points, labels))

    def _compact(self, first: Callable[[int], list[Partition]], report: Reporter) -> np.ndarray:
        beats_one_cloud = None
        for best in self._best_first(first):
            is_few = len(best.centers) <= MAX_LOOSE_GROUPS
            if self._is_clear(best.labels):
                return _of_all_rows(self.positions, best)
            if is_few and beats_one_cloud is None:
                beats_one_cloud = _beats_one_cloud(_normal_score_layout(self.telling), report)
            if is_few and beats_one_cloud:
                return _of_all_rows(self.positions, best)
        return np.zeros(len(self.positions), dtype=int)

    def _best_first(self, first: Callable[[int], list[Partition]]) -> list[Partition]:
        silhouettes: list[float] = []
        # Beside an empty valley, a group of m rows stands out by the root of m standard errors.
        most = min(len(self.points) // int(VALLEY_BETWEEN_GROUPS**2), MOST_GROUPS)
        for count in range(2, most + 1):
            if len(found := first(count)) < count:
                break
            silhouettes.append(_silhouette(self.positions[:_MAX_ROWS], found[-1]))
            past_the_best = np.argmax(silhouettes) < len(silhouettes) - _PATIENCE
            if past_the_best and count >= MAX_LOOSE_GROUPS:
                break
        return [found[k + 1] for k in np.argsort(silhouettes)[::-1]]


def _by_peaks(shape: Shape, compact: np.ndarray) -> Division:
    """If k-means differs only in rows at a border, it has the better eye for those."""
    is_inside = ~shape.crossing(shape.peaks).any(axis=1)
    own, its = shape.peaks[is_inside], compact[shape.rows][is_inside]
    counts = len({*own}), len({*its}), len({*zip(own, its, strict=True)})
    if {*counts} == {shape.peaks.max() + 1} == {compact.max() + 1}:
        return Division(compact)
    return Division(shape.spread(shape.peaks), by_graph=True)


def _of_all_rows(target: np.ndarray, found: Partition) -> np.ndarray:
    nearest = cdist(target, found.centers, "sqeuclidean").argmin(axis=1)
    return settled(target.astype(np.float32), nearest).labels


def _silhouette(points: np.ndarray, found: Partition) -> float:
    """With root mean square distances to each group, which need no distances between rows."""
    squares, own = cdist(points, found.centers, "sqeuclidean"), (range(len(points)), found.labels)
    sizes = np.bincount(found.labels)
    squares += np.bincount(found.labels, squares[own]) / sizes
    within = squares[own] * (sizes / np.maximum(sizes - 1, 1))[found.labels]
    squares[own] = np.inf
    within, between = np.sqrt(within), np.sqrt(squares.min(axis=1))
    return np.mean((between - within) / np.maximum(between, within) * (sizes[found.labels] > 1))


def _valleys(points: np.ndarray, labels: np.ndarray) -> Iterator[float]:
    """For each group, the shallower of the valleys between it and its two nearest."""
    groups = [points[:_MAX_ROWS][labels[:_MAX_ROWS] == k] for k in range(labels.max() + 1)]
    large = [group for group in groups if len(group) > 1]
    centers = np.array([group.mean(axis=0) for group in large])
    for group in groups:
        nearest = cdist([group.mean(axis=0)], centers)[0].argsort()[1:3] if len(group) > 1 else ()
        yield min((_valley(group, large[other]) for other in nearest), default=0)


def _valley(first: np.ndarray, second: np.ndarray) -> float:
    """How much emptier it is between two groups than within either, in standard errors."""
    places = []
    for own, other, sign in (first, second, -1), (second, first, 1):
        # A row must not pull its own group's center, or in many dimensions any cut has a valley.
        centers = (own.sum(axis=0) - own) / (len(own) - 1)
        middle, towards = (centers + other.mean(axis=0)) / 2, centers - other.mean(axis=0)
        places.append(sign * np.einsum("ij,ij->i", own - middle, towards))
    low, high = np.median(places[0]), np.median(places[1])
    if high <= low:
        return 0.0
    along = (np.concatenate(places) - low) / (high - low)
    counts = (abs(along - np.array([0, 0.35, 0.5, 0.65, 1])[:, None]) < 0.2).sum(axis=1)
    peak, valley = counts[[0, -1]].min(), counts[1:-1].min()
    return float((peak - valley) / np.sqrt(max(peak + valley, 1)))


def _beats_one_cloud(points: np.ndarray, report: Reporter) -> bool:
    """Whether a few centers describe the points better than they would describe one cloud."""
    (n, d), shares = points.shape, []
    # A stream for each axis, so that a row or an axis more leaves the other draws as they were.
    draws = np.transpose([np.random.default_rng(axis).standard_normal(n) for axis in range(d)])
    cloud = np.linalg.qr(draws - draws.mean(axis=0))[0] * np.linalg.norm(points, axis=0)
    for rows in map(on_sphere, (points, cloud)):
        rows -= rows.mean(axis=0)
        report.stop_if_asked()
        found = rough_partition(rows, min(int(np.sqrt(n)), MAX_LOOSE_GROUPS))
        shares.append(found.explained / ((rows**2).sum() or 1))
    return shares[0] - shares[1] > LUMPY / np.sqrt(n)


def _normal_score_layout(columns: Encoded) -> np.ndarray:
    """The rows laid out by the normal scores of their known values, so that skew makes no lumps."""
    sample = columns.standardized()
    gaps = np.zeros(sample.matrix.shape, bool) if sample.gaps is None else sample.gaps
    ranks = rankdata(np.where(gaps, np.inf, sample.matrix.dense()), axis=0)
    scores = ndtri(np.where(gaps, 0.5, ranks / (1 + (~gaps).sum(axis=0))))
    evened = Centered.of(scores.astype(np.float32), sample.matrix.basis)
    lengths = np.sqrt(sample.matrix.squares() / np.maximum(evened.squares(), 1e-30))
    return lay_out(replace(sample, matrix=evened.scaled(lengths))).points
