"""How much of one variable another accounts for. For two numbers, that is r squared."""

import numpy as np
from scipy.linalg import block_diag

from ..linalg.centered import whitener
from .encoding import Encoded

# Two variables stand in for each other if they correlate at 0.75 or more.
STAND_IN_SHARE = 0.75**2


def overlaps(unit: Encoded, sources: np.ndarray) -> np.ndarray:
    """A row for each variable of `unit`, and a column for each source, counted as `owner` is."""
    columns, widths = columns_of(unit, sources)
    if unit.matrix.gram is None:
        products = unit.matrix.tdot(unit.matrix.columns(columns).dense())
    else:
        products = unit.matrix.gram[:, columns]
    return overlaps_from(unit, products, columns, widths)


def overlaps_from(
    unit: Encoded, products: np.ndarray, columns: np.ndarray, widths: np.ndarray
) -> np.ndarray:
    """The same, given the products of all columns with the sources' `columns`."""
    if widths.max(initial=1) > 1:
        ends = widths.cumsum()
        blocks = [
            whitener(products[columns[end - width : end], end - width : end])
            for width, end in zip(widths, ends, strict=True)
        ]
        products = products @ block_diag(*blocks).astype(products.dtype)
        owners = np.eye(len(blocks), dtype=products.dtype).repeat([b.shape[1] for b in blocks], 0)
        return np.minimum(unit.summed(products**2 @ owners), 1)
    return np.minimum(unit.summed(products**2), 1)


def columns_of(encoded: Encoded, variables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns of some variables, counted as `owner` is, and how many each has."""
    widths = np.diff(encoded.starts, append=len(encoded.variable))[variables]
    offsets = encoded.starts[variables] - (widths.cumsum() - widths)
    return offsets.repeat(widths) + np.arange(widths.sum()), widths


def leading_columns(
    table: Encoded, order: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The columns of the best variables, and how many they are at each count."""
    order = order[: counts[-1]]
    columns, widths = columns_of(table, table.places(order))
    n_present = np.isin(order, table.variables).cumsum()[np.minimum(counts, len(order)) - 1]
    return table.matrix.columns(columns).dense(), np.r_[0, widths.cumsum()][n_present]
