"""Draw the picture on the method's page, from a real fit to scikit-learn's wine data."""

from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from sklearn.datasets import load_wine

from orangecontrib.jgefw import JGEFW

PICTURE = Path(__file__).parents[1] / "doc" / "images" / "method.png"
COLOURS = np.array(["#0072b2", "#d55e00", "#009e73"])


class Inspected(JGEFW):
    def _pose(self, fitted, layout, rng, report):
        self.positions = layout.coordinates[:, :2]
        return super()._pose(fitted, layout, rng, report)

    def _solve(self, problem, F, report):
        solution = super()._solve(problem, F, report)
        self.graph = problem.neighbourhood.matrix(solution.state.S)
        self.embedding = problem.target(solution.state.F)[:, 1:3]
        return solution

    def _group(self, *arguments):
        self.groups = super()._group(*arguments)
        return self.groups


def main():
    wine = load_wine()
    fit = Inspected(n_clusters=3).fit(wine.data)
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    link, embed, weight = figure.subplots(1, 3, width_ratios=[1, 1, 0.6])
    ends = np.transpose(fit.graph.nonzero())
    for axes, points in (link, fit.positions), (embed, fit.embedding):
        axes.add_collection(LineCollection(points[ends], color="0.8", linewidth=0.4, zorder=0))
        axes.scatter(*points.T, s=12, c=COLOURS[fit.groups])
        axes.set(xticks=[], yticks=[])
    order = np.argsort(-fit.ranking_)
    names = [
        name.removesuffix("_of_diluted_wines").replace("_", " ") for name in wine.feature_names
    ]
    weight.barh(np.array(names)[order], fit.weights_[order], color="0.4")
    link.set_title("1. Link similar rows")
    embed.set_title("2. Embed the graph")
    weight.set_title("3. Weight the features")
    figure.savefig(PICTURE, dpi=90)


if __name__ == "__main__":
    main()
