"""The names that the user gave to groups, and how each finds its group in another result."""

from collections.abc import Sequence

import numpy as np
from Orange.data.util import get_unique_names

from ...linalg.arrays import dense
from ...methods.fitting import SteeredFit
from ..reading.schema import Schema
from ..recipe import GroupName, Landmark
from .profiles import telling_columns

_MAX_LANDMARKS = 20
# Two groups of one size that merge end up half way.
_SAME_GROUP = 1 / 3
# In place of an answer: a number's distance from its mean, which tells one ring from another.
_DISTANCE = ""


def group_names(steered: SteeredFit, schema: Schema, saved: Sequence[GroupName]) -> list[str]:
    """Each group's own name, or else its number."""
    given = {_find(steered, schema, own.landmarks): own.name for own in saved}
    taken = [name for group, name in given.items() if group is not None]
    numbered = (get_unique_names(taken, f"C{i + 1}") for i in range(steered.groups.count))
    return [given.get(group, name) for group, name in enumerate(numbered)]


def renamed(
    steered: SteeredFit, schema: Schema, saved: Sequence[GroupName], group: int, name: str
) -> tuple[GroupName, ...]:
    """An empty name takes the group's away. One that is taken gets a number.

    Names that have lost their group are forgotten.
    """
    found = [(_find(steered, schema, own.landmarks), own) for own in saved]
    others = [own for its_group, own in found if its_group not in (None, group)]
    name = " ".join(name.split())
    name = name and get_unique_names([own.name for own in others], name)
    if name in ("", f"C{group + 1}"):
        return tuple(others)
    return *others, GroupName(name, _landmarks(steered, schema, group))


def _landmarks(steered: SteeredFit, schema: Schema, group: int) -> tuple[Landmark, ...]:
    labels = steered.groups.labels[steered.fit.prepared.sampled]
    columns = schema.part(telling_columns(steered, steered.groups.labels))
    keys = [(c.name, answer) for c in columns for answer in c.classes.values() or [None]]
    if steered.groups.by_graph:
        keys += [(c.name, _DISTANCE) for c in columns]
    means, deviations = _means(steered, schema, keys)
    shifts = np.nan_to_num((means - means[group]) / deviations)
    # Each other group gets its turn to be told from this one.
    places = (-abs(shifts[np.unique(labels[labels != group])])).argsort(axis=1).argsort(axis=1)
    usable = np.flatnonzero(np.isfinite(means[group] / deviations))
    best = usable[places.min(axis=0, initial=len(keys))[usable].argsort()[:_MAX_LANDMARKS]]
    gap = np.delete(np.sqrt((shifts[:, best] ** 2).mean(axis=1)), group).min()
    units = deviations * max(gap, 1e-9)
    found = zip(keys, means[group].tolist(), units.tolist(), strict=True)
    landmarks = [Landmark(name, answer, mean, unit) for (name, answer), mean, unit in found]
    return tuple(landmarks[k] for k in best)


def _find(steered: SteeredFit, schema: Schema, landmarks: Sequence[Landmark]) -> int | None:
    """The one group that is where the named one was. If that has split, there is none."""
    if steered.groups.count < 2 or not landmarks:
        return None
    center, units = np.array([(own.mean, own.unit) for own in landmarks]).T
    means = _means(steered, schema, [(own.feature, own.answer) for own in landmarks])[0]
    squares = ((means - center) / units) ** 2
    n_present = np.isfinite(squares).sum(axis=1)
    is_near = np.nansum(squares, axis=1) < _SAME_GROUP**2 * n_present
    found = np.flatnonzero(is_near & (2 * n_present >= len(landmarks)))
    return int(found[0]) if len(found) == 1 else None


def _means(
    steered: SteeredFit, schema: Schema, keys: Sequence[tuple[str, str | None]]
) -> tuple[np.ndarray, np.ndarray]:
    """Of each group, and the deviation of all rows. They are NaN for what is not scored."""
    prepared, count = steered.fit.prepared, steered.groups.count
    means, deviations = np.full((count, len(keys)), np.nan), np.full(len(keys), np.nan)
    for k, (name, answer) in enumerate(keys):
        if (i := schema.places.get(name)) is None:
            continue
        values, answers = dense(prepared.raw[:, [i]]).ravel(), schema[i].classes
        if (not answer) == bool(answers):
            continue
        known = ~np.isnan(values)
        values, labels = values[known], steered.groups.labels[prepared.sampled][known]
        if answers:
            values = np.isin(values, [code for code, own in answers.items() if own == answer])
        elif answer == _DISTANCE and len(values):
            values = abs(values - values.mean())
        sizes = np.bincount(labels, minlength=count)
        means[:, k] = np.bincount(labels, values, count) / np.where(sizes, sizes, np.nan)
        deviations[k] = (len(values) and values.std()) or np.nan
    return means, deviations
