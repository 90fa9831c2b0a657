"""The first stage of every fit and check, so that all of them judge the same table."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

from ..linalg.arrays import Matrix, dense
from ..linalg.centered import CELLS_PER_BLOCK, Centered, orthonormal, take_rows
from ..progress import SILENT, Reporter
from ..stored import Stored
from .adjusting import LibrarySize, Nuisance, Size
from .bunches import are_repeats, find_bunches
from .encoding import Encoded, Encoder
from .limits import MAX_STORED, check_categories
from .repeats import first_copies, row_hashes, sample_rows
from .scaling import Categories


@dataclass(frozen=True)
class Treatment:
    """What to do with a table. The masks have an entry for each of its columns."""

    categorical: np.ndarray
    adjust_for: np.ndarray | None = None
    adjust_size: bool = False
    standardize: bool = True
    max_rows: int = 20_000
    merge_bunches: bool = True


@dataclass(frozen=True)
class Projection(Stored):
    """Gives any rows their coordinates along some axes of a prepared table. It holds no data."""

    depth: LibrarySize | None
    nuisance: Nuisance
    encoder: Encoder
    weights: np.ndarray
    offsets: np.ndarray

    def __call__(self, X: Matrix, report: Reporter = SILENT) -> np.ndarray:
        n = X.shape[0]
        X = X.tocsr() if sparse.issparse(X) else X
        coordinates = np.empty((n, self.weights.shape[1]), dtype=np.float32)
        row_size = max(X.size // max(n, 1), 0 if self.encoder.is_sparse else len(self.weights), 1)
        for rows in gen_batches(n, 1 + CELLS_PER_BLOCK // row_size) if n else ():
            report(rows.start / n)
            block = _by_columns(X[rows])
            block = self.depth.apply(block) if self.depth else block
            nuisance = self.nuisance(block)
            products = self.encoder.transform(block, nuisance) @ self.weights
            coordinates[rows] = products - self.offsets[0] - nuisance @ self.offsets[1:]
        return coordinates


@dataclass(frozen=True)
class Prepared:
    """A table as it is judged.

    `encoded` has the table's `rows`, in the order of a hash of their contents. So the first few
    are a random sample that losing a row hardly changes. They are the `sampled` rows less the
    copies, and with one of each bunch. For each sampled row, `place` is the one that represents it.
    `unit` is `encoded` with variables of length 1, as it is already unless standardizing is off.

    `raw` holds the sampled rows as they came. Once overall size is taken out, the columns add up to
    a constant under the weights `closure`, and small counts still follow the rows' `log_totals`.
    """

    encoded: Encoded
    unit: Encoded
    raw: Matrix
    categorical: np.ndarray
    adjusted: np.ndarray
    sampled: np.ndarray
    rows: np.ndarray
    place: np.ndarray
    in_bunches: bool
    closure: np.ndarray | None
    log_totals: np.ndarray | None
    _projection: Projection

    @property
    def n_variables(self) -> int:
        return len(self.categorical)

    @property
    def raw_rows(self) -> np.ndarray:
        """Where `rows` are in `raw`."""
        return np.searchsorted(self.sampled, self.rows)

    @property
    def indicated(self) -> dict[int, float]:
        """The code that the one column of each variable with two categories marks."""
        parts = (part for part in self._projection.encoder.parts if isinstance(part, Categories))
        return {int(own.variable[0]): float(own.codes[0]) for own in parts if len(own.codes) == 1}

    def projection(self, columns: np.ndarray, axes: np.ndarray) -> Projection:
        """For axes with a row for each of the given columns of `unit`, which is a mask."""
        whole = self._projection
        factors = whole.weights[:, 0]
        weights: np.ndarray = np.zeros((len(factors), axes.shape[1]), dtype=whole.encoder.dtype)
        present = np.flatnonzero(factors)[columns]
        weights[present] = axes * factors[present, None]
        return replace(whole, weights=weights, offsets=whole.offsets @ weights)

    def encode(self, rows: np.ndarray, clip: bool = True) -> Encoded:
        """As `unit`, for any rows of `raw`, and perhaps with their real values."""
        whole, X = self._projection, _by_columns(self.raw[rows])
        X = whole.depth.apply(X) if whole.depth else X
        design, encoder = whole.nuisance(X), whole.encoder if clip else whole.encoder.unclipped()
        basis = orthonormal(np.c_[np.full(len(rows), len(rows) ** -0.5), design])
        matrix = Centered.of(encoder.transform(X, design), basis).columns(whole.weights[:, 0] > 0)
        gaps = None if self.unit.gaps is None else _gaps(X, self.unit.variable)
        return replace(self.unit, matrix=matrix, gaps=gaps).standardized()

    def plain(self, rows: np.ndarray, variables: np.ndarray) -> Encoded:
        """Some variables as a new table gives them to a model: not clipped, and not adjusted."""
        X = _by_columns(self.raw[:, variables][rows])
        nothing, every = np.empty((len(rows), 0)), np.ones(len(variables), dtype=bool)
        encoder = Encoder.of(X, every, self.categorical[variables], nothing, False)
        fields = variables[encoder.joined("variable")], *[encoder.joined("support")] * 2
        encoded = Encoded(Centered.of(encoder.transform(X, nothing)), *fields)
        return encoded.scaled(np.sqrt(len(rows)) * encoded.unit_factors())

    def including(self, X: Matrix, rows: np.ndarray, place: np.ndarray) -> "Prepared":
        """With more rows of the table X in `raw`, which the prepared ones at `place` represent."""
        sampled, order = np.unique(np.r_[self.sampled, rows], return_index=True)
        place = np.r_[self.place, place][order]
        return replace(self, raw=_by_columns(X[sampled]), sampled=sampled, place=place)

    def part(self, rows: np.ndarray) -> "Prepared":
        """Some of the prepared rows, without the variables that do not vary in them."""
        encoded = self.encoded.rows(rows)
        squares, whole = (table.summed(table.matrix.squares()) for table in (encoded, self.encoded))
        varies = (squares > 1e-8 * whole)[encoded.owner]
        encoded = encoded.columns(varies)
        unit = encoded.standardized()
        unit = replace(unit, matrix=unit.matrix.with_gram_if_small())
        return replace(
            self,
            encoded=unit if self.encoded is self.unit else encoded,
            unit=unit,
            rows=self.rows[rows],
            closure=None if self.closure is None else self.closure[varies],
            log_totals=None if self.log_totals is None else self.log_totals[rows],
        )


def prepare(
    X: Matrix, treatment: Treatment, rng: np.random.Generator, report: Reporter = SILENT
) -> Prepared:
    sampled = sample_rows(X, treatment.max_rows, rng)
    check_categories(X, treatment.categorical, len(sampled))
    raw = _by_columns(X[sampled] if len(sampled) < X.shape[0] else X)
    representative = first_copies(raw, report.part(0, 0.1))
    prepared = _prepare_rows(raw, sampled, representative, treatment, report.part(0.1, 0.8))
    bunch = find_bunches(prepared.unit, report.part(0.8, 1)) if treatment.merge_bunches else None
    rows = prepared.raw_rows
    if bunch is None or not are_repeats(bunch, raw[rows], treatment.categorical):
        return prepared
    chosen = np.unique(bunch, return_index=True)[1]
    representative = rows[chosen[bunch]][prepared.place]
    prepared = _prepare_rows(raw, sampled, representative, treatment, report.paused(1))
    return replace(prepared, in_bunches=True)


def _prepare_rows(
    raw: Matrix,
    sampled: np.ndarray,
    representative: np.ndarray,
    treatment: Treatment,
    report: Reporter,
) -> Prepared:
    rows, place = np.unique(representative, return_inverse=True)
    X = raw[rows] if len(rows) < len(sampled) else raw
    order = np.argsort(row_hashes(X, treatment.categorical))
    n, categorical = len(rows), treatment.categorical
    adjusted = np.zeros_like(categorical) if treatment.adjust_for is None else treatment.adjust_for
    numeric = ~categorical & ~adjusted

    depth = LibrarySize.of(X, numeric) if treatment.adjust_size else None
    X = depth.apply(X) if depth else X
    size = Size.of(X, numeric, report.paused()) if treatment.adjust_size and not depth else None
    kinds = np.flatnonzero(adjusted & ~categorical), np.flatnonzero(adjusted & categorical)
    nuisance = Nuisance.of(X, *kinds, size, report)
    design = nuisance(X)

    clip = treatment.standardize
    encoder = Encoder.of(X, ~adjusted, categorical, design, clip, report.part(0, 0.5))
    values = encoder.transform(X, design, report.part(0.5, 0.8))
    report(0.85)
    values, variable = take_rows(values, order), encoder.joined("variable")
    gaps = None if encoder.is_sparse and n * len(variable) > MAX_STORED else _gaps(X, variable)
    basis = np.c_[np.full(n, n**-0.5), design[order]]
    offsets = (values.T @ basis.astype(values.dtype)).T
    fields = variable, encoder.joined("support") / n, encoder.joined("two_valued") > 0
    encoded = Encoded(Centered.of(values, basis), *fields, None if gaps is None else gaps[order])
    del values
    report(0.9)

    # Of a variable that the nuisance explains whole, only rounding errors are left.
    factors = encoded.unit_factors()
    factors[factors**2 * encoded.summed((offsets**2).sum(axis=0))[encoded.owner] > 1e5] = 0
    unit = encoded.scaled(factors).columns(factors > 0)
    unit = replace(unit, matrix=unit.matrix.with_gram_if_small())
    offsets[0] /= np.sqrt(n)
    sizing = depth or size
    return Prepared(
        encoded=unit if clip else encoded.columns(factors > 0),
        unit=unit,
        raw=raw,
        categorical=categorical,
        adjusted=adjusted,
        sampled=sampled,
        rows=sampled[rows[order]],
        place=np.argsort(order)[place],
        in_bunches=False,
        closure=sizing.closure(X, encoder, factors)[factors > 0] if sizing else None,
        log_totals=depth.of_rows(raw)[rows[order]] if depth else None,
        _projection=Projection(depth, nuisance, encoder, factors[:, None], offsets),
    )


def _by_columns(X: Matrix) -> Matrix:
    if not sparse.issparse(X):
        return X
    X = sparse.csc_array(X)
    if not (X.has_canonical_format and X.data.all()):
        X = X.copy()
        X.sum_duplicates()
        X.eliminate_zeros()
    return X


def _gaps(X: Matrix, variable: np.ndarray) -> np.ndarray | None:
    # Only NaN differs from itself, and this comparison keeps a sparse matrix sparse.
    gaps = X != X
    if not gaps.sum():
        return None
    return dense(gaps[:, variable])
