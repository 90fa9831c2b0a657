"""Measures how time and memory grow with the table, and how soon a fit can be stopped.

Times are medians of three fits on one thread; only ratios within a run mean anything. Memory is
the peak of Python's and NumPy's allocations during a fit, the table not counted.
"""

import argparse
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from orangecontrib.jgefw import JGEFW, assess

from .datasets import PAPER_SETS, load_mat, small_tables
from .markdown import markdown_table
from .planted import clusters


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds scikit-feature's .mat files")
    folder = parser.parse_args().folder
    with threadpool_limits(1):
        print(
            markdown_table(["Table", "Related", "Seconds", "Table", "Seconds", "Ratio"], growth())
        )
        print(markdown_table(["Table", "Its MB", "Peak MB", "Seconds", "Longest wait"], memory()))
        print(markdown_table(["Table", "Fit, s", "With assess, s", "Ratio"], checking(folder)))


def growth():
    for small, large in [
        ((200, 5_000), (200, 50_000)),
        ((2_000, 500), (20_000, 500)),
        ((20_000, 50), (1_000_000, 50)),
    ]:
        for share in 0.1, 1.0:
            first, second = (
                seconds(partial(JGEFW().fit, dense(*s, share))) for s in (small, large)
            )
            cells = [size(small), f"{share:.0%}", f"{first:.2f}", size(large), f"{second:.2f}"]
            yield [*cells, f"{second / first:.1f}"]


def memory():
    for name, X in [
        ("dense", dense(20_000, 500, 1.0)),
        ("dense", dense(200, 50_000, 1.0)),
        (
            "sparse 0.2%, random",
            sparse.random_array((20_000, 50_000), density=0.002, rng=0).tocsr(),
        ),
        ("sparse 0.2%, topics", topics(20_000, 50_000, 100)),
    ]:
        tracemalloc.start()
        JGEFW().fit(X)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        own = X.data.nbytes + X.indices.nbytes if sparse.issparse(X) else X.nbytes
        moments = [time.perf_counter()]

        def note_time(progress, moments=moments):
            moments.append(time.perf_counter())

        JGEFW().fit(X, callback=note_time)
        fit_time = time.perf_counter() - moments[0]
        assess(JGEFW(), X, n_resamples=1, callback=note_time)
        wait = np.diff([*moments, time.perf_counter()]).max()
        megabytes = [f"{own / 1e6:.0f}", f"{peak / 1e6:.0f}"]
        yield [f"{size(X.shape)}, {name}", *megabytes, f"{fit_time:.1f}", f"{wait:.2f}"]


def checking(folder):
    tables = {name: load_mat(folder, name)[0] for name in PAPER_SETS}
    tables |= {name: small_tables()[name].X for name in ("iris", "wine", "digits")}
    tables["300 x 500, 10 real"] = clusters(np.random.default_rng(0), 300, 4, 10, 490)[0]
    tables["100 x 5,000, 20 real"] = clusters(np.random.default_rng(0), 100, 3, 20, 4980)[0]
    for name, X in tables.items():
        alone = seconds(partial(JGEFW().fit, X))
        both = alone + seconds(partial(assess, JGEFW(), X))
        yield [name, f"{alone:.2f}", f"{both:.2f}", f"{both / alone:.1f}"]


def dense(n_rows, n_columns, related_share):
    n_real = int(related_share * n_columns)
    return clusters(np.random.default_rng(0), n_rows, 5, n_real, n_columns - n_real)[0]


def topics(n_rows, n_words, words_per_row):
    """Word counts that follow Zipf's law, with the common words differing by topic."""
    rng = np.random.default_rng(0)
    frequencies = 1 / np.arange(50, n_words + 50)
    words = rng.choice(n_words, (n_rows, words_per_row), p=frequencies / frequencies.sum())
    words[:, ::4] = (words[:, ::4] + 500 * rng.integers(10, size=(n_rows, 1))) % n_words
    rows = np.arange(n_rows).repeat(words_per_row)
    return sparse.csr_array((np.ones(words.size), (rows, words.ravel())), (n_rows, n_words))


def seconds(run):
    times = []
    for _ in range(3):
        started = time.perf_counter()
        run()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def size(shape):
    return f"{shape[0]:,} x {shape[1]:,}"


if __name__ == "__main__":
    main()
