"""Measures how well a panel predicts a number in new rows, beside PLS on all columns.

The folder's tables have a number as `y`. Seven rows in ten, and 400 at most, are at hand. Of those,
the first 20 or 50 that Check next names are known, or all.
"""

import argparse
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold
from threadpoolctl import threadpool_limits

from orangecontrib.jgefw.tables import steps
from orangecontrib.jgefw.tables.recipe import Recipe

from .corpus_table import CorpusTable

RECIPE = Recipe(focus_on=("amount",))
MAX_AT_HAND, MAX_COMPONENTS = 400, 15
# One wild table must not decide the mean.
FLOOR = -0.25


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.amounts", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the .npz files")
    paths = sorted(parser.parse_args(argv).folder.glob("*.npz"))
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = pd.concat(map(measure, paths))
    print(found.groupby(level=0, sort=False).mean().round(1).to_string())


def measure(path: Path) -> pd.DataFrame:
    y = (table := CorpusTable(path)).y.astype(float)
    order = np.random.default_rng(0).permutation(len(y))
    first, new = np.split(order, [min(int(0.7 * len(y)), MAX_AT_HAND)])
    data, X = table.as_orange(), table.values(np.arange(table.X.shape[1]))

    def knowing(rows: np.ndarray) -> steps.Analysis:
        amounts = np.where(np.isin(first, rows), y[first], np.nan)
        variable = ContinuousVariable("amount")
        return steps.analyze(data[first].add_column(variable, amounts, to_metas=True), RECIPE)

    asked, rows = first[knowing(first[:0]).choice.focus.to_check], {}
    for name, known in ("20 known", asked[:20]), ("50 known", asked[:50]), ("All known", first):
        analysis = knowing(known)
        answers, (low, high) = analysis.choice.result.apply(data[new]), analysis.figure.likely
        ours = r2_score(y[new], np.nan_to_num(answers["Probable amount"], nan=y[known].mean()))
        ends = answers["Probable amount low"], answers["Probable amount high"]
        rows[name] = {
            "JGEFW": 100 * max(ours, FLOOR),
            "PLS": 100 * max(r2_score(y[new], _pls(X[known], y[known]).predict(X[new])), FLOOR),
            "Features": len(analysis.kept),
            "Rows in their range": 100 * np.mean((ends[0] <= y[new]) & (y[new] <= ends[1])),
            "Figures in theirs": 100 * (low <= max(ours, 0) <= high),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def _pls(X: np.ndarray, y: np.ndarray) -> GridSearchCV:
    counts = {"n_components": range(1, 1 + min(MAX_COMPONENTS, X.shape[1], int(0.7 * len(y))))}
    folds = KFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(PLSRegression(scale=False), counts, cv=folds)
    return search.set_params(scoring="neg_mean_squared_error").fit(X, y)


if __name__ == "__main__":
    main()
