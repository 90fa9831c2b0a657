"""A matrix with centred columns, whose sparse form stays sparse."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

# A NumPy array or a SciPy sparse array, which has no type information.
Matrix: TypeAlias = Any

_LARGEST_GRAM = 1200


@dataclass(frozen=True)
class Centred:
    """Stands for `values - means`. Dense values are stored centred, with means of zero.

    `gram` is X'X, if it has been worth keeping.
    """

    values: Matrix
    means: np.ndarray
    gram: np.ndarray | None = None

    @classmethod
    def of(cls, values: Matrix) -> "Centred":
        if sparse.issparse(values):
            return cls(values, values.sum(axis=0) / values.dtype.type(values.shape[0]))
        means = values.mean(axis=0, dtype=float).astype(values.dtype)
        return cls(np.subtract(values, means, order="F"), np.zeros_like(means))

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.values)

    def dot(self, right: np.ndarray) -> np.ndarray:
        """X @ right."""
        right = right.astype(self.values.dtype, copy=False)
        product = self.values @ right
        return product - self.means @ right if self.is_sparse else product

    def tdot(self, right: np.ndarray) -> np.ndarray:
        """X' @ right."""
        right = right.astype(self.values.dtype, copy=False)
        if self.is_sparse:
            return self.values.T @ (right - right.mean(axis=0))
        return (right.T @ self.values).T

    def cross(self, other: "Centred") -> np.ndarray:
        """X' @ other, dense."""
        if other is self and self.gram is not None:
            return self.gram
        product = self.values.T @ other.values
        if self.is_sparse:
            return product.toarray() - np.outer(self.shape[0] * self.means, other.means)
        return product

    def with_gram_if_small(self) -> "Centred":
        """With X'X at hand, products no longer depend on the number of rows."""
        n, d = self.shape
        return replace(self, gram=self.cross(self)) if d <= min(n, _LARGEST_GRAM) else self

    def gram_operator(self) -> Callable[[np.ndarray], np.ndarray]:
        """M -> X'X M, through X'X itself if that is small."""
        if self.gram is not None or self.shape[1] <= min(self.shape[0], 600):
            return self.cross(self).__matmul__
        return lambda right: self.tdot(self.dot(right))

    def row_gram(self) -> np.ndarray:
        """X @ X', dense."""
        gram = self.values @ self.values.T
        if self.is_sparse:
            gram = gram.toarray()
            gram -= gram.mean(axis=0)
            gram -= gram.mean(axis=1, keepdims=True)
        return gram

    def power_sums(self, power: int, axis: int = 0) -> np.ndarray:
        """Sum of the entries raised to `power` (2 or more), per column (axis 0) or row (axis 1)."""
        if self.gram is not None and (power, axis) == (2, 0):
            return self.gram.diagonal()
        if not self.is_sparse:
            subscripts = ",".join(["ij"] * power) + "->" + "ji"[axis]
            return np.einsum(subscripts, *[self.values] * power).astype(float)
        excess = self.values.astype(float)
        absent = -self.means.astype(float)
        absent_of_entry = np.repeat(absent, np.diff(excess.indptr))
        excess.data = (excess.data + absent_of_entry) ** power - absent_of_entry**power
        base = self.shape[0] * absent**power if axis == 0 else (absent**power).sum()
        return excess.sum(axis=axis) + base

    def columns(self, which: np.ndarray | slice) -> "Centred":
        if isinstance(which, np.ndarray) and which.dtype == bool and which.all():
            return self
        gram = None if self.gram is None else self.gram[which][:, which]
        return Centred(self.values[:, which], self.means[which], gram)

    def rows(self, which: np.ndarray) -> "Centred":
        """The given rows, centred anew."""
        if self.is_sparse:
            return Centred.of(self.values[which])
        return Centred.of(self.values.T.take(which, axis=1).T)

    def scaled(self, factors: np.ndarray | float, dtype: type | None = None) -> "Centred":
        factors = np.broadcast_to(factors, self.shape[1]).astype(dtype or self.values.dtype)
        values = self.values * factors
        gram = None if self.gram is None else self.gram * np.outer(factors, factors)
        return Centred(values.tocsc() if self.is_sparse else values, self.means * factors, gram)

    def with_unit_columns(self) -> "Centred":
        norms = np.sqrt(np.maximum(self.power_sums(2), 0))
        return self.scaled(np.divide(1, norms, out=np.zeros_like(norms), where=norms > 1e-4))

    def dense(self) -> np.ndarray:
        return self.values.toarray() - self.means if self.is_sparse else self.values
