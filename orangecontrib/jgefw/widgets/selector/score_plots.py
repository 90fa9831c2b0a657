"""The JGEFW widget's two plots: the aim's figure by count, and the objective by iteration."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QPointF, Qt, Signal

from ...progress import Terms
from ...tables.result.analysis import NO_DATA, Analysis
from ...tables.text.headline import measure
from ..common.plotting import Plot

MAX_MARKERS = 100
# Scaled to its own top, the curve of a table of noise would look steep.
MIN_PERCENT_IN_VIEW = 20

TERM_LABELS = (
    "Distance between linked rows",
    "Unevenness of links (α)",
    "Links between groups (β)",
    "Misfit of the features (γ)",
)


class ConvergencePlot(Plot):
    drawn_from = "history", "ending"

    def __init__(self) -> None:
        super().__init__("Iteration", "Objective")
        self.history: Sequence[Terms] = ()
        self.ending = ""
        self._caption = pg.LabelItem(justify="right", parent=self.plotItem.vb)
        self._caption.anchor((1, 0), (1, 0))

    def set_history(self, history: Sequence[Terms], ending: str = "") -> None:
        if (history, ending) != (self.history, self.ending):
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
        lines = [f"{label}: {term:,.3f}" for label, term in zip(TERM_LABELS, terms, strict=True)]
        title = f"Iteration {iteration}" if iteration else "Start"
        return "\n".join([f"{title}: objective {sum(terms):,.3f}", *lines])


class FigurePlot(Plot):
    """What the best features give, and random ones. Dragging the line emits a count."""

    cut_moved = Signal(int)
    drawn_from = ("_shown",)

    def __init__(self) -> None:
        super().__init__("Features kept", "")
        self._shown = NO_DATA
        # Above the curves, which may run through any corner.
        self.plotItem.setContentsMargins(4, self.fontMetrics().height() + 8, 12, 4)
        self._caption = pg.LabelItem(justify="right", parent=self.plotItem)
        self._caption.anchor((1, 0), (1, 0), (-8, 0))
        self.cut = pg.InfiniteLine(movable=True)
        self.cut.setCursor(Qt.SizeHorCursor)
        self.cut.sigDragged.connect(lambda: self._place_cut(round(self.cut.value())))
        self.cut.sigPositionChangeFinished.connect(self._on_cut_released)
        self.redraw()

    def show_analysis(self, analysis: Analysis, running: bool) -> None:
        """The last curve stays while the next is being measured, if it is of the same kind."""
        before = self._shown.is_ranked
        is_alike = analysis.is_ranked and before and _aim(analysis) == _aim(self._shown)
        if analysis.is_tested and analysis.tested is not self._shown.tested:
            self._shown = analysis
            self.redraw()
        elif before and not (analysis.is_tested or running and is_alike):
            self._shown = NO_DATA
            self.redraw()

    def redraw(self) -> None:
        self.plotItem.clear()
        analysis, figure = self._shown, self._shown.figure
        for side in "left", "bottom":
            self.plotItem.getAxis(side).setStyle(showValues=figure is not None)
        self.setLabel("left", f"{measure(analysis).label} (%)" if analysis.is_ranked else " ")
        if figure is None:
            why = "the columns look unrelated" if analysis.is_noise else "nothing to recover"
            is_said = analysis.is_noise or (analysis.is_summary and analysis.kept)
            self._say(f"No figure: {why}" if is_said else "")
            return
        counts, best, random = self._curves()
        pen = pg.mkPen(self.text_color(150), width=2, style=Qt.DotLine)
        self.plotItem.plot(counts, 100 * random, pen=pen)
        self.add_curve(counts, 100 * best, self.color())
        point = np.array([figure.count]), np.array([100 * figure.value])
        self.add_curve(*point, self.color(1)).setSymbolSize(10)
        self.setXRange(0, counts[-1], padding=0.03)
        top = 100 * max(best.max(), random.max(), figure.value)
        self.setYRange(0, max(top, MIN_PERCENT_IN_VIEW), padding=0.06)
        self.cut.setPen(pg.mkPen(self.text_color(), width=1, style=Qt.DashLine))
        self.cut.setHoverPen(pg.mkPen(self.color(1), width=3))
        self.cut.setBounds((1, counts[-1]))
        self.plotItem.addItem(self.cut, ignoreBounds=True)
        self._place_cut(figure.count, figure.value)

    def tooltip_at(self, point: QPointF) -> str:
        count, analysis = round(point.x()), self._shown
        if not (analysis.figure and 0 < count <= self._curves()[0][-1]):
            return ""
        best, random = self._at(count)
        last = [
            f"The last of them is {analysis.variables[j].name}."
            for j in analysis.choice.allowed[count - 1 : count]
        ]
        first = f"With the best {count:,}: about {best:.0%}, and {random:.0%} at random"
        return "\n".join([first, *last, "Drag the line to keep more or fewer."])

    def _curves(self) -> np.ndarray:
        """The counts that were tested, with the kept one, and the two figures at each."""
        test, figure = self._shown.test, self._shown.figure
        assert test and figure
        on_curve = np.interp(figure.count, test.counts, test.curve)
        best = figure.value if self._shown.choice.follows_order else on_curve
        points = np.c_[
            [figure.count, best, figure.at_random], [test.counts, test.curve, test.at_random]
        ]
        return points[:, np.unique(points[0], return_index=True)[1]]

    def _at(self, count: int) -> list[float]:
        counts, *curves = self._curves()
        return [np.interp(count, counts, curve) for curve in curves]

    def _place_cut(self, count: int, value: float | None = None) -> None:
        best, random = self._at(count)
        self.cut.setValue(count)
        kept = f"about {best:.0%}" if value is None else f"{value:.0%}"
        self._say(f"{count:,} kept: {kept}; at random (dotted): {random:.0%}")

    def _say(self, text: str) -> None:
        self._caption.setText(text, color=self.text_color())
        self._caption.adjustSize()

    def _on_cut_released(self) -> None:
        count = max(round(self.cut.value()), 1)
        self.cut.setValue(count)
        self.cut_moved.emit(count)


def _aim(analysis: Analysis) -> object:
    return analysis.fit, analysis.choice.recipe.focus_on or analysis.steered.steering.aim
