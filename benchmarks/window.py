"""How long the JGEFW widget's window is blocked on a very wide table, against the fit.

    python -m benchmarks.window [--features 50000] [--rows 300]

A block is the CPU time that the window's own thread spends in one action or in one turn of the
event loop, painting included.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QApplication
from Orange.data import ContinuousVariable, Domain, Table

from orangecontrib.jgefw import JGEFW
from orangecontrib.jgefw.tables.recipe import FROZEN, PER_THEME
from orangecontrib.jgefw.tables.result.outputs import annotated_table, scores_table
from orangecontrib.jgefw.tables.text.features import Column
from orangecontrib.jgefw.widgets.owjgefw import OWJGEFW
from orangecontrib.jgefw.widgets.selector.controls import BEST_RANKED

Action = Callable[[], object]


def wide_table(n_rows: int, n_features: int) -> Table:
    """A tenth of the features follow five groups. Numbers name them, so that every tab shows."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_features))
    X[:, ::10] += rng.normal(size=(5, X[:, ::10].shape[1]))[np.arange(n_rows) % 5]
    return Table.from_numpy(Domain([ContinuousVariable(str(j)) for j in range(n_features)]), X)


def actions(widget: OWJGEFW, data: Table) -> Iterator[tuple[str, Action]]:
    results, model, keep = widget.results, widget.results.model, widget.keep_box

    def untick() -> None:
        model.setData(model.index(0, Column.FEATURE), Qt.Unchecked, Qt.CheckStateRole)

    yield "New data, until it is checked", partial(widget.set_data, data)
    for tab in 1, 2, 3, 0:
        title = results.tabs.tabText(tab)
        yield f"Open the tab {title}", partial(results.tabs.setCurrentIndex, tab)
    yield "Untick a feature", untick
    yield "Keep the best 100", partial(keep.spins[BEST_RANKED].setValue, 100)
    yield "Freeze them", keep.buttons[FROZEN].click
    yield "Untick a frozen feature", untick
    yield "One per theme", keep.buttons[PER_THEME].click
    for column in Column.FEATURE, Column.NOTE, Column.THEME, Column.RANK:
        sort = partial(results.table.sortByColumn, column, Qt.AscendingOrder)
        yield f"Sort by {column.name.lower()}", sort
    yield "Filter", partial(results.filter.setText, "12")
    yield "Clear the filter", results.filter.clear
    yield "Scroll to the end", results.table.scrollToBottom
    yield "Select all", results.table.selectAll
    yield "Copy all", results.table.copy
    yield "Open the list under Adjust for", widget.adjust_box.combos[0].showPopup
    yield "Build Scores for a linked widget", partial(scores_table, widget.analysis)
    yield "Build Annotated Data for a linked widget", partial(annotated_table, widget.analysis)
    yield "Report", widget.create_report_html


def longest_block(widget: OWJGEFW, action: Action) -> float:
    """In the action itself, and in all that follows from it."""

    def cost(step: Action) -> float:
        start = time.thread_time()
        step()
        return time.thread_time() - start

    blocks = [cost(action)]
    while widget.task:
        time.sleep(0.005)
        blocks.append(cost(QApplication.processEvents))
    return max(*blocks, cost(QApplication.processEvents))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", type=int, default=50_000)
    parser.add_argument("--rows", type=int, default=300)
    arguments = parser.parse_args()
    data = wide_table(arguments.rows, arguments.features)
    start = time.process_time()
    JGEFW().fit(data.X)
    fit = time.process_time() - start

    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    widget = OWJGEFW()
    widget.show()
    application.processEvents()
    print(f"The fit of {arguments.rows:,} x {arguments.features:,} takes {fit:.2f} s.\n")
    print("| Action | Longest block (s) | Against the fit |\n|---|---|---|")
    for name, action in actions(widget, data):
        block = longest_block(widget, action)
        print(f"| {name} | {block:.3f} | {block / fit:.3f} |", flush=True)
    widget.onDeleteWidget()


if __name__ == "__main__":
    main()
