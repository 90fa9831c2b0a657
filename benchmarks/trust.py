"""Measures how well JGEFW finds planted columns, and how often its verdict is wrong."""

import argparse
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from orangecontrib.jgefw import JGEFW, assess
from orangecontrib.jgefw.methods import RandomFeatures

from .datasets import load_mat, small_tables
from .markdown import markdown_table
from .planted import PLANTED, TRIVIAL, UNRELATED, three_groups

N_DRAWS = 20
N_UNRELATED = 1000
N_TRIVIAL = 100
SEED = 1000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.trust", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds scikit-feature's .mat files")
    folder = parser.parse_args().folder
    header = ["Table", "Found", "Without the screen", "Noise kept", "p <= 0.05"]
    print(markdown_table(header, recovery()))
    print(markdown_table(["Columns", "Tables", "p <= 0.05", "Any related"], false_alarms()))
    print(markdown_table(["Relation", "Tables", "p <= 0.05"], trivial_relations()))
    print(markdown_table(["Table", "p"], real_tables(folder)))


def p_value(X, categorical=None):
    # The verdict is the same whatever the selector, and this one takes no time.
    return assess(RandomFeatures(categorical_features=categorical), X, n_resamples=1).p_value


def recovery():
    for name, make in (PLANTED | {"3 groups, 4 real + 8 noise": three_groups}).items():
        draws = []
        for draw in range(N_DRAWS):
            X, real = make(np.random.default_rng(SEED + draw))
            fits = JGEFW().fit(X), JGEFW(screen=False).fit(X)
            found = [(fit.ranking_[real] <= real.sum()).mean() for fit in fits]
            draws.append([*found, (~real[fits[0].get_support()]).mean(), p_value(X) <= 0.05])
        yield [name, *(f"{share:.2f}" for share in np.mean(draws, axis=0))]


def false_alarms():
    rng = np.random.default_rng(SEED)
    alarms = {kind: [] for kind in UNRELATED}
    for kind in islice(cycle(UNRELATED), N_UNRELATED):
        X, is_categorical = UNRELATED[kind](rng)
        categorical = np.full(X.shape[1], is_categorical)
        status = JGEFW(categorical_features=categorical).fit(X).status_
        alarms[kind].append([p_value(X, categorical) <= 0.05, "related" in status])
    for kind, rows in (alarms | {"All": np.vstack(list(alarms.values()))}).items():
        yield [kind, len(rows), *np.sum(rows, axis=0)]


def trivial_relations():
    for kind, make in TRIVIAL.items():
        tables = (make(np.random.default_rng(SEED + draw)) for draw in range(N_TRIVIAL))
        alarms = [p_value(X, np.full(X.shape[1], categorical)) <= 0.05 for X, categorical in tables]
        yield [kind, N_TRIVIAL, sum(alarms)]


def real_tables(folder):
    for path in sorted(folder.glob("*.mat")):
        yield [path.stem, p_value(load_mat(folder, path.stem)[0])]
    for name, table in small_tables().items():
        yield [name, p_value(table.X, table.categorical)]


if __name__ == "__main__":
    main()
