"""The paper's figures 1 to 4."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .paper_plan import ALL, METHODS, PANELS, RANDOM

COLORS = ("#0072B2", "#56B4E9", "#D55E00", "#009E73", "#CC79A7")
COLORS += ("#E69F00", "#332288", "#882255", "#999933", "#666666")
MARKERS = "oos^Dvp>*x"


def draw_figures(results: dict, datasets: list[str], methods: list[str], output: Path) -> None:
    figures = {f"curves-{m}": _curves(results, datasets, methods, m) for m in ("acc", "nmi")}
    last = datasets[-1]
    if "JGEFW" in methods:
        figures["sensitivity"] = _sensitivity(results[last, "JGEFW", "sensitivity"], last)
    histories = {method: h for (_, method, kind), h in results.items() if kind == "convergence"}
    if histories:
        figures["convergence"] = _convergence(histories, last)
    for name, figure in figures.items():
        figure.savefig(output / f"{name}.png", dpi=100)


def _percent(curve, measure: str) -> list[float]:
    return [100 * getattr(score, measure) for score in curve.scores]


def _curves(results: dict, datasets: list[str], methods: list[str], measure: str) -> Figure:
    n_rows = (len(datasets) + 1) // 2
    figure = Figure((11, 3.6 * n_rows), layout="constrained")
    for index, name in enumerate(datasets, 1):
        axes = figure.add_subplot(n_rows, min(2, len(datasets)), index)
        for method in methods:
            curve, style = results[name, method, "untuned"], list(METHODS).index(method)
            axes.plot(
                curve.counts,
                _percent(curve, measure),
                label=method,
                color=COLORS[style],
                marker=MARKERS[style],
                markersize=4,
                linewidth=2.5 if method == "JGEFW" else 1.2,
            )
        random = results[name, RANDOM, "untuned"]
        chance = np.array([_percent(curve, measure) for curve in random])
        axes.fill_between(
            random[0].counts, chance.min(0), chance.max(0), color="0.87", label=RANDOM
        )
        everything = 100 * getattr(results[name, ALL, "untuned"], measure)
        axes.axhline(everything, color="black", linestyle="--", linewidth=1, label=ALL)
        axes.set(title=f"{name}, untuned", xlabel="Features kept", ylabel=f"{measure.upper()} (%)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def _sensitivity(panels: list, name: str) -> Figure:
    figure = Figure((11, 8), layout="constrained")
    figure.suptitle(f"JGEFW on {name}, told the number of classes")
    grids = [
        np.array([_percent(curve, panel.measure) for curve in curves])
        for panel, curves in zip(PANELS, panels, strict=True)
    ]
    for index, (panel, curves, grid) in enumerate(zip(PANELS, panels, grids, strict=True), 1):
        # Panels of one measure share their colours, so that they can be compared.
        alike = np.vstack(
            [g for p, g in zip(PANELS, grids, strict=True) if p.measure == panel.measure]
        )
        axes = figure.add_subplot(3, 2, index)
        image = axes.imshow(grid, origin="lower", aspect="auto", vmin=alike.min(), vmax=alike.max())
        for (i, j), value in np.ndenumerate(grid):
            ink = "black" if image.norm(value) > 0.55 else "white"
            axes.text(j, i, f"{value:.1f}", ha="center", va="center", color=ink, fontsize=8)
        fixed = "".join(f", {parameter} = {value:g}" for parameter, value in panel.fixed.items())
        axes.set(title=f"{panel.measure.upper()} (%){fixed}", ylabel=panel.parameter)
        axes.set_xlabel("Features kept")
        axes.set_xticks(range(grid.shape[1]), curves[0].counts)
        axes.set_yticks(range(len(grid)), [f"{value:g}" for value in panel.values])
    return figure


def _convergence(histories: dict[str, np.ndarray], name: str) -> Figure:
    figure = Figure((5 * len(histories), 3.2), layout="constrained")
    for index, (method, history) in enumerate(histories.items(), 1):
        axes = figure.add_subplot(1, len(histories), index)
        axes.plot(history, color=COLORS[0], marker="o", markersize=3)
        axes.set(title=f"{method} on {name}", xlabel="Iteration", ylabel="Objective")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.ticklabel_format(axis="y", useOffset=False)
    return figure
