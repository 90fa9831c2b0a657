"""The paper's experiment on Yale, TOX-171, Isolet and COIL20.

Each result is saved as it arrives, and running the command again goes on where it stopped.
Saved results do not notice changes to the code or the grids: drop them with --redo.
"""

import argparse
import pickle
import time
import warnings
from pathlib import Path

from joblib import Parallel, delayed
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from .datasets import PAPER_SETS, load_mat
from .paper_figures import draw_figures
from .paper_plan import ALL, METHODS, RANDOM, Task, plan
from .paper_tables import untuned_tables, write_tables


def main() -> None:
    options = parse_arguments()
    saved = options.output / f"saved-{options.runs}-runs"
    saved.mkdir(parents=True, exist_ok=True)
    for method in options.redo:
        for path in saved.glob(f"*, {method}, *.pickle"):
            path.unlink()

    tasks = {
        saved / f"{task.dataset}, {task.method}, {task.kind}.pickle": task
        for task in plan(options.sets, options.methods)
        if task.kind == "untuned" or not options.untuned
    }
    pending = [path for path in tasks if not path.exists()]
    print(f"{len(pending)} of {len(tasks)} results to compute, the longest first", flush=True)
    started = time.perf_counter()
    jobs = (delayed(compute)(tasks[path], options.folder, options.runs, path) for path in pending)
    parallel = Parallel(options.jobs, return_as="generator_unordered", batch_size=1)
    for done, line in enumerate(parallel(jobs), 1):
        minutes = (time.perf_counter() - started) / 60
        print(f"[{done}/{len(pending)}, {minutes:.1f} min] {line}", flush=True)

    results = {task[:3]: pickle.loads(path.read_bytes()) for path, task in tasks.items()}
    if options.untuned:
        print(untuned_tables(results, options.sets, options.methods))
        return
    write_tables(results, options.sets, options.methods, options.runs, options.output)
    draw_figures(results, options.sets, options.methods, options.output)
    print(f"Tables and figures are in {options.output}")


def compute(task: Task, folder: Path, n_runs: int, path: Path) -> str:
    print(f"    started {path.stem}", flush=True)
    started = time.perf_counter()
    with threadpool_limits(1), warnings.catch_warnings():
        # Extreme corners of a grid are expected not to settle.
        warnings.simplefilter("ignore", ConvergenceWarning)
        result = task.compute(*load_mat(folder, task.dataset), n_runs)
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(pickle.dumps(result))
    unfinished.replace(path)
    return f"{path.stem}: {time.perf_counter() - started:.0f} s"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.paper", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="holds scikit-feature's .mat files")
    add("--output", type=Path, default=Path("benchmark-results/paper"))
    add("--sets", nargs="+", default=list(PAPER_SETS), help="the last gets figures 3 and 4")
    add("--methods", nargs="+", default=list(METHODS), choices=METHODS)
    add("--runs", type=int, default=30, help="k-means runs for each score")
    add("--jobs", type=int, default=-1, help="processes; by default one for each core")
    add("--untuned", action="store_true", help="only print the results of the defaults")
    add("--redo", nargs="+", default=[], choices=[*METHODS, RANDOM, ALL], help="methods to redo")
    options = parser.parse_args()
    for name in options.sets:
        if not (options.folder / f"{name}.mat").exists():
            parser.error(f"{options.folder} has no {name}.mat")
    return options


if __name__ == "__main__":
    main()
