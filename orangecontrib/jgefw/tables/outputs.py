"""The tables that leave the add-on. They are derived by `transform`, which keeps the input's
class, row ids and weights."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    Variable,
)
from Orange.data.util import get_unique_names


def reduced_table(data: Table, features: Sequence[Variable]) -> Table:
    """`data` with only these features, in this order, and all its targets and metas."""
    return data.transform(_domain(data, features, data.domain.metas))


def annotated_table(data: Table, rows: np.ndarray, labels: np.ndarray) -> Table:
    """`data` with a meta attribute that holds the group of each of `rows`, as k-Means adds."""
    groups, codes = np.unique(labels, return_inverse=True)
    column = np.full(len(data), np.nan)
    column[rows] = codes
    cluster = DiscreteVariable(
        get_unique_names(data.domain, "Cluster"), [f"C{i + 1}" for i in range(len(groups))]
    )
    domain = _domain(data, data.domain.attributes, (*data.domain.metas, cluster))
    table = data.transform(domain)
    with table.unlocked(table.metas):
        table.set_column(cluster, column)
    return table


def scores_table(
    names: Sequence[str], numbers: dict[str, np.ndarray], selected: np.ndarray, notes: Sequence[str]
) -> Table:
    """One row per feature, laid out like Rank's Scores."""
    variables = [
        ContinuousVariable(name, number_of_decimals=0 if name == "Rank" else 3) for name in numbers
    ]
    domain = Domain(
        [*variables, DiscreteVariable("Selected", ("No", "Yes"))],
        metas=[StringVariable("Feature"), StringVariable("Note")],
    )
    X = np.column_stack([*numbers.values(), selected]).astype(float)
    table = Table.from_numpy(domain, X, metas=np.array([names, notes], dtype=object).T.copy())
    table.name = "Feature Scores"
    return table


def _domain(data: Table, features: Sequence[Variable], metas: Sequence[Variable]) -> Domain:
    if sp.issparse(data.X):
        features = [_as_sparse(feature) for feature in features]
    return Domain(features, data.domain.class_vars, metas)


def _as_sparse(variable: Variable) -> Variable:
    """Orange takes density from the variables: under plain ones a sparse matrix turns dense."""
    if not variable.sparse:
        variable = variable.copy(variable.compute_value)
        variable.sparse = True
    return variable
