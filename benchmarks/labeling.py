"""Measures how soon a value that is typed shows its effect, against one fit of the same table."""

import time
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from orangecontrib.jgefw.tables import steps
from orangecontrib.jgefw.tables.recipe import Recipe, Typed

from .corpus_run import corpus_parser, over_corpus, report
from .corpus_table import CorpusTable

N_TYPED = 20
FIGURES = {
    "choice": "The new panel, Model and list of rows, in percent of a fit (median)",
    "figure": "The new figure, likewise (median)",
    "slower": "Tables on which the first takes longer than a fit",
}


def main(argv: Sequence[str] | None = None) -> None:
    options = corpus_parser("labeling", __doc__).parse_args(argv)
    print(report(over_corpus(measure, options), FIGURES, medians=["choice", "figure"]))


def measure(table: CorpusTable) -> pd.DataFrame:
    data, recipe = table.as_orange(), Recipe(focus_on=("class",), started=("class",))
    start = time.process_time()
    analysis = steps.fit(steps.read(data, recipe), recipe)
    fitting = time.process_time() - start
    rows = steps.choose(analysis, recipe).focus.to_check[:N_TYPED]
    keys = analysis.columns.row_keys
    typed = tuple(Typed("class", keys.key(row), f"k{table.classes[row]}") for row in rows)
    analysis = analysis.with_choice(steps.choose(analysis, replace(recipe, typed=typed[:-1])))
    start = time.process_time()
    analysis = analysis.with_choice(steps.choose(analysis, replace(recipe, typed=typed)))
    choosing = time.process_time() - start
    steps.measure(analysis.with_test(steps.check(analysis)))
    shares = {"choice": choosing / fitting, "figure": (time.process_time() - start) / fitting}
    shares["slower"] = choosing > fitting
    return pd.DataFrame({name: 100 * own for name, own in shares.items()}, ["The 20th value"])


if __name__ == "__main__":
    main()
