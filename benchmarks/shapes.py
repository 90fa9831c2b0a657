"""Sets JGEFW's groups beside k-means and HDBSCAN, on sets of points that anyone can divide."""

import argparse
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from orangecontrib.jgefw import JGEFW
from orangecontrib.jgefw.explanation import clustering

from .markdown import markdown_table

N_NOISE = 12


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.shapes", description=__doc__)
    parser.add_argument("folder", type=Path, help="with .npz files of X, and y with 0 for strays")
    sets = [np.load(path) for path in sorted(parser.parse_args().folder.glob("*.npz"))]
    with threadpool_limits(1):
        means = pd.concat([measure(own["X"], own["y"]) for own in sets]).groupby(level=0).mean()
    rows = [
        [name, *(f"{own:.0f}".replace("nan", "") for own in cells)]
        for name, cells in means.iterrows()
    ]
    print(markdown_table(["Adjusted Rand index", *means.columns], rows))


def measure(X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    count, noise = len({*y} - {0}), np.random.default_rng(0).standard_normal((len(X), N_NOISE))
    tasks = {"Automatic": (X, None), "Told": (X, count), "Among noise": (np.c_[X, noise], None)}
    methods = {
        "JGEFW": ours,
        "JGEFW without the rank constraint": unconstrained,
        "k-means": k_means,
        "HDBSCAN": hdbscan,
    }

    def agreement(labels: np.ndarray | None) -> float:
        return np.nan if labels is None else 100 * adjusted_rand_score(y[y > 0], labels[y > 0])

    return pd.DataFrame(
        {
            title: {name: agreement(method(*task)) for name, method in methods.items()}
            for title, task in tasks.items()
        }
    )


def ours(X: np.ndarray, count: int | None) -> np.ndarray:
    return JGEFW(n_clusters=count or "auto").fit(X).labels_


def unconstrained(X: np.ndarray, count: int | None) -> np.ndarray:
    """The graph then stays in one piece, and k-means divides the embedding."""
    with patch.object(clustering, "cut_into", lambda _, near, __: np.zeros(len(near.alpha), int)):
        return ours(X, count)


def k_means(X: np.ndarray, count: int | None) -> np.ndarray:
    """Without a count, that from 2 to 20 which has the best silhouette."""
    X, counts = scale(X), [count] if count else range(2, 21)
    found = (KMeans(own, n_init=3, random_state=0).fit_predict(X) for own in counts)
    return max(found, key=lambda labels: silhouette_score(X, labels))


def hdbscan(X: np.ndarray, count: int | None) -> np.ndarray | None:
    """It cannot be told a count."""
    clusterer = HDBSCAN(max(5, len(X) // 50), min_samples=8, copy=True)
    return None if count else clusterer.fit_predict(scale(X))


if __name__ == "__main__":
    main()
