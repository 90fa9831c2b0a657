"""The choices that turn a table into a JGEFW problem. doc/method.md gives their reasons."""

from dataclasses import dataclass, replace

import numpy as np

from ...linalg.centred import Centred, Matrix
from ...linalg.components import principal_components
from ...preparation.encoding import Encoded
from ...preparation.ranks import rank_scores
from ...progress import Reporter
from ...solver.graph import Neighbourhood, find_neighbourhood, laplacian

MAX_DIMENSION = 40
MAX_SPREAD = 35.0
SPREAD_PER_VARIABLE = 0.2
_N_COMPONENTS = 60
_NARROW_UP_TO = 120


def ranked_if_wide(encoded: Encoded, report: Reporter) -> Encoded:
    """Ranks in place of values where columns far outnumber rows, as in gene expression.

    There a few rows in the long tails of skewed columns would decide the fit, and it would matter
    whether logarithms had been taken.
    """
    X = encoded.matrix
    n, d = X.shape
    if d <= max(5 * n, _NARROW_UP_TO):
        return encoded
    ranks = rank_scores(X, encoded.gaps, report)
    return replace(encoded, matrix=ranks.scaled(np.sqrt(X.power_sums(2))))


@dataclass(frozen=True)
class Layout:
    """Denoised coordinates of the rows, most important first, and how many exceed chance."""

    coordinates: np.ndarray
    n_above_noise: int

    @classmethod
    def of(cls, encoded: Encoded, rng: np.random.Generator, report: Reporter) -> "Layout":
        X = encoded.matrix
        n, d = X.shape
        scores, variances = principal_components(X, _N_COMPONENTS, rng, report)
        noise_edge = X.power_sums(2).mean() * (1 + np.sqrt(d / n)) ** 2
        n_above_noise = int((variances > noise_edge).sum())
        if d <= _NARROW_UP_TO:
            cells = X.dense()
            if encoded.gaps is not None:
                cells = _completed(cells, encoded.gaps, max(n_above_noise, 1), report.paused(1))
            blurred = Centred.of(_blurred(cells, encoded.gaps, rng))
            scores = principal_components(blurred, _N_COMPONENTS, rng)[0]
        else:
            scores = _shrunk(scores, variances, n_above_noise)
        return cls((scores / max(abs(scores).max(), 1e-300)).astype(np.float32), n_above_noise)

    def dimension(self, n_clusters: int | None) -> int:
        """A generous dimension for F; the emphasis mutes the directions that are too many."""
        most = min(len(self.coordinates) / 10, MAX_DIMENSION)
        automatic = int(max(3, min(1 + 1.5 * self.n_above_noise, most)))
        if n_clusters is None:
            return automatic
        # c groups span c - 1 directions. If the table has more, some may be the groups' own.
        if self.n_above_noise < n_clusters:
            return n_clusters
        return max(n_clusters + 1, min(3 * n_clusters, automatic))

    def leading(self) -> np.ndarray:
        return self.coordinates[:, : max(self.n_above_noise, 2)].astype(float)


def _completed(cells: np.ndarray, gaps: np.ndarray, rank: int, report: Reporter) -> np.ndarray:
    """Fill gaps from the leading components. At the mean they would make groups of their own."""
    for _ in range(10):
        report.stop_if_asked()
        axes = np.linalg.eigh(cells.T @ cells)[1][:, -rank:]
        cells = np.where(gaps, cells @ axes @ axes.T, cells)
    return cells


