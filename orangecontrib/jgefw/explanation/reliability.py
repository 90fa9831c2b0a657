"""How sound a theme is as a scale, whole and shortened."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from ..tuning import MIN_SUPPORT

MAX_ITEMS = 200
# Items whose deviations differ more than this have no common unit, and are standardized.
_SAME_UNIT = 3
# A few cells are wild if they are so many times as far from the median as any other.
_WILD = 3
_TOP_RATING = 10


@dataclass(frozen=True, eq=False)
class Scale:
    """The covariances of some items, each from `n_rows` on average. `kept` is a mask of them."""

    covariances: np.ndarray
    n_rows: float

    @classmethod
    def of(cls, values: np.ndarray) -> "Scale":
        """Each covariance is of the rows that have both items, and NaN if there are none."""
        known = np.isfinite(values).astype(float)
        cells = np.where(known, values, 0)
        cells = known * (cells - cells.sum(axis=0) / np.maximum(known.sum(axis=0), 1))
        counts, sums = known.T @ known, cells.T @ known
        n_rows = float(counts.mean())
        counts[counts < 2] = np.nan
        return cls((cells.T @ cells - sums * sums.T / counts) / (counts - 1), n_rows)

    def agreeing_signs(self) -> np.ndarray:
        """Those of the first principal component."""
        correlations = np.nan_to_num(self.standardized().covariances)
        return np.where(np.linalg.eigh(correlations)[1][:, -1] < 0, -1, 1)

    def standardized(self) -> "Scale":
        deviations = np.sqrt(self.covariances.diagonal().clip(0))
        return self.turned(1 / np.where(deviations > 0, deviations, np.inf))

    def turned(self, signs: np.ndarray) -> "Scale":
        return replace(self, covariances=self.covariances * np.outer(signs, signs))

    def alpha(self, kept: np.ndarray | slice = slice(None)) -> float:
        """Cronbach's, or NaN for fewer than two items."""
        part = self.covariances[kept][:, kept]
        k = len(part)
        return float(k / (k - 1) * (1 - _ratio(part.trace(), part.sum()))) if k > 1 else np.nan

    def alpha_range(self, kept: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Feldt's (1965) 95% confidence interval."""
        freedom, k = self.n_rows - 1, len(self.covariances[kept])
        ratios = stats.f.ppf([0.975, 0.025], freedom, freedom * (k - 1))
        return 1 - (1 - self.alpha(kept)) * ratios

    def with_rest(self) -> np.ndarray:
        """Each item's correlation with the sum of the others."""
        own, totals = self.covariances.diagonal(), self.covariances.sum(axis=0)
        variances = np.maximum(own * (totals.sum() - 2 * totals + own), 0) * (len(own) > 1)
        return _ratio(totals - own, np.sqrt(variances)).clip(-1, 1)

    def alpha_without(self) -> np.ndarray:
        return np.array(
            [self.alpha(others) for others in ~np.eye(len(self.covariances), dtype=bool)]
        )

    def reliabilities(self) -> np.ndarray:
        """Of each item: its squared correlation with the rest, over the alpha of the rest.

        That alpha may be unknown, or low by chance. So no item counts as more reliable than the
        others together, which keeps every figure from 0 to 1.
        """
        unit = self.standardized()
        following = np.nan_to_num(unit.with_rest()).clip(0)
        return np.nan_to_num(_ratio(following**2, np.fmax(unit.alpha_without(), following)))

    def short_with_full(self, kept: np.ndarray) -> float:
        """The correlation of the two sums, less what they share only by sharing items.

        As in Levy (1967), the short sum's error variance is taken from their covariance.
        """
        rows = self.covariances[kept]
        if not len(rows) or len(kept) < 2:
            return np.nan
        errors = (1 - self.reliabilities()) * self.covariances.diagonal()
        spread = np.sqrt(max(rows[:, kept].sum(), 0) * max(self.covariances.sum(), 0))
        return float(_ratio(rows.sum() - errors[kept].sum(), spread).clip(-1, 1))


@dataclass(frozen=True, eq=False)
class Items:
    """Offset + slope * answer turns the reversed items about the middle of their scale.

    If the items have no common unit, it also standardizes them. Ratings have a `span`, and
    `ends` between which they are turned.
    """

    answers: np.ndarray
    wild: np.ndarray
    slopes: np.ndarray
    offsets: np.ndarray
    is_standardized: bool = False
    span: tuple[float, float] | None = None
    ends: tuple[float, ...] = ()

    @classmethod
    def of(
        cls,
        answers: np.ndarray,
        signs: np.ndarray,
        spans: Sequence[tuple[float, float] | None],
        ends: tuple[float, ...] = (),
    ) -> "Items":
        """`spans` has the ends of each item's scale, if they are known. So may `ends`, for all."""
        wild = _wild_cells(answers)
        tame = np.where(wild, np.nan, answers)
        if not ends and (deviations := _deviations_if_unlike(tame)) is not None:
            slopes = signs / deviations
            return cls(answers, wild, slopes, -np.nanmean(tame * slopes, axis=0), True)
        least, most, span = np.nanmin(tame, axis=0), np.nanmax(tame, axis=0), None
        has_steps = ((least < tame) & (tame < most)).any(axis=0)
        if abs(np.r_[least, most]).max() <= _TOP_RATING and not np.nan_to_num(tame % 1).any():
            # A rating starts at 1 or lower, whether or not anybody went so low.
            least[has_steps] = least[has_steps].clip(max=1)
            span = float(least.min()), float(most.max())
        # An item in which nobody gave the top answer has the range of the others, and a stray
        # value in one item moves no range.
        for own, outward in ((least, -1), (most, 1)) if has_steps.any() else ():
            own[has_steps] = outward * np.sort(outward * own[has_steps])[-2:][0]
        if ends:
            has_steps |= most > 1
            least[has_steps], most[has_steps] = ends
            span = float(least.min()), float(most.max())
        elif span and has_steps.any():
            ends = float(least[has_steps][0]), float(most[has_steps][0])
        sums = [sum(own) if own else both for own, both in zip(spans, least + most, strict=True)]
        return cls(answers, wild, signs, np.where(signs < 0, sums, 0), span=span, ends=ends)

    @property
    def values(self) -> np.ndarray:
        return self.answers * self.slopes + self.offsets

    def means(self, kept: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Of the rows that answered at least half of them."""
        values = np.ma.masked_invalid(self.values[:, kept])
        has_enough = 2 * values.count(axis=1) >= values.shape[1]
        return np.where(has_enough, values.mean(axis=1).filled(np.nan), np.nan)


def held_out_figures(
    values: np.ndarray,
    tests: Sequence[np.ndarray],
    count: int,
    precedence: np.ndarray,
    fixed: np.ndarray,
) -> np.ndarray:
    """The alpha of so many items and how they follow the full scale, in the rows of the `tests`.

    The other rows turn those that are not `fixed`, and choose by `precedence`, then typicality.
    """
    found = []
    for test in tests:
        signs = (first := Scale.of(values[~test])).agreeing_signs()
        signs = np.where(fixed, 1, signs * (np.sign(signs @ fixed) or 1))
        order = np.lexsort((-np.nan_to_num(first.turned(signs).with_rest(), nan=-1), -precedence))
        kept, second = order.argsort() < count, Scale.of(values[test]).turned(signs)
        found.append((second.alpha(kept), second.short_with_full(kept)))
    return np.ma.masked_invalid(found).mean(axis=0).filled(np.nan)


def _wild_cells(values: np.ndarray) -> np.ndarray:
    if len(values) < MIN_SUPPORT:
        return np.zeros(values.shape, dtype=bool)
    distances = np.nan_to_num(abs(values - np.nanmedian(values, axis=0)))
    usual = np.sort(distances, axis=0)[-MIN_SUPPORT]
    return (distances > _WILD * usual) & (usual > 0)


def _deviations_if_unlike(values: np.ndarray) -> np.ndarray | None:
    """What to divide the items by, unless they have a common unit."""
    sizes = np.nanmax(abs(values), axis=0)
    deviations = np.nanstd(values / sizes, axis=0) * sizes
    return None if deviations.max() <= _SAME_UNIT * deviations.min() else deviations


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)
