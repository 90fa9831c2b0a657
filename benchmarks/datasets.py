"""The data sets of the benchmarks."""

from pathlib import Path

import numpy as np
from scipy.io import loadmat

PAPER_SETS = ("Yale", "TOX-171", "Isolet", "COIL20")


def load_mat(folder: Path | str, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Values and labels from one of scikit-feature's .mat files, which we do not ship."""
    contents = loadmat(str(Path(folder) / f"{name}.mat"))
    return np.ascontiguousarray(contents["X"], dtype=float), contents["Y"].ravel()
