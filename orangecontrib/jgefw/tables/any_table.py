"""What it takes to work on any of Orange's tables: a single row, a sparse one, or another file."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain, Instance, Table, Variable


def as_table(rows: Table | Instance) -> Table:
    """Orange calls a `compute_value` with a single row too, and then expects a single value."""
    return Table.from_list(rows.domain, [rows]) if isinstance(rows, Instance) else rows


def feature_indices(domain: Domain, names: Iterable[str]) -> dict[str, int]:
    """Names that are not those of features are passed over."""
    places = {name: domain.index(name) for name in names if name in domain}
    return {name: j for name, j in places.items() if 0 <= j < len(domain.attributes)}


def as_sparse(variable: Variable) -> Variable:
    """Orange takes density from the variables: under plain ones a sparse matrix turns dense."""
    if not variable.sparse:
        variable = variable.copy(variable.compute_value)
        variable.sparse = True
    return variable


def rows_with_values(X: Any) -> np.ndarray:
    gaps = (X != X).sum(axis=1)  # unlike isnan, this works on sparse matrices too
    return np.flatnonzero(np.asarray(gaps).ravel() < X.shape[1])


def with_metas(data: Table, added: dict[Variable, np.ndarray]) -> Table:
    """A new domain would have every row worked out again, which takes seconds if they are wide."""
    columns, domain = np.column_stack([np.empty((len(data), 0)), *added.values()]), data.domain
    table = data[:]
    with table.unlocked_reference():
        if sp.issparse(data.metas):
            table.metas = sp.hstack([data.metas, columns], format="csr")
        else:
            table.metas = np.hstack([data.metas, columns]) if domain.metas else columns
    table.domain = Domain(domain.attributes, domain.class_vars, (*domain.metas, *added))
    return table
