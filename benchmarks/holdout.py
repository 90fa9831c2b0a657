"""Measures what the widget's first line says: of structure, of real classes, and of coin flips."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from orangecontrib.jgefw import JGEFW
from orangecontrib.jgefw.evaluation.holdout import Figure, HeldOutTest
from orangecontrib.jgefw.evaluation.recovery import Recoverable
from orangecontrib.jgefw.evaluation.trials import Halves
from orangecontrib.jgefw.methods.fitting import SteeredFit
from orangecontrib.jgefw.methods.jgefw import steered_fit
from orangecontrib.jgefw.progress import SILENT
from orangecontrib.jgefw.ranking.focus import Focus
from orangecontrib.jgefw.ranking.steering import Steering
from orangecontrib.jgefw.tables.result.analysis import N_HALVES
from orangecontrib.jgefw.tables.text.groups import STAYS_TOGETHER

from .corpus_run import corpus_parser, over_corpus, report
from .corpus_table import CorpusTable
from .focus import known_rows

COIN_FLIPS = (12, 20, 40)
PER_CLASS = 5
FIGURES = {
    "figure": "The first line's figure",
    "at_random": "That of as many random features",
    "in_groups": "Rows put in the right group",
    "falls_apart": "Automatic divisions in which most groups do not stay together",
    "warned": "Tables with the warning of chance",
    "count": "Features suggested (median)",
    "below_top": "Points below the top of the curve",
}


def main(argv: Sequence[str] | None = None) -> None:
    options = corpus_parser("holdout", __doc__).parse_args(argv)
    print(report(over_corpus(measure, options), FIGURES, medians=["count"]))


def tested(steered: SteeredFit) -> tuple[HeldOutTest, Figure | None]:
    fit, ordering = steered.fit, steered.ordering
    halves = Halves.of(fit, N_HALVES, np.random.default_rng(0))
    test = HeldOutTest.of(steered, halves, Recoverable.of(fit.prepared, fit.screening), SILENT)
    return test, test.figure(ordering.order[: ordering.n_suggested], True)


def a_few_known(classes: np.ndarray) -> np.ndarray:
    return np.where(known_rows(classes, PER_CLASS), classes, np.nan)


def focused(steered: SteeredFit, classes: np.ndarray) -> SteeredFit:
    focus = Focus(classes[:, None], np.array([True]))
    return SteeredFit.of(steered.fit, Steering(focus=focus, n_groups=1))


def measure(table: CorpusTable) -> pd.DataFrame:
    steered, n = steered_fit(JGEFW(categorical_features=table.categorical), table.X), len(table.X)
    known = {"Real classes": a_few_known(table.classes)}
    rng = np.random.default_rng([n, table.X.shape[1]])
    for count in (count for count in COIN_FLIPS if count <= n):
        flips = np.where(rng.permutation(n) < count, rng.integers(2, size=n), np.nan)
        known[f"{count} coin flips"] = flips
    rows = {"Structure": _figures(*tested(steered))}
    for name, values in known.items():
        rows[name] = _figures(*tested(focused(steered, values)))
    return pd.DataFrame.from_dict(rows, orient="index")


def _figures(test: HeldOutTest, figure: Figure | None) -> dict[str, float]:
    if figure is None:
        return {"warned": 100}
    shares = {"figure": figure.value, "at_random": figure.at_random}
    if figure.likely:
        shares |= {"warned": figure.may_be_chance, "below_top": test.curve.max() - figure.value}
    if figure.in_groups is not None:
        falls_apart = np.mean(test.staying < STAYS_TOGETHER) > 0.5
        shares |= {"in_groups": figure.in_groups, "falls_apart": falls_apart}
    return {name: 100 * share for name, share in shares.items()} | {"count": figure.count}


if __name__ == "__main__":
    main()
