"""The data sets of the benchmarks."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from Orange.data import Table
from scipy.io import loadmat
from sklearn.datasets import load_breast_cancer, load_digits, load_wine

PAPER_SETS = ("Yale", "TOX-171", "Isolet", "COIL20")


def load_mat(folder: Path | str, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Values and labels from one of scikit-feature's .mat files, which we do not ship."""
    contents = loadmat(str(Path(folder) / f"{name}.mat"))
    return np.ascontiguousarray(contents["X"], dtype=float), contents["Y"].ravel()


class Small(NamedTuple):
    """A table that ships with Orange or scikit-learn, and the feature counts it is judged at."""

    X: np.ndarray
    y: np.ndarray
    categorical: list[bool] | None
    counts: tuple[int, ...]


def small_tables() -> dict[str, Small]:
    def of_orange(name, counts):
        table = Table(name)
        return Small(table.X, table.Y, [v.is_discrete for v in table.domain.attributes], counts)

    return {
        "iris": of_orange("iris", (1, 2, 3)),
        "zoo": of_orange("zoo", (3, 5, 8)),
        "brown-selected": of_orange("brown-selected", (3, 5, 10)),
        "heart_disease": of_orange("heart_disease", (3, 5, 8)),
        "wine": Small(*load_wine(return_X_y=True), None, (3, 5, 8)),
        "breast cancer": Small(*load_breast_cancer(return_X_y=True), None, (3, 5, 10)),
        "digits": Small(*load_digits(return_X_y=True), None, (5, 10, 20)),
    }
