"""What sets each group of rows apart from all rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import scipy.sparse as sp
from Orange.data import Variable
from sklearn.metrics import adjusted_mutual_info_score

from ...linalg.arrays import dense, even_sample
from ...methods.fitting import SteeredFit
from ..names import shortened
from ..notices import figure, listed
from ..reading.schema import Column, Role
from ..recipe import ReadAs
from .analysis import Analysis
from .choice import Profile

MAX_PROFILED, MAX_DESCRIBED = 50, 10
_MAX_TRAITS = 3
_MAX_NAME_LENGTH = 70
_NOTABLE = 0.4  # standard deviations
# A group has one value, or is one stretch, if so many of its rows agree and so few others do.
_NEARLY_ALL, _FEWEST_ROWS, _FEW_OTHERS = 0.85, 4, 1 / 3
# With fewer values, a column is a rating and no measurement. A smaller group has its rows listed.
_FEWEST_VALUES, _FEW_ROWS = 10, 12
# Adjusted mutual information, on at most so many metas, of so many values, and so many rows.
_MATCH, _MAX_METAS, _MAX_LEVELS, _ROWS_TO_MATCH = 0.8, 50, 50, 2000


def profile_groups(
    analysis: Analysis, labels: np.ndarray, meta: Variable | None
) -> tuple[Profile, ...]:
    """Some columns as description, and then those that set the groups apart.

    `labels` are of the scored rows. A row without a group has the number after the last.
    """
    columns, steered, count = analysis.columns, analysis.steered, analysis.groups.count
    if count < 2:
        return ()
    short, prepared = partial(columns.names.short, limit=_MAX_NAME_LENGTH), steered.fit.prepared
    profiles: list[Profile] = []
    for column, role in islice(_describing(analysis, meta), MAX_PROFILED):
        if np.isfinite(values := column.read(columns.data)[analysis.matrix.rows]).any():
            profile = _profile(column, short(column.name), values, labels, count)
            profiles.append(replace(profile, role=role, describes=True))
    profiles.sort(key=lambda p: (p.role == Role.LEFT_OUT, -abs(p.shifts).max()))
    del profiles[MAX_DESCRIBED:]

    kept = set(columns.fitted(analysis.kept))
    for i, shifts in telling_columns(steered, labels).items():
        column, values = columns.scored[i], dense(prepared.raw[:, [i]]).ravel().astype(float)
        profile = _profile(
            column, short(column.name), values, labels[prepared.sampled], count, shifts
        )
        profiles.append(replace(profile, role="kept" if i in kept else ""))
    return tuple(profiles)


def _describing(analysis: Analysis, meta: Variable | None) -> Iterator[tuple[Column, str]]:
    columns = analysis.columns
    roles = dict.fromkeys([] if meta is None else [meta.name], "meta")
    roles |= dict.fromkeys((target.name for target in columns.data.domain.class_vars), "target")
    roles |= {columns.schema[j].name: Role.LEFT_OUT for j in columns.schema.having(Role.LEFT_OUT)}
    variables = (columns.data.domain[name] for name in roles)
    yield from ((Column.of(v), roles[v.name]) for v in variables if v.is_primitive())


def describe_groups(
    analysis: Analysis, labels: np.ndarray, profiles: Sequence[Profile]
) -> list[str]:
    """A sentence for each group, such as `high purchases, low balance`."""
    sentences, scored = [], [profile for profile in profiles if not profile.describes]
    for group in range(analysis.groups.count):
        if group not in labels:
            sentences.append(
                "the kept features cannot tell it from the others; keep more to see it"
            )
            continue
        notable = [p for p in scored if p.exact[group] or abs(p.shifts[group]) >= _NOTABLE]
        notable.sort(key=lambda p: -abs(p.shifts[group]))
        exact = next((p for p in notable if p.exact[group]), None)
        notable.sort(key=lambda p: p is not exact)
        traits = ", ".join(p.traits[group] for p in notable[:_MAX_TRAITS]) or "near the average"
        place = _place(labels == group, analysis.matrix.rows + 1)
        sentences.append(f"{traits}; {place}" if place else traits)
    return sentences


def _place(members: np.ndarray, numbers: np.ndarray) -> str:
    """Where a group is in the file, if it keeps to one stretch, or is small enough to list."""
    # The stretch whose share of the members most exceeds its share of the other rows.
    size, n_others = int(members.sum()), int((~members).sum())
    balance = np.r_[0, np.where(members, n_others, -size).cumsum()]
    stop = int((balance - np.minimum.accumulate(balance)).argmax())
    start = stop - int(balance[stop::-1].argmin())
    inside, stretch = members[start:stop].sum(), f"rows {numbers[start]:,} to {numbers[stop - 1]:,}"
    if _FEWEST_ROWS <= inside == size == stop - start <= _NEARLY_ALL * len(members):
        return stretch
    if size <= _FEW_ROWS:
        return f"row{'s' * (size > 1)} {listed([*map(str, numbers[members])], _FEW_ROWS)}"
    is_narrow = stop - start - inside <= _FEW_OTHERS * n_others
    if is_narrow and n_others > _FEW_ROWS and inside >= _NEARLY_ALL * size:
        return f"{'mostly ' * bool(inside < size)}within {stretch}"
    return ""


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
    chosen = chosen[(squares[chosen].max(axis=1) >= _NOTABLE**2) | (places[chosen] == 0)]
    chosen = chosen[np.argsort(-squares[chosen] @ sizes, kind="stable")]
    return dict(zip(unit.variables[chosen].tolist(), shifts[unit.starts[chosen]], strict=True))


def _profile(
    column: Column,
    name: str,
    values: np.ndarray,
    labels: np.ndarray,
    count: int,
    judged: np.ndarray | None = None,
) -> Profile:
    """A share is of all rows. A number may have `judged` shifts."""
    known, answers = np.isfinite(values), column.classes
    n_rows = np.maximum(np.bincount(labels, minlength=count + 1), 1)
    values, labels = values[known], labels[known]
    codes, level = np.unique(values, return_inverse=True)
    counts = sp.csr_array((np.ones(len(level)), (labels, level)), (count + 1, len(codes)))
    if not answers:
        return _of_numbers(column, name, codes, counts, n_rows, judged)

    def described(tally: np.ndarray, level: int, n: int) -> str:
        return f"{shortened(answers[codes[level]])} ({tally[level] / n:.0%})" if tally.any() else ""

    counts, total = counts.toarray(), len(known)
    tally, counts, n_rows = counts.sum(axis=0), counts[:-1], n_rows[:-1]
    shares, overall = counts / n_rows[:, None], tally / total
    gaps = (shares - overall) / np.sqrt(np.maximum(overall * (1 - overall), 1e-9))
    telling = (gaps * shares).argmax(axis=1)
    shifts = gaps[range(count), telling]
    whole = described(tally, overall.argmax(), total)
    typical = list(map(described, counts, counts.argmax(axis=1), n_rows))
    traits = [f"{name} = {text}" for text in map(described, counts, telling, n_rows)]
    return Profile(name, False, whole, typical, shifts.clip(0), traits, np.zeros(count, bool))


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
    if shifts is None:
        deviation = np.sqrt(np.average((values - mean) ** 2, weights=totals))
        shifts = (means - mean) * (sizes > 0) / (deviation or 1)
    text = variable.str_val if variable.is_time else figure
    typical = [text(own) if size else "" for own, size in zip(means, sizes, strict=True)]

    commonest = np.ravel(counts.argmax(axis=1))
    agreeing = counts.max(axis=1).toarray().ravel()
    elsewhere = (totals[commonest] - agreeing) / np.maximum(n_all - n_rows, 1)
    exact = agreeing >= np.maximum(_NEARLY_ALL * n_rows, _FEWEST_ROWS)
    exact &= agreeing / n_rows - elsewhere >= 1 - _FEW_OTHERS
    exact &= column.recoding.kind == ReadAs.NUMBERS and len(values) >= _FEWEST_VALUES
    traits = [f"{'high' if shift > 0 else 'low'} {name}" for shift in shifts]
    for group in np.flatnonzero(exact):
        share = (
            "all" if agreeing[group] == n_rows[group] else f"{agreeing[group] / n_rows[group]:.0%}"
        )
        traits[group] = f"{name} = {values[commonest[group]]:.10g} in {share}"
    return Profile(name, True, text(mean), typical, shifts, traits, exact)
