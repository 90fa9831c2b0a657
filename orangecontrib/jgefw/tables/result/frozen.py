"""A choice of features that is kept by name and type, to be applied to other tables."""

from collections.abc import Iterable, Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Domain, Table, Variable

from ..any_table import feature_indices
from ..reading.non_measurements import is_bag_of_words
from ..reading.schema import original
from ..recipe import FrozenFeature

Frozen = Sequence[FrozenFeature]


def kind(variable: Variable) -> str:
    """Saved in workflows, so the spelling is fixed."""
    if variable.is_time:
        return "time"
    if variable.is_continuous:
        return "numeric"
    return "categorical" if variable.is_discrete else "text"


def freeze(variables: Iterable[Variable]) -> tuple[FrozenFeature, ...]:
    return tuple(FrozenFeature(variable.name, kind(variable)) for variable in variables)


def find_frozen(frozen: Frozen, domain: Domain) -> dict[str, int]:
    """The index of each that `domain` has as a feature of the same type."""
    kinds = {own.name: own.kind for own in frozen}
    features = feature_indices(domain, kinds)
    return {name: j for name, j in features.items() if _of_kind(domain[j], kinds[name]) is not None}


def not_found(frozen: Frozen, domain: Domain) -> list[FrozenFeature]:
    found = find_frozen(frozen, domain)
    return [own for own in frozen if own.name not in found]


def frozen_variables(frozen: Frozen, data: Table) -> list[Variable]:
    """The features, with a new one for each word that these documents lack."""
    found = find_frozen(frozen, data.domain)
    variables = {f.name: _of_kind(data.domain[f.name], f.kind) for f in frozen if f.name in found}
    variables |= {name: ContinuousVariable(name) for name in absent_counts(frozen, data)}
    return [variables[own.name] for own in frozen if own.name in variables]


def absent_counts(frozen: Frozen, data: Table) -> list[str]:
    """A table of counts has no column for what never occurs."""
    absent = [own.name for own in frozen if own.kind == "numeric" and own.name not in data.domain]
    return absent if absent and (sp.issparse(data.X) or is_bag_of_words(data.domain)) else []


def repick(
    frozen: Frozen, domain: Domain, features: list[int], picked: bool, ranks: np.ndarray
) -> tuple[FrozenFeature, ...]:
    """Add or drop some features and put the best first. Those that `domain` lacks are kept."""
    changed = {own.name: own for own in freeze(domain.attributes[j] for j in features)}
    edited = [own for own in frozen if own.name not in changed]
    if picked:
        edited += changed.values()
    places = {name: ranks[j] for name, j in find_frozen(edited, domain).items() if ranks[j] > 0}
    return tuple(sorted(edited, key=lambda own: places.get(own.name, np.inf)))


def _of_kind(feature: Variable, wanted: str) -> Variable | None:
    """Labels that were chosen as categories stay so, even if they are scored as numbers."""
    return next(
        (v for v in (feature, original(feature)) if v is not None and kind(v) == wanted), None
    )
