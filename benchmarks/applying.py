"""Measures the check of a later table, on a third of each table's rows that is held back.

Then the first kept measurement is multiplied by a factor, as a change of unit would.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from Orange.data import Table

from orangecontrib.jgefw.tables import steps
from orangecontrib.jgefw.tables.reading.findings import UNUSUAL
from orangecontrib.jgefw.tables.recipe import ReadAs, Recipe
from orangecontrib.jgefw.tables.result.changes import Gravity
from orangecontrib.jgefw.tables.result.result import Result

from .corpus_run import corpus_parser, over_corpus, report
from .corpus_table import CorpusTable

MAX_CELLS, FEWEST_ROWS = 1_500_000, 10
FACTORS = {"× 1,000": 1000, "× 12": 12, "× 2.2": 2.2, "÷ 12": 1 / 12, "÷ 100": 0.01}
FIGURES = {
    "warned": "Percent of tables with a warning",
    "refused": "Percent of tables that Predictions refuses",
    "unusual": "Percent of rows that are unusual",
}


def main(argv: Sequence[str] | None = None) -> None:
    options = corpus_parser("applying", __doc__).parse_args(argv)
    print(report(over_corpus(measure, options), FIGURES))


def measure(table: CorpusTable) -> pd.DataFrame:
    if table.X.size > MAX_CELLS:
        return pd.DataFrame()
    data, order = table.as_orange(), np.random.default_rng(0).permutation(len(table.X))
    held, first = np.split(order, [len(order) // 3])
    result, summary = (_result(data[first], Recipe(aim=aim)) for aim in ("structure", "summary"))
    rows = {"Held back": _figures(result, data[held]), "Summary": _figures(summary, data[held])}
    if len(alike := held[table.classes[held] == table.classes[held[0]]]) >= FEWEST_ROWS:
        rows["One class"] = _figures(result, data[alike])
    numeric = [column for column in result.needed if column.recoding.kind == ReadAs.NUMBERS]
    for name, factor in FACTORS.items() if numeric else ():
        changed = data[held].copy()
        with changed.unlocked():
            changed.X[:, data.domain.index(numeric[0].name)] *= factor
        rows[name] = _figures(result, changed)
    return pd.DataFrame.from_dict(rows, orient="index")


def _result(data: Table, recipe: Recipe) -> Result:
    return steps.choose(steps.fit(steps.read(data, recipe), recipe), recipe).result


def _figures(result: Result, later: Table) -> dict[str, float]:
    gravity = max(change.gravity for change in result.check(later))
    return {
        "warned": 100 * (gravity >= Gravity.NOTABLE),
        "refused": 100 * (gravity == Gravity.GRAVE),
        "unusual": 100 * np.mean(result.apply(later)[UNUSUAL] == 1),
    }


if __name__ == "__main__":
    main()
