"""Reduced Data. It is derived by `transform`, which keeps the input's class, ids and weights."""

from collections.abc import Collection, Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain, Instance, Table, Variable
from Orange.data.util import get_unique_names

from ..any_table import as_sparse
from ..reading.columns import Columns
from ..reading.schema import original
from .positions import named_by_numbers


def reduced_table(
    data: Table, features: Sequence[Variable], identifiers: Collection[int] = ()
) -> Table:
    """`data` with only these features, in this order, and all its targets and metas.

    The `identifiers` that are not among them become metas. A feature that it lacks is zero.
    One that was derived from a column of `data` gets a name of its own, and that column is a meta.
    """
    domain, names = data.domain, {feature.name for feature in features}
    derived = {f.name for f in features if (own := original(f)) is not None and own.name == f.name}
    labels = [domain.attributes[j] for j in sorted(identifiers) if j < len(domain.attributes)]
    labels = [label for label in labels if label.name not in names]
    metas = (*domain.metas, *labels, *(v for v in domain.attributes if v.name in derived))
    features = [_renamed(f, domain) if f.name in derived else f for f in features]
    filled = [
        f if f.name in domain or original(f) is not None else f.copy(_zeros) for f in features
    ]
    table = data.transform(_domain(data, filled, metas))
    if any(feature.compute_value is _zeros for feature in filled):
        # A model would not know its own feature under another `compute_value`.
        table.domain = _domain(data, features, metas)
    return table


def kept_table(data: Table, columns: Columns | None, features: list[Variable]) -> Table | None:
    """Best first, but a spectrum's bands in the file's order. IDs and the like become metas."""
    if not features:
        return None
    if columns and all(f.name in data.domain for f in features) and len(named_by_numbers(columns)):
        features = sorted(features, key=lambda feature: data.domain.index(feature.name))
    if columns is None:
        return reduced_table(data, features)
    return reduced_table(columns.source, features, columns.identifiers)


def _domain(data: Table, features: Sequence[Variable], metas: Sequence[Variable]) -> Domain:
    if sp.issparse(data.X):
        features = [as_sparse(feature) for feature in features]
    return Domain(features, data.domain.class_vars, metas)


def _renamed(feature: Variable, domain: Domain) -> Variable:
    name = f"{feature.name} ({'number' if feature.is_continuous else 'category'})"
    return feature.copy(feature.compute_value, name=get_unique_names(domain, name))


def _zeros(rows: Table | Instance) -> np.ndarray | float:
    return np.zeros(len(rows)) if isinstance(rows, Table) else 0
