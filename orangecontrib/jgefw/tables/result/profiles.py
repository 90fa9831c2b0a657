"""What sets each group of rows apart from all rows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np
import scipy.sparse as sp
from Orange.data import Variable
from sklearn.metrics import adjusted_mutual_info_score

from ...linalg.arrays import dense, even_sample
from ...methods.fitting import SteeredFit
from ...tuning import MIN_MEASURED_VALUES
from ..names import shortened
from ..notices import figure
from ..reading.schema import Column, Role
from ..reading.wording import is_yes
from ..recipe import ReadAs
from .analysis import Analysis
from .choice import Profile

MAX_PROFILED, MAX_DESCRIBED, MAX_KEPT_PROFILED = 50, 10, 200
_MAX_ANSWERS = 4
_MAX_NAME_LENGTH = 70
NOTABLE = 0.4  # standard deviations
# A group has one value if so many of its rows agree, and so few others do.
NEARLY_ALL, FEWEST_ROWS, _FEW_OTHERS = 0.85, 4, 1 / 3
# Adjusted mutual information, on at most so many metas, of so many values, and so many rows.
_MATCH, _MAX_METAS, _MAX_LEVELS, _ROWS_TO_MATCH = 0.8, 50, 50, 2000


def profile_groups(
    analysis: Analysis, labels: np.ndarray, meta: Variable | None
) -> tuple[Profile, ...]:
    """Some columns as description, then those that set the groups apart, and any other kept ones.

    `labels` are of the scored rows. A row without a group has the number after the last.
    """
    columns, steered, count = analysis.columns, analysis.steered, analysis.groups.count
    if count < 2:
        return ()
    short, prepared = partial(columns.names.short, limit=_MAX_NAME_LENGTH), steered.fit.prepared
    described = []
    for column, role in islice(_describing(analysis, meta), MAX_PROFILED):
        if np.isfinite(values := column.read(columns.data)[analysis.matrix.rows]).any():
            own = _profiles(column, short(column.name), values, labels, count)
            described.append([replace(profile, role=role, describes=True) for profile in own])
    described.sort(key=lambda own: (own[0].role == Role.LEFT_OUT, -abs(own[0].shifts).max()))
    n_always = sum(own[0].role != Role.LEFT_OUT for own in described)
    profiles = [*chain(*described[: max(MAX_DESCRIBED, n_always)])]

    kept, telling = columns.fitted(analysis.kept).tolist(), telling_columns(steered, labels)
    for i in dict.fromkeys([*telling, *kept[:MAX_KEPT_PROFILED]]):
        column, values = columns.scored[i], dense(prepared.raw[:, [i]]).ravel().astype(float)
        if np.isfinite(values).any():
            name, sampled = short(column.name), labels[prepared.sampled]
            own = _profiles(column, name, values, sampled, count, telling.get(i))
            role = "kept" if i in kept else ""
            profiles += (replace(p, role=role, tells=i in telling) for p in own)
    return tuple(profiles)


def _describing(analysis: Analysis, meta: Variable | None) -> Iterator[tuple[Column, str]]:
    columns = analysis.columns
    roles = dict.fromkeys([] if meta is None else [meta.name], "meta")
    roles |= dict.fromkeys((target.name for target in columns.data.domain.class_vars), "target")
    roles |= {columns.schema[j].name: Role.LEFT_OUT for j in columns.schema.having(Role.LEFT_OUT)}
    variables = (columns.data.domain[name] for name in roles)
    yield from ((Column.of(v), roles[v.name]) for v in variables if v.is_primitive())


def matching_meta(analysis: Analysis) -> Variable | None:
    """A meta that the groups follow, as they do when a batch dominates the table."""
    data, some = analysis.columns.data, even_sample(len(analysis.matrix.rows), _ROWS_TO_MATCH)
    taken = analysis.recipe.adjust_for
    metas = [
        meta
        for meta in data.domain.metas
        if not (meta.is_continuous or meta.name in taken or meta.name.startswith("Cluster"))
    ]
    for meta in metas[:_MAX_METAS] if analysis.groups.count > 1 else ():
        cells = data.get_column(meta)[analysis.matrix.rows[some]].astype(str)
        codes, labels = np.unique(cells, return_inverse=True)[1], analysis.groups.labels[some]
        has_few = 1 <= codes.max() < min(_MAX_LEVELS, len(some) / 5)
        if has_few and adjusted_mutual_info_score(codes, labels, average_method="min") >= _MATCH:
            return meta
    return None


def telling_columns(steered: SteeredFit, labels: np.ndarray) -> dict[int, np.ndarray]:
    """The columns of the fit that set a group apart, the clearest first, with their shifts.

    These are from the table as it was judged: adjusted, and with wild values tamed.
    """
    prepared, groups = steered.fit.prepared, steered.groups
    unit = prepared.unit.of_variables(steered.fit.screening.candidates)
    members = labels[prepared.rows, None] == np.arange(groups.count)
    sizes = np.maximum(members.sum(axis=0), 1)
    shifts = unit.matrix.tdot(members * (np.sqrt(len(members)) / sizes))
    squares = unit.summed(shifts**2)
    # Each group gets its turn, or a small one would be left with nothing to say.
    places = (-squares).argsort(axis=0).argsort(axis=0).min(axis=1)
    chosen = np.argsort(places, kind="stable")[:MAX_PROFILED]
    is_notable = (squares[chosen].max(axis=1) >= NOTABLE**2) | (places[chosen] == 0)
    chosen = chosen[is_notable | groups.by_graph]
    chosen = chosen[np.argsort(-squares[chosen] @ sizes, kind="stable")]
    return dict(zip(unit.variables[chosen].tolist(), shifts[unit.starts[chosen]], strict=True))


def _profiles(
    column: Column,
    name: str,
    values: np.ndarray,
    labels: np.ndarray,
    count: int,
    judged: np.ndarray | None = None,
) -> list[Profile]:
    """A share is of all rows. A number may have `judged` shifts."""
    known, answers = np.isfinite(values), column.classes
    n_rows = np.maximum(np.bincount(labels, minlength=count + 1), 1)
    values, labels = values[known], labels[known]
    codes, level = np.unique(values, return_inverse=True)
    counts = sp.csr_array((np.ones(len(level)), (labels, level)), (count + 1, len(codes)))
    if not answers:
        return [_of_numbers(column, name, codes, counts, n_rows, judged)]

    overall, counts = counts.sum(axis=0) / len(known), counts.toarray()[:-1]
    shares, has_rows = counts / n_rows[:-1, None], counts.any(axis=1)
    gaps = (shares - overall) / np.sqrt(np.maximum(overall * (1 - overall), 1e-9))
    gaps *= has_rows[:, None]
    labeled = [shortened(answers[code]) for code in codes]

    def of_answer(k: int) -> Profile:
        typical, traits = [], []
        for own, gap, is_known in zip(shares, gaps[:, k], has_rows, strict=True):
            told = k if gap >= 0 or len(codes) != 2 else 1 - k
            typical.append(f"{own[k]:.0%}" if is_known else "")
            seldom = "seldom " * bool(gap < 0 and told == k)
            traits.append(f"{seldom}{name} = {labeled[told]} ({own[told]:.0%})")
        title, exact = f"{name} = {labeled[k]}", np.zeros(count, bool)
        return Profile(name, title, f"{overall[k]:.0%}", typical, gaps[:, k], traits, exact)

    if len(codes) == 2:
        return [of_answer(max((0, 1), key=lambda k: (is_yes(labeled[k]), -overall[k])))]
    # Each group offers its most telling answer, and the clearest of those are shown.
    telling, clearest = (gaps * shares).argmax(axis=1), gaps.max(axis=0)
    offered = sorted({*telling.tolist()}, key=lambda k: -clearest[k])[:_MAX_ANSWERS]
    return [of_answer(k) for k in offered if k == offered[0] or clearest[k] >= NOTABLE]


def _of_numbers(
    column: Column,
    name: str,
    values: np.ndarray,
    counts: sp.csr_array,
    n_rows: np.ndarray,
    shifts: np.ndarray | None,
) -> Profile:
    """`counts` says how often each group has each of the distinct `values`, and last the rest."""
    totals, n_all, counts, n_rows = counts.sum(axis=0), n_rows.sum(), counts[:-1], n_rows[:-1]
    sizes, variable = counts.sum(axis=1), column.variable
    means, mean = counts @ values / np.maximum(sizes, 1), np.average(values, weights=totals)
    units = (values - mean) / (abs(values - mean).max() or 1)
    units /= np.sqrt(np.average(units**2, weights=totals)) or 1
    plain, squares = (counts @ units**power / np.maximum(sizes, 1) for power in (1, 2))
    shifts, spreads = plain if shifts is None else shifts, np.sqrt((squares - plain**2).clip(0))
    text = variable.str_val if variable.is_time else figure
    typical = [text(own) if size else "" for own, size in zip(means, sizes, strict=True)]

    commonest = np.ravel(counts.argmax(axis=1))
    agreeing = counts.max(axis=1).toarray().ravel()
    elsewhere = (totals[commonest] - agreeing) / np.maximum(n_all - n_rows, 1)
    exact = agreeing >= np.maximum(NEARLY_ALL * n_rows, FEWEST_ROWS)
    exact &= agreeing / n_rows - elsewhere >= 1 - _FEW_OTHERS
    exact &= column.recoding.kind == ReadAs.NUMBERS and len(values) >= MIN_MEASURED_VALUES
    traits = [f"{'high' if shift > 0 else 'low'} {name}" for shift in shifts]
    for group in np.flatnonzero(exact):
        share = (
            "all" if agreeing[group] == n_rows[group] else f"{agreeing[group] / n_rows[group]:.0%}"
        )
        traits[group] = f"{name} = {values[commonest[group]]:.10g} in {share}"
    return Profile(name, name, text(mean), typical, shifts, traits, exact, spreads)
