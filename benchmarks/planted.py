"""Generated tables whose real columns are known. Each returns X and the mask of those columns."""

import numpy as np
from sklearn.datasets import load_wine, make_moons


def among_noise(real, n_noise, rng):
    return _mixed(real, rng.standard_normal((len(real), n_noise)), rng)


def wine_among_decoys(rng):
    wine = load_wine().data
    return _mixed(wine, rng.permuted(wine[:, np.arange(487) % 13], axis=0), rng)


def clusters(rng, n_rows, n_clusters, n_real, n_noise):
    """Each real column's cluster means have a deviation of 1.5, and all noise has 1."""
    means = rng.standard_normal((n_clusters, n_real))
    means = 1.5 * (means - means.mean(axis=0)) / means.std(axis=0)
    real = means[np.arange(n_rows) % n_clusters] + rng.standard_normal((n_rows, n_real))
    return among_noise(real, n_noise, rng)


def moons(rng):
    return among_noise(make_moons(300, noise=0.08, random_state=rng.integers(1000))[0], 8, rng)


def three_groups(rng):
    """90 rows; in the 4 real columns the group means lie 4 deviations apart."""
    return among_noise(4 * (np.arange(90) % 3)[:, None] + rng.standard_normal((90, 4)), 8, rng)


PLANTED = {
    "wine + 487 decoys": wine_among_decoys,
    "10 real + 490 noise": lambda rng: clusters(rng, 300, 4, 10, 490),
    "moons + 8 noise": moons,
    "10 real + 1,990 noise": lambda rng: clusters(rng, 300, 4, 10, 1990),
    "20 real + 4,980 noise": lambda rng: clusters(rng, 100, 3, 20, 4980),
}

# Tables of independent columns: X, and whether its columns are categorical.
UNRELATED = {
    "normal": lambda rng: (rng.standard_normal((150, 20)), False),
    "skewed": lambda rng: (rng.lognormal(size=(120, 30)), False),
    "binary": lambda rng: (1.0 * (rng.random((200, 25)) < rng.uniform(0.03, 0.5, 25)), False),
    "categorical": lambda rng: (1.0 * rng.integers(rng.integers(2, 8, 10), size=(200, 10)), True),
    "wide": lambda rng: (rng.standard_normal((50, 1500)), False),
    "long": lambda rng: (rng.standard_normal((3000, 6)), False),
}


def _mixed(real, noise, rng):
    order = rng.permutation(real.shape[1] + noise.shape[1])
    return np.hstack([real, noise])[:, order], order < real.shape[1]
