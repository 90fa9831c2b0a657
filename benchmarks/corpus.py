"""Measures JGEFW and its peers, all untuned, on a folder of labelled tables.

Each table is a file FAMILY__NAME.npz with `X`, `y` and a `categorical` mask. The labels score the
selections; no selector sees them. Each figure is a mean over tables, ± its standard error.
"""

import argparse
import warnings
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from joblib import Memory, Parallel, delayed
from threadpoolctl import threadpool_limits

from orangecontrib.jgefw import JGEFW, methods
from orangecontrib.jgefw.evaluation import normalized_mutual_information

from . import variants
from .corpus_table import CorpusTable
from .markdown import markdown_table

PEERS = ("LaplacianScore", "MCFS", "UDFS", "NDFS", "RUFS", "JELSR", "DSRMR", "KMeansANOVA")
METHODS = ("JGEFW", "Published", "WithoutSolver", *PEERS, "Variance", "fastcan")
NEVER_CACHED = ("JGEFW", "WithoutSolver")
ALL, RANDOM = "All features", "Random rankings"
N_RANDOM_RANKINGS = 12
# The many rankings make up for few runs of k-means.
RUNS_FOR_RANDOM = 2
BELOW_RANDOM = -2

FIGURES = {
    "quality": "Quality over the counts: the mean of k-means' NMI and five neighbours' agreement",
    "lead": "Lead: quality, less that of random rankings",
    "behind": "Lead of JGEFW over each method, table by table",
    "below_random": f"Per cent of tables with a lead under {BELOW_RANDOM}",
    "recovered_lead": "Ordinary tables: per cent that the best columns recover, less random's",
    "suggested": "The suggested count (median)",
    "share_kept": "Ordinary tables: the suggested count, in per cent of the columns (median)",
    "suggested_over_all": "Quality at the suggested count, less that of all features",
    "near_copy": "Ordinary tables: per cent whose suggested choice holds two near-copies",
    "groups": "NMI of the groups",
    "seconds": "CPU seconds of a fit",
}
MEDIANS = ("suggested", "share_kept")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.corpus", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="holds the .npz files")
    add("--only", default="", metavar="WORD", help="only the tables with this in their name")
    installed = [name for name in METHODS if name != "fastcan" or find_spec("fastcan")]
    add("--methods", nargs="+", default=installed, choices=installed, help="by default all")
    add("--jobs", type=int, default=-1, help="processes; by default one for each core")
    add("--save", type=Path, metavar="FILE", help="also write each table's figures, as CSV")
    add(
        "--cache",
        metavar="FOLDER",
        help=f"keep the figures of all but {' and '.join(NEVER_CACHED)} here, and reuse them; "
        "delete it when a table or another method changes",
    )
    options = parser.parse_args(argv)
    paths = [path for path in options.folder.glob("*.npz") if options.only in path.stem]
    if not paths:
        parser.error(f"{options.folder} has no file named *{options.only}*.npz")

    # The largest first, so that no core is left alone with one at the end.
    paths.sort(key=lambda path: (-path.stat().st_size, path.name))
    jobs = (delayed(measure)(path, options.methods, options.cache) for path in paths)
    results = pd.concat(Parallel(options.jobs, batch_size=1, verbose=1)(jobs))
    if options.save:
        results.to_csv(options.save)
    print(report(results))


def measure(path: Path, names: Sequence[str], cache: str | None) -> pd.DataFrame:
    """A row of figures for each method, and for the two controls."""
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        table = CorpusTable(path)
        cached = Memory(cache, verbose=0).cache(_figures, ignore=["table"])
        figures = {
            name: (_figures if name in NEVER_CACHED else cached)(name, path.name, table)
            for name in (*names, ALL, RANDOM)
        }

    found = pd.DataFrame(list(figures.values()), pd.Index(figures, name="method"))
    found["lead"] = (found.quality - found.quality[RANDOM]).drop(RANDOM)
    found["below_random"] = 100.0 * (found.lead.dropna() < BELOW_RANDOM)
    if "JGEFW" in names:
        found["behind"] = (found.quality["JGEFW"] - found.quality).drop("JGEFW")
    if table.is_ordinary:
        found["recovered_lead"] = (found.recovered - found.recovered[RANDOM]).drop(RANDOM)
    return found.assign(table=path.stem, family=table.family, ordinary=table.is_ordinary)


def _figures(name: str, file_name: str, table: CorpusTable) -> dict[str, float]:
    """`file_name` stands for the table in the cache's key."""
    d = table.X.shape[1]
    if name == ALL:
        return {"quality": table.quality(np.arange(d))}
    if name == RANDOM:
        orders = [np.random.default_rng(seed).permutation(d) for seed in range(N_RANDOM_RANKINGS)]
        chance = [_over_counts(table, order, n_runs=RUNS_FOR_RANDOM) for order in orders]
        return pd.DataFrame(chance).mean().to_dict()
    started = process_time()
    order, selector = _fit(name, table)
    figures = {"seconds": process_time() - started} | _over_counts(table, order)
    if isinstance(selector, JGEFW):
        kept = selector.get_support(indices=True)
        figures["suggested"] = len(kept)
        figures["suggested_over_all"] = table.quality(kept) - table.quality(order)
        figures["groups"] = 100 * normalized_mutual_information(table.classes, selector.labels_)
        if table.is_ordinary:
            figures["share_kept"] = 100 * len(kept) / len(order)
            figures["near_copy"] = 100 * table.has_near_copy(kept)
    return figures


def _fit(name: str, table: CorpusTable) -> tuple[np.ndarray, object]:
    """The columns from best to worst, and the fitted selector if there is one."""
    if name == "fastcan":
        return variants.orders(name, table.X)[0], None
    if name == "WithoutSolver":
        selector = variants.WithoutSolver()
    elif name == "MCFS":
        # It ranks differently for each count that it is asked for; one fit serves them all here.
        selector = methods.MCFS(max(table.counts))
    else:
        selector = JGEFW.published() if name == "Published" else getattr(methods, name)()
    selector.set_params(categorical_features=table.categorical).fit(table.X)
    return np.argsort(selector.ranking_), selector


def _over_counts(table: CorpusTable, order: np.ndarray, **runs: int) -> dict[str, float]:
    choices = [order[:count] for count in table.counts]
    figures = {"quality": np.mean([table.quality(kept, **runs) for kept in choices])}
    if table.is_ordinary:
        figures["recovered"] = np.mean([table.recovered(kept) for kept in choices])
    return figures


def report(results: pd.DataFrame) -> str:
    """A Markdown table for each figure, with methods down and families across."""
    parts = {"All": results, **dict(list(results.groupby("family")))}
    parts["Ordinary"] = results[results.ordinary]
    sections = []
    for figure, title in FIGURES.items():
        if figure not in results:
            continue
        known = {name: part.dropna(subset=figure) for name, part in parts.items()}
        shown = {name: part for name, part in known.items() if len(part)}
        if title.startswith("Ordinary"):
            shown = {"Ordinary": shown["Ordinary"]}
        header = ["Method", *(f"{name} ({part.table.nunique()})" for name, part in shown.items())]
        rows = [
            [method, *(_cell(part.loc[[method], figure]) for part in shown.values())]
            for method in known["All"].index.unique()
        ]
        sections.append(f"### {title}\n\n{markdown_table(header, rows)}")
    return "\n".join(sections)


def _cell(values: pd.Series) -> str:
    if values.name in MEDIANS:
        return f"{values.median():.0f}"
    error = f" ± {values.sem():.1f}" if len(values) > 1 else ""
    return f"{values.mean():z.1f}{error}"


if __name__ == "__main__":
    main()
