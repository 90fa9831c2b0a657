"""The choices that turn a table into a JGEFW problem. doc/method.md gives their reasons."""

from dataclasses import dataclass, replace

import numpy as np

from ..solver.centred import Centred, Matrix
from ..solver.graph import Neighbourhood, find_neighbourhood, laplacian, nearest_neighbours
from ..solver.progress import Reporter
from ..solver.spectral import principal_components

MAX_DIMENSION = 40
MAX_SPREAD = 35.0
SPREAD_PER_COLUMN = 0.15
_N_COMPONENTS = 60


@dataclass(frozen=True)
class Spectrum:
    """The leading principal components, and how many exceed what unrelated columns give."""

    scores: np.ndarray
    variances: np.ndarray
    n_above_noise: int

    @classmethod
    def of(cls, X: Centred, rng: np.random.Generator, report: Reporter) -> "Spectrum":
        n, d = X.shape
        scores, variances = principal_components(X, _N_COMPONENTS, rng, report)
        noise_edge = X.power_sums(2).mean() * (1 + np.sqrt(d / n)) ** 2
        return cls(scores, variances, int((variances > noise_edge).sum()))

    def dimension(self) -> int:
        """A generous dimension for F; the emphasis mutes the directions that are too many."""
        return int(np.clip(1 + 1.5 * self.n_above_noise, 3, MAX_DIMENSION))


def denoised_rows(X: Centred, spectrum: Spectrum) -> np.ndarray:
    """Coordinates in which to look for neighbours."""
    if X.shape[1] <= 2 * _N_COMPONENTS:
        return spectrum.scores.astype(np.float32)
    variances = np.maximum(spectrum.variances, 1e-9 * spectrum.variances[0])
    n_signal = 2 * max(spectrum.n_above_noise, 4)
    noise = variances[n_signal] if n_signal < len(variances) else 0.0
    rows = spectrum.scores * np.sqrt(np.maximum(1 - noise / variances, 0))
    # One factor, such as lighting or a sample's overall intensity, often dwarfs all the others.
    rows *= variances**-0.075
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return (rows / np.sqrt(np.maximum(lengths, 1e-30))).astype(np.float32)


def scatter_copies(
    rows: np.ndarray, firsts: np.ndarray, rng: np.random.Generator, report: Reporter
) -> np.ndarray:
    """Move the copies of a row part of the way to its surroundings. `firsts` are the originals.

    Left in one spot, they would be each other's only neighbours, and an island in the graph.
    """
    if not 2 <= len(firsts) < len(rows):
        return rows
    gaps = np.sqrt(nearest_neighbours(rows[firsts], 1, report)[1])
    offsets = rng.standard_normal(rows.shape) * rows.std(axis=0) ** JP
    offsets *= JIT * np.repeat(gaps, np.diff(firsts, append=len(rows)), axis=0) / np.sqrt((offsets**2).sum(axis=1).mean())
    offsets[firsts] = 0
    return rows + offsets.astype(rows.dtype)
JIT, JP = 0.75, 0

def neighbourhood(
    rows: Matrix, n_neighbors: int, alpha: float | str, local: bool, report: Reporter
) -> Neighbourhood:
    """If `local`, each row has its own alpha, and distances are in units of their mean."""
    near = find_neighbourhood(rows, n_neighbors, report, per_row=local)
    if local:
        unit = near.alpha.mean()
        near = replace(near, distances=near.distances / unit, alpha=near.alpha / unit)
    return near if alpha == "auto" else replace(near, alpha=np.full_like(near.alpha, alpha))


def automatic_spread(n_columns: int) -> float:
    return float(np.clip(SPREAD_PER_COLUMN * n_columns, 1, MAX_SPREAD))


def clarity(near: Neighbourhood, F: np.ndarray, n_neighbors: int) -> np.ndarray:
    """From 1 for a direction of F that cuts few of the graph's links, to 0 for a rough one."""
    roughness = np.einsum("ij,ij->j", F, laplacian(near.matrix(near.links())) @ F)
    tolerated = max(E0 * (n_neighbors / 7) ** 0.7, 2 * roughness[:2].max())
    return (1 + (roughness / tolerated) ** 4) ** -0.5

E0 = 0.14

def emphasise(unit: Centred, F: np.ndarray, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lambda, which favours the directions that some features express well, and column scales.

    The scales favour the features that follow those directions. They matter most where chance
    alone fits well: with many columns and few rows.
    """
    n, d = unit.shape
    shares = unit.tdot(F - F.mean(axis=0)) ** 2
    n_best = int(np.clip(d // 4, 1, 10))
    expressed = np.sort(shares, axis=0)[-n_best:].mean(axis=0)
    if expressed.max() < 1e-12:
        return np.ones(F.shape[1]), np.ones(d)
    # A narrow table has room for few features, so it must attend to the clearest directions.
    narrowness = max(0.0, 1 - SPREAD_PER_COLUMN * d / MAX_SPREAD)
    emphasis = prior * (expressed / expressed.max()) ** (0.5 + LS * narrowness)
    emphasis /= emphasis.max()

    chance_share = 2 * np.log(d / n_best) / n
    relevance = (shares @ emphasis**2) ** min(1.0, RW * chance_share + RS * narrowness)
    return emphasis, relevance / np.sort(relevance)[-np.clip(d // 4, 1, 50) :].mean()
LS, RW, RS = .75, 3, .4
