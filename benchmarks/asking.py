"""Measures what picking the rows to label buys, and whether the confidence means what it says.

There are three labels to spend for each class, and four more. No class is known beforehand.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from Orange.data import DiscreteVariable, Table
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from orangecontrib.jgefw.tables import steps
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.outputs import annotated_table

from .corpus_run import corpus_parser, over_corpus, report
from .corpus_table import CorpusTable

RECIPE = Recipe(count=30, focus_on=("class",), n_groups=1)
MAX_CELLS, N_DRAWS = 500_000, 3
BANDS = (0, 0.5, 0.7, 0.9, 1)
FIGURES = {
    "accuracy": "Balanced accuracy on the other rows",
    "flattery": "Points by which the first line exceeds that",
    "above": "Tables on which the first line's whole range is above it",
    "holds": "Tables on which that range holds it",
    "said": "Mean confidence, in the picked rows' model",
    "right": "Share of those rows that is right",
}


def main(argv: Sequence[str] | None = None) -> None:
    options = corpus_parser("asking", __doc__).parse_args(argv)
    print(report(over_corpus(measure, options), FIGURES))


def measure(table: CorpusTable) -> pd.DataFrame:
    if table.X.size > MAX_CELLS:
        return pd.DataFrame()
    y, n = table.classes, len(table.X)
    budget, X = min(3 * (y.max() + 1) + 4, n // 3), table.values(np.arange(table.X.shape[1]))

    def accuracy(known: np.ndarray, guesses: np.ndarray) -> float:
        guesses = np.nan_to_num(guesses, nan=y[known[0]])
        return 100 * balanced_accuracy_score(np.delete(y, known), np.delete(guesses, known))

    def logistic(known: np.ndarray) -> np.ndarray:
        if not np.ptp(y[known]):
            return np.full(n, np.nan)
        return LogisticRegression(class_weight="balanced").fit(X[known], y[known]).predict(X)

    picked = _annotated(_knowing(table, []))["Check next"].argsort()[:budget]
    found = _annotated(_knowing(table, picked))
    draws = [np.random.default_rng(seed).permutation(n)[:budget] for seed in range(N_DRAWS)]
    accuracies = {
        "JGEFW, rows picked": [accuracy(picked, found["Probable class"])],
        "JGEFW, at random": [
            accuracy(draw, _annotated(_knowing(table, draw))["Probable class"]) for draw in draws
        ],
        "Logistic regression, at random": [accuracy(draw, logistic(draw)) for draw in draws],
    }
    rows = {name: {"accuracy": np.mean(own)} for name, own in accuracies.items()}
    figure = steps.analyze(_knowing(table, picked), RECIPE).figure
    if figure and figure.likely:
        true = rows["JGEFW, rows picked"]["accuracy"]
        rows["JGEFW, rows picked"] |= {
            "flattery": 100 * figure.value - true,
            "above": 100 * (100 * figure.likely[0] > true),
            "holds": 100 * (figure.likely[0] <= true / 100 <= figure.likely[1] + 1e-9),
        }
    said, is_right = found["Confidence"], found["Probable class"] == y
    for least, most in zip(BANDS, BANDS[1:], strict=False):
        if (own := (least <= said) & (said < most)).any():
            shares = {"said": said[own].mean(), "right": is_right[own].mean()}
            rows[f"Confidence {least} to {most}"] = {name: 100 * s for name, s in shares.items()}
    return pd.DataFrame.from_dict(rows, orient="index")


def _knowing(table: CorpusTable, known: Sequence[int] | np.ndarray) -> Table:
    classes = DiscreteVariable("class", [f"k{k}" for k in range(table.classes.max() + 1)])
    values = np.where(np.isin(range(len(table.X)), known), table.classes, np.nan)
    return table.as_orange().add_column(classes, values, to_metas=True)


def _annotated(data: Table) -> dict[str, np.ndarray]:
    analysis = steps.fit(steps.read(data, RECIPE), RECIPE)
    annotated = annotated_table(analysis.with_choice(steps.choose(analysis, RECIPE)))
    return {meta.name: annotated.get_column(meta) for meta in annotated.domain.metas}


if __name__ == "__main__":
    main()
