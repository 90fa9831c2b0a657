"""The JGEFW widget's two plots: the objective by iteration, and score by rank."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QPointF, Qt, Signal
from AnyQt.QtWidgets import QTabWidget

from ...progress import Terms
from ..common.plotting import Plot

MAX_MARKERS = 100
MIN_RANKS_IN_VIEW = 100
# Scaled to the best score alone, a table of noise would get full bars and a steep curve.
MIN_SCORE_SCALE = 0.5

_TERM_LABELS = (
    "Distance between linked rows",
    "Unevenness of links (α)",
    "Links between groups (β)",
    "Misfit of the features (γ)",
)


class ConvergencePlot(Plot):
    def __init__(self) -> None:
        super().__init__("Iteration", "Objective")
        self.history: Sequence[Terms] = ()
        self.ending = ""
        self._caption = pg.LabelItem(justify="right", parent=self.plotItem.vb)
        self._caption.anchor((1, 0), (1, 0))

    def set_history(self, history: Sequence[Terms], ending: str = "") -> None:
        self.history, self.ending = history, ending
        self.redraw()

    def redraw(self) -> None:
        self.plotItem.clear()
        self._caption.setText(self.ending, color=self.text_color())
        self._caption.adjustSize()
        values = np.array([sum(terms) for terms in self.history])
        self.plotItem.getAxis("left").setStyle(showValues=bool(len(values)))
        self.setXRange(0, max(len(values) - 1, 5), padding=0.03)
        if len(values):
            symbol = "o" if len(values) <= MAX_MARKERS else None
            self.add_curve(np.arange(len(values)), values, self.color(), symbol)
            # The axis spans the fall alone: most of the objective is a constant.
            fall = max(np.ptp(values), 1e-9 * max(1, abs(values[0])))
            self.setYRange(values.min(), values.min() + fall, padding=0.08)

    def tooltip_at(self, point: QPointF) -> str:
        iteration = round(point.x())
        if not 0 <= iteration < len(self.history):
            return ""
        terms = self.history[iteration]
        lines = [f"{label}: {term:,.3f}" for label, term in zip(_TERM_LABELS, terms, strict=True)]
        title = f"Iteration {iteration}" if iteration else "Start"
        return "\n".join([f"{title}: objective {sum(terms):,.3f}", *lines])


class ScorePlot(Plot):
    """Score against rank. Dragging the line, which falls between two ranks, emits a count."""

    cut_moved = Signal(int)

    def __init__(self) -> None:
        super().__init__("Rank", "Score")
        self._names: Sequence[str] = ()
        self._scores = np.empty(0)
        self.cut = pg.InfiniteLine(movable=True, label="", labelOpts={"position": 0.9})
        self.cut.label.anchors = [(0, 0.5), (1, 0.5)]
        self.cut.setCursor(Qt.SizeHorCursor)
        self.cut.sigDragged.connect(lambda: self._place_cut(self._count_at_cut()))
        self.cut.sigPositionChangeFinished.connect(self._on_cut_released)
        self.redraw()

    def set_scores(self, names: Sequence[str], scores: np.ndarray) -> None:
        """Both are in order of rank."""
        self._names, self._scores = names, scores
        self.redraw()

    def set_cut(self, count: int, are_best: bool) -> None:
        """Show only the ranks near the line, which no hand could place among thousands."""
        n = len(self._scores)
        in_view = max(2, min(n, max(MIN_RANKS_IN_VIEW, 4 * count)))
        self.setXRange(0.5, in_view + 0.5, padding=0.02)
        self.setLabel("bottom", f"Rank (first {in_view:,} of {n:,})" if in_view < n else "Rank")
        self.cut.setBounds((1.5, in_view + 0.5))
        self._place_cut(count, are_best)

    def _place_cut(self, count: int, are_best: bool = True) -> None:
        self.cut.setValue(count + 0.5)
        self.cut.label.setFormat(f"best {count:,}" if are_best else f"{count:,} chosen by hand")

    def redraw(self) -> None:
        self.plotItem.clear()
        n = len(self._scores)
        self.plotItem.getAxis("left").setStyle(showValues=bool(n))
        if not n:
            return
        symbol = "o" if n <= MAX_MARKERS else None
        self.add_curve(np.arange(1, n + 1), self._scores, self.color(), symbol)
        self.setYRange(0, self._scores.max(initial=MIN_SCORE_SCALE), padding=0.08)
        self.cut.setPen(pg.mkPen(self.text_color(), width=1, style=Qt.DashLine))
        self.cut.setHoverPen(pg.mkPen(self.color(1), width=3))
        self.cut.label.setColor(self.text_color())
        self.plotItem.addItem(self.cut, ignoreBounds=True)

    def tooltip_at(self, point: QPointF) -> str:
        i = round(point.x()) - 1
        if not 0 <= i < len(self._scores):
            return ""
        return f"{i + 1}. {self._names[i]}\nScore: {self._scores[i]:.3f}"

    def _count_at_cut(self) -> int:
        return round(self.cut.value() - 0.5)

    def _on_cut_released(self) -> None:
        self.cut_moved.emit(self._count_at_cut())


class PlotTabs(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.convergence = ConvergencePlot()
        self.scores = ScorePlot()
        self.addTab(self.convergence, "Convergence")
        self.addTab(self.scores, "Scores")

    @property
    def shown(self) -> Plot:
        return self.currentWidget()