def _blurred(cells: np.ndarray, gaps: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    """Spread each column's equal values evenly over the step between its usual values.

    Otherwise any yes/no column cuts the graph in two and ranks first for it, and equal rows are
    islands that have only each other as neighbours.
    """
    n, d = cells.shape
    steps = np.zeros(d)
    for j, column in enumerate(cells.T):
        known = column if gaps is None or gaps[:, j].all() else column[~gaps[:, j]]
        values, counts = np.unique(known, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")
        n_usual = max(2, 1 + np.searchsorted(counts[commonest].cumsum(), 0.9 * len(known)))
        steps[j] = np.diff(np.sort(values[commonest[:n_usual]])).min(initial=np.ptp(values))
    # Noise goes to the columns by their contents, so that their order cannot matter.
    places = np.argsort(np.argsort(np.sqrt(np.arange(n)) @ cells))
    blurred = cells + steps * rng.uniform(-0.5, 0.5, (n, d))[:, places]
    return blurred * cells.std(axis=0) / np.maximum(blurred.std(axis=0), 1e-300)


def _shrunk(scores: np.ndarray, variances: np.ndarray, n_above_noise: int) -> np.ndarray:
    """Principal components less their share of noise, with the strongest held back a little."""
    variances = np.maximum(variances, 1e-9 * variances[0])
    n_kept = 2 * max(n_above_noise, 4)
    noise = variances[n_kept] if n_kept < len(variances) else 0.0
    rows = (scores * np.sqrt(np.maximum(1 - noise / variances, 0)))[:, :n_kept]
    # One factor, such as lighting or a sample's overall intensity, often dwarfs all the others.
    rows *= variances[:n_kept] ** -0.075
    return rows / np.sqrt(np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300))


def neighbourhood(
    rows: Matrix, n_neighbors: int, alpha: float | str, *, local: bool, report: Reporter
) -> Neighbourhood:
    """If `local`, each row has its own alpha, and distances are in units of their mean."""
    near = find_neighbourhood(rows, n_neighbors, report, per_row=local)
    if local:
        unit = near.alpha.mean()
        near = replace(near, distances=near.distances / unit, alpha=near.alpha / unit)
    return near if alpha == "auto" else replace(near, alpha=np.full_like(near.alpha, alpha))


def automatic_spread(n_variables: int) -> float:
    return float(np.clip(SPREAD_PER_VARIABLE * n_variables, 0.8, MAX_SPREAD))


def clarity(near: Neighbourhood, F: np.ndarray, n_neighbors: int) -> np.ndarray:
    """From 1 for a direction of F that cuts few of the graph's links, to 0 for a rough one."""
    roughness = np.einsum("ij,ij->j", F, laplacian(near.matrix(near.links())) @ F)
    tolerated = max(0.14 * (n_neighbors / 7) ** 0.7, 2 * roughness[:2].max())
    return (1 + (roughness / tolerated) ** 4) ** -0.5


def emphasise(encoded: Encoded, F: np.ndarray, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lambda, which favours the directions that some variables express well, and column scales.

    The scales favour the columns that follow those directions. They matter most where chance
    alone fits well: with many columns and few rows.
    """
    X, variable = encoded.matrix, encoded.variable
    shares = X.tdot(F - F.mean(axis=0)) ** 2 / np.maximum(X.power_sums(2), 1e-300)[:, None]
    per_variable = np.maximum.reduceat(shares, np.flatnonzero(np.diff(variable, prepend=-1)))
    n, d = len(F), len(per_variable)
    n_best = int(np.clip(d // 4, 1, 10))
    expressed = np.sort(per_variable, axis=0)[-n_best:].mean(axis=0)
    if expressed.max() < 1e-12:
        return np.ones(F.shape[1]), np.ones(len(variable))
    # A narrow table has room for few features, so it attends to what most of them share.
    narrowness = max(0.0, 1 - SPREAD_PER_VARIABLE * d / MAX_SPREAD)
    overall = per_variable.mean(axis=0)
    emphasis = prior * expressed ** (0.5 * (1 - narrowness)) * overall ** (0.75 * narrowness)
    emphasis /= emphasis.max()

    chance_share = 2 * np.log(d / n_best) / n
    relevance = (shares @ emphasis**2) ** min(1.0, 4 * chance_share + 0.4 * narrowness)
    # A few rows that share rare words are easily fitted, and say little about the table.
    relevance *= np.clip(encoded.support / (0.1 * n), 1e-3, 1)
    return emphasis, relevance / np.sort(relevance)[-np.clip(d // 4, 1, 50) :].mean()
