"""The time and memory that Apply JGEFW takes on a long table, against a tenth of it and the fit."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from time import process_time

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table
from threadpoolctl import threadpool_limits

from orangecontrib.jgefw.tables import steps
from orangecontrib.jgefw.tables.recipe import PER_THEME, Recipe
from orangecontrib.jgefw.tables.result.applied import Applied

from .markdown import markdown_table

N_ROWS, N_FEATURES, N_TRAITS, SHARE_BLANK = 100_000, 50, 5, 0.02
JOBS = {
    "Find structure": Recipe(),
    "Focus": Recipe(focus_on=("outcome",)),
    "Per theme": Recipe(count=PER_THEME, n_per_theme=4),
    "Summary": Recipe(aim="summary"),
}


def long_table() -> Table:
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(N_ROWS, N_TRAITS)) + 4 * rng.integers(2, size=(N_ROWS, 1)) * [
        1,
        0,
        0,
        0,
        0,
    ]
    X = traits.repeat(N_FEATURES // N_TRAITS, axis=1) + rng.normal(size=(N_ROWS, N_FEATURES))
    X[rng.random(X.shape) < SHARE_BLANK] = np.nan
    features = [ContinuousVariable(f"x{j}") for j in range(N_FEATURES)]
    return Table.from_numpy(Domain(features, ContinuousVariable("outcome")), X, traits.sum(axis=1))


def seconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


def peak(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    size = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return size


def main() -> None:
    data, rows = long_table(), []
    for job, recipe in JOBS.items():
        start = process_time()
        analysis = steps.fit(steps.read(data, recipe), recipe)
        fit = process_time() - start
        result = steps.choose(analysis, recipe).model.result
        whole, tenth = (partial(Applied.of, result, own) for own in (data, data[: N_ROWS // 10]))
        time = seconds(whole)
        ratios = time / fit, time / seconds(tenth), peak(whole) / peak(tenth)
        rows.append([job, f"{time:.2f}", *(f"{ratio:.2f}" for ratio in ratios)])
    header = "Job", "Seconds", "Of the fit's", "Of a tenth's", "Memory, of a tenth's"
    print(markdown_table(header, rows))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
