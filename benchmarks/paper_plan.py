"""What the paper's experiment computes: the methods, their grids, and one task per result."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from sklearn.base import clone

from orangecontrib.jgefw.evaluation import Experiment, grid_search
from orangecontrib.jgefw.methods import (
    DSRMR,
    JELSR,
    JGEFW,
    MCFS,
    NDFS,
    RUFS,
    UDFS,
    KMeansANOVA,
    LaplacianScore,
    RandomFeatures,
)

ALL = "All features"
RANDOM = "Random features"
N_RANDOM_RANKINGS = 10
SHORTLIST = 0.08

BETA_GAMMA = {"beta": [0.1, 10.0, 1e3], "gamma": [0.1, 10.0, 1e3, 1e5]}

# Each method's name, its selector with default parameters, and its grid.
METHODS = {
    "JGEFW": (JGEFW(), BETA_GAMMA | {"spread": [20.0, "auto", 60.0], "n_neighbors": [5, 10]}),
    "JGEFW as published": (JGEFW.published(), {"beta": [10.0, 1e3], "gamma": [0.1, 1e5]}),
    "Laplacian Score": (LaplacianScore(), {"n_neighbors": [5, 10, 20]}),
    "MCFS": (MCFS(), {"n_neighbors": [5, 10]}),
    "UDFS": (UDFS(), {"gamma": [0.01, 1.0, 100.0], "ridge": [1.0, 1e3]}),
    "NDFS": (NDFS(), {"beta": [2.0, 5.0, 10.0], "n_neighbors": [5, 10]}),
    "RUFS": (RUFS(), {"beta": [10.0, 30.0], "n_neighbors": [5, 10]}),
    "JELSR": (JELSR(), {"alpha": [2.0, 5.0], "beta": [0.01, 0.1]}),
    "DSRMR-style": (DSRMR(), {"alpha": [1.0, 3.0], "gamma": [10.0, 100.0]}),
    "k-means + ANOVA": (KMeansANOVA(), {}),
}


class Panel(NamedTuple):
    """One heat map of the sensitivity figure."""

    measure: str
    fixed: dict[str, float]
    parameter: str
    values: tuple[float, ...] = (0.1, 10.0, 1e3, 1e5)


# The first four are those of the paper's figure 3.
PANELS = (
    Panel("acc", {"beta": 10.0}, "gamma"),
    Panel("acc", {"gamma": 0.1}, "beta"),
    Panel("nmi", {"beta": 1e3}, "gamma"),
    Panel("nmi", {"gamma": 1e5}, "beta"),
    Panel("acc", {}, "spread", (2.0, 5.0, 10.0, 20.0, 35.0, 60.0, 120.0)),
)


class Task(NamedTuple):
    """`compute` takes the data set's values, its labels and the number of k-means runs."""

    dataset: str
    method: str
    kind: str
    compute: Callable[..., Any]


def plan(datasets: list[str], methods: list[str]) -> Iterator[Task]:
    """The longest tasks come first, so that no worker is left with one at the end."""
    for method in methods:
        for name in reversed(datasets):
            yield Task(name, method, "tuned", partial(_tuned, *METHODS[method]))
    for name in reversed(datasets):
        if name == datasets[-1] and "JGEFW" in methods:
            yield Task(name, "JGEFW", "sensitivity", _sensitivity)
        yield Task(name, RANDOM, "untuned", _random)
        yield Task(name, ALL, "untuned", _all_features)
        for method in methods:
            selector = METHODS[method][0]
            yield Task(name, method, "untuned", partial(_untuned, selector))
            if "n_clusters" in selector.get_params():
                yield Task(name, method, "given classes", partial(_given_classes, selector))
            if name == datasets[-1] and isinstance(selector, JGEFW):
                yield Task(name, method, "convergence", partial(_convergence, selector))


def _untuned(selector, X, y, n_runs):
    return Experiment(X, y, n_runs=n_runs).evaluate(selector)


def _given_classes(selector, X, y, n_runs):
    return _untuned(_told_class_count(selector, y), X, y, n_runs)


def _tuned(selector, grid, X, y, n_runs):
    experiment = Experiment(X, y, n_runs=n_runs)
    return grid_search(experiment, _told_class_count(selector, y), grid, shortlist=SHORTLIST)


def _random(X, y, n_runs):
    rankings = (RandomFeatures(random_state=seed) for seed in range(N_RANDOM_RANKINGS))
    return Experiment(X, y, n_runs=n_runs).compare(rankings)


def _all_features(X, y, n_runs):
    return Experiment(X, y, n_runs=n_runs).all_features()


def _sensitivity(X, y, n_runs):
    experiment = Experiment(X, y, n_runs=n_runs)
    return [
        experiment.compare(
            _told_class_count(JGEFW(**panel.fixed, **{panel.parameter: value}), y)
            for value in panel.values
        )
        for panel in PANELS
    ]


def _convergence(selector, X, y, n_runs):
    return clone(selector).fit(X).objective_history_


def _told_class_count(selector, y):
    if "n_clusters" not in selector.get_params():
        return selector
    return clone(selector).set_params(n_clusters=len(set(y)))
