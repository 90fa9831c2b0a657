"""Themes: families of variables that measure the same thing.

Varimax on the leading components gives too many of them. Each variable then joins the theme whose
other members it follows best, and themes that measure the same thing are merged, unless their
number was given.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ..linalg.centered import Centered, whitener
from ..preparation.encoding import Encoded
from ..preparation.overlap import columns_of
from ..progress import SILENT, Reporter
from ..ranking.layout import Layout
from ..ranking.steering import AUTO, Mark, Steering
from ..relatedness.relations import Kind
from ..relatedness.screen import Screening, Status
from ..tuning import MAX_COMPONENTS, SAME_THEME, THEME_MEMBER

MAX_THEMES = MAX_COMPONENTS
# Limits of time.
_MANY_VARIABLES, _MAX_THEMES_OF_MANY = 1000, 20
_MAX_ROUNDS, _POWER_STEPS = 8, 30


@dataclass(frozen=True)
class Themes:
    """For each variable of the table: its theme, largest first, or -1; its correlation with the
    theme's other members; and whether it rises (1) or falls (-1) with the theme, or is 0 as a
    variable with several categories does neither. If they `may_be_more`, a limit was reached.
    """

    of: np.ndarray
    strength: np.ndarray
    sign: np.ndarray
    may_be_more: bool = False

    @classmethod
    def none(cls, n_variables: int) -> "Themes":
        return cls(np.full(n_variables, -1), np.zeros(n_variables), np.zeros(n_variables, int))

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.of[self.of >= 0])

    def members(self, theme: int) -> np.ndarray:
        """Strongest first."""
        members = np.flatnonzero(self.of == theme)
        return members[np.argsort(-self.strength[members], kind="stable")]

    def most_typical(self, count: int, steering: Steering, spare: np.ndarray) -> np.ndarray:
        """So many of each theme's strongest members, theme by theme, the always kept ones first.

        Copies and totals, which are `spare`, come late, and those that are never kept last.
        """
        always, never = (steering.mask(mark, len(self.of)) for mark in (Mark.ALWAYS, Mark.NEVER))
        order = np.lexsort((-self.strength, spare, never, ~always, self.of))
        themes = self.of[order]
        return order[(themes >= 0) & (np.arange(len(order)) - themes.searchsorted(themes) < count)]


def find_themes(
    unit: Encoded, screening: Screening, layout: Layout, wanted: int | str, report: Reporter
) -> Themes:
    """A copy agrees with its source whatever else it measures, so it has no say.

    It goes where its source goes, and if that is nowhere, the two are a theme.
    """
    trusted = screening.status >= Status.UNTESTED
    copies = {
        own.variable: own.sources[0]
        for own in screening.relations
        if own.kind in (Kind.COPY, Kind.FORMULA) and len(own.sources) == 1 and trusted[own.variable]
    }
    trusted[list(copies)] = False
    most = MAX_THEMES if trusted.sum() <= _MANY_VARIABLES else _MAX_THEMES_OF_MANY
    found = _themes_among(trusted, unit, layout, wanted, most, report)
    if not copies:
        return found
    of, strength, sign = found.of.copy(), found.strength.copy(), found.sign.copy()
    for copy, source in copies.items():
        if of[source] < 0 and of.max() + 1 < (most if wanted == AUTO else int(wanted)):
            of[source] = of.max() + 1
        of[copy], strength[copy] = of[source], strength[source]
    is_twin = np.isin(np.arange(len(of)), [*copies.items()]) & (of >= 0)
    among_twins = np.full(len(of), -1)
    among_twins[is_twin] = np.unique(of[is_twin], return_inverse=True)[1]
    relative = given_themes(unit, among_twins).sign
    for copy, source in copies.items():
        sign[source] = sign[source] or relative[source]
        sign[copy] = sign[source] * relative[source] * relative[copy]
    numbers = np.argsort(-np.bincount(of[of >= 0]), kind="stable").argsort()
    return Themes(np.r_[numbers, -1][of], strength, sign, found.may_be_more)


def _themes_among(
    trusted: np.ndarray,
    unit: Encoded,
    layout: Layout,
    wanted: int | str,
    most: int,
    report: Reporter,
) -> Themes:
    if trusted.sum() < 2:
        return Themes.none(len(trusted))
    components = layout.components
    columns = _Columns.of(unit, trusted[unit.variables], report.paused())
    count = min(int((components.variances > 1).sum()), 2 * layout.n_above_noise + 1, most)
    count = max(count if wanted == AUTO else min(int(wanted), MAX_THEMES, trusted.sum() // 2), 1)
    loadings = columns.tdot(components.scores[:, :count] / np.sqrt(components.variances[:count]))
    loadings = loadings @ _varimax(loadings)
    theme = columns.summed(loadings**2).argmax(axis=1)

    for done in range(_MAX_ROUNDS):
        report(done / _MAX_ROUNDS)
        sums = _Sums.of(columns, theme, loadings)
        before, (theme, strength), loadings = theme, sums.best_themes(), sums.products
        may_merge = wanted == AUTO and 0 < done < _MAX_ROUNDS - 1
        if may_merge and (merger := sums.merger()) is not None:
            theme = np.where(theme < 0, -1, abs(merger).argmax(axis=1)[theme])
            loadings = loadings @ merger
        elif done and np.mean(theme != before) < 0.02:
            break

    sizes = np.bincount(theme + 1, minlength=loadings.shape[1] + 1)[1:]
    totals = np.bincount(theme + 1, strength, len(sizes) + 1)[1:]
    numbers = np.where(sizes > 1, np.lexsort((-totals, -sizes)).argsort(), -1)
    themes = Themes.none(len(trusted))
    themes.of[columns.variables] = np.r_[numbers, -1][theme]
    may_be_more = wanted == AUTO and layout.n_above_noise > most
    return replace(columns.filled(themes, theme, strength, loadings), may_be_more=may_be_more)


def given_themes(unit: Encoded, of: np.ndarray) -> Themes:
    """With these members, however little they have in common. Each must be in `unit`."""
    themes = replace(Themes.none(len(of)), of=of)
    if of.max() < 0:
        return themes
    columns = _Columns.of(unit, of[unit.variables] >= 0, SILENT)
    theme = of[columns.variables]
    # Power iteration toward each theme's first principal component.
    members = theme[columns.owner, None] == np.arange(of.max() + 1)
    loadings = np.random.default_rng(0).normal(size=members.shape)
    for _ in range(_POWER_STEPS):
        loadings = columns.correlated(loadings * members / abs(loadings).max(axis=0))
    sums = _Sums.of(columns, theme, loadings)
    return columns.filled(themes, theme, sums.strengths()[range(len(theme)), theme], sums.products)


@dataclass(frozen=True)
class _Columns:
    """The columns Z @ `mixing`, of which each of the `variables` has an orthonormal set."""

    Z: Centered
    mixing: sparse.csr_array
    variables: np.ndarray
    owner: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, unit: Encoded, chosen: np.ndarray, report: Reporter) -> "_Columns":
        Z, widths = unit.matrix, np.bincount(unit.owner)
        plain, several = (
            np.flatnonzero(chosen & (widths == 1)),
            np.flatnonzero(chosen & (widths > 1)),
        )
        blocks = [sparse.eye_array(len(plain))]
        for variable in several:
            report.stop_if_asked()
            cells = Z.columns(columns_of(unit, variable[None])[0]).dense()
            blocks.append(whitener(cells.T @ cells))
        variables = np.r_[plain, several]
        picking = sparse.eye_array(Z.shape[1], format="csc")[:, columns_of(unit, variables)[0]]
        widths = np.array([1] * len(plain) + [block.shape[1] for block in blocks[1:]])
        mixing = sparse.csr_array(picking @ sparse.block_diag(blocks))
        owner = np.arange(len(widths)).repeat(widths)
        return cls(Z, mixing, unit.variables[variables], owner, widths.cumsum() - widths)

    def tdot(self, right: np.ndarray) -> np.ndarray:
        return self.mixing.T @ self.Z.tdot(right)

    def correlated(self, weights: np.ndarray) -> np.ndarray:
        return self.tdot(self.Z.dot(self.mixing @ weights))

    def filled(
        self, themes: Themes, theme: np.ndarray, strength: np.ndarray, loadings: np.ndarray
    ) -> Themes:
        """With the strength and the sign of each member."""
        signs = np.where(loadings[self.starts, theme] < 0, -1, 1) * (np.bincount(self.owner) == 1)
        is_member = themes.of[self.variables] >= 0
        themes.strength[self.variables] = strength * is_member
        themes.sign[self.variables] = signs * is_member
        return themes

    def summed(self, per_column: np.ndarray) -> np.ndarray:
        is_plain = len(self.starts) == len(self.owner)
        return per_column if is_plain else np.add.reduceat(per_column, self.starts)


@dataclass(frozen=True)
class _Sums:
    """Each theme as the sum of its members, all of length 1 and turned the same way.

    `weights` makes the sums, `products` has the columns' products with them, and `between` their
    products with each other.
    """

    columns: _Columns
    weights: np.ndarray
    products: np.ndarray
    between: np.ndarray

    @classmethod
    def of(cls, columns: _Columns, theme: np.ndarray, loadings: np.ndarray) -> "_Sums":
        weights = loadings * (theme[columns.owner, None] == np.arange(loadings.shape[1]))
        lengths = np.sqrt(columns.summed((weights**2).sum(axis=1)))
        weights /= np.maximum(lengths, 1e-30)[columns.owner, None]
        products = columns.correlated(weights)
        return cls(columns, weights, products, weights.T @ products)

    def strengths(self) -> np.ndarray:
        """How well each variable follows the other members of each theme."""
        columns, others = self.columns, self.products - self.weights
        lengths = self.between.diagonal() - columns.summed(self.weights * (self.products + others))
        shares = columns.summed(others**2) / np.where(lengths > 1e-3, lengths, np.inf)
        by_chance = (np.bincount(columns.owner) - 1) / columns.Z.shape[0]
        return np.sqrt(np.clip(shares - by_chance[:, None], 0, 1))

    def best_themes(self) -> tuple[np.ndarray, np.ndarray]:
        """For each variable, the theme whose other members it follows best, and how well."""
        strengths, least = self.strengths(), max(THEME_MEMBER, 3 / np.sqrt(self.columns.Z.shape[0]))
        strength = strengths.max(axis=1)
        return np.where(strength > least, strengths.argmax(axis=1), -1), strength

    def merger(self) -> np.ndarray | None:
        """The matrix that adds each theme to its closest, if the two measure the same thing."""
        sizes = (self.weights**2).sum(axis=0).round()
        pairs = np.outer(sizes, sizes) - np.diag(sizes)
        # Mean correlations: between two themes' members, against those within each.
        means = (self.between - np.diag(sizes)) / np.maximum(pairs, 1)
        within = np.sqrt(np.where(means.diagonal() > 1e-3, means.diagonal(), np.inf))
        likeness = abs(means) / np.outer(within, within) * (1 - np.eye(len(sizes)))
        if likeness.max() < SAME_THEME:
            return None
        merger = np.eye(len(sizes))
        while likeness.max() >= SAME_THEME:
            a, b = np.unravel_index(likeness.argmax(), likeness.shape)
            merger[b, b], merger[b, a] = 0, np.sign(means[a, b])
            likeness[[a, b]] = likeness[:, [a, b]] = 0
        return merger


def _varimax(loadings: np.ndarray) -> np.ndarray:
    """The rotation after which each row loads on few columns (Kaiser, 1958)."""
    rotation, before = np.eye(loadings.shape[1]), 0.0
    for _ in range(50):
        turned = loadings @ rotation
        squares = turned * turned
        left, values, right = np.linalg.svd(
            loadings.T @ (turned * (squares - squares.mean(axis=0)))
        )
        rotation = left @ right
        if values.sum() < before * (1 + 1e-4):
            break
        before = values.sum()
    return rotation
