"""The Rows tab's plots: the predictions of the known rows, and the figure as values came in."""

from collections.abc import Sequence
from html import escape

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtWidgets import QGraphicsRectItem

from ...evaluation.told import Told
from ...tables.names import shortened
from ...tables.result.analysis import NO_DATA, Analysis
from ...tables.text.asking import rows_named, value_text
from ...tables.text.labeling import Step
from ..common.plotting import Plot, ValueAxis

_MAX_CLASSES, _MAX_COUNTED, _N_NAMED, _LABEL = 30, 12, 3, 12


class ToldPlot(Plot):
    """Predicted against known. Each row was predicted without it."""

    drawn_from = ("analysis",)

    def __init__(self) -> None:
        super().__init__("Known", "Predicted without the row", ValueAxis)
        self.analysis = NO_DATA

    def show_analysis(self, analysis: Analysis) -> None:
        if analysis.tested is not self.analysis.tested:
            self.analysis = analysis
            self.redraw()

    @property
    def told(self) -> Told | None:
        figure = self.analysis.figure
        return figure.told.once if figure and figure.told else None

    def redraw(self) -> None:
        self.plotItem.clear()
        told, focused = self.told, self.analysis.focused
        for side in "left", "bottom":
            self.plotItem.getAxis(side).setStyle(showValues=told is not None)
            self.plotItem.getAxis(side).setTicks(None)
        self.plotItem.invertY(bool(told and len(told.classes)))
        if told and focused:
            self.setLabel("bottom", f"Known {escape(shortened(focused.column.name))}")
            (self._draw_classes if len(told.classes) else self._draw_numbers)(told)

    def tooltip_at(self, point: QPointF) -> str:
        """The rows in a cell, or the nearest point."""
        if (told := self.told) is None:
            return ""
        x, y = self._places(told) if len(told.classes) else (told.truth, told.guess)
        distances = np.hypot(x - point.x(), y - point.y())
        reach = 0.5 if len(told.classes) else 0.03 * np.ptp(np.r_[x, y])
        near = told.rows[(distances <= reach) & (distances == distances.min())]
        return rows_named(self.analysis, self.analysis.matrix.rows[near[:200]]) if len(near) else ""

    def _draw_numbers(self, told: Told) -> None:
        ends = np.array([end(np.r_[told.truth, told.guess]) for end in (np.min, np.max)])
        self.plotItem.plot(ends, ends, pen=pg.mkPen(self.text_color(150), style=Qt.DotLine))
        worst = told.rows.searchsorted(told.worst[:_N_NAMED])
        for places, color in (slice(None), self.color()), (worst, self.color(1)):
            self.addItem(
                pg.ScatterPlotItem(
                    told.truth[places], told.guess[places], size=6, pen=None, brush=color
                )
            )
        rows = self.analysis.matrix.rows[told.rows[worst]]
        for place, row, name in zip(
            worst, rows, self.analysis.columns.row_keys.names(rows), strict=True
        ):
            x, y = told.truth[place], told.guess[place]
            anchor = 1.1 if x > ends.mean() else -0.1, 0.5
            self._write(shortened(name or f"row {row + 1}", _LABEL), x, y, anchor)
        self.setRange(xRange=ends, yRange=ends, padding=0.05)
        if (column := self.analysis.choice.result.focus) and column.variable.is_time:
            self._tick([(end, value_text(column, end)) for end in ends])

    def _draw_classes(self, told: Told) -> None:
        classes, (x, y) = self._classes(told), self._places(told)
        counts = np.zeros((len(classes) + 1,) * 2, dtype=int)
        np.add.at(counts, (x, y), 1)
        for known, guess in np.argwhere(counts[:-1, :-1]):
            color = self.color(int(known != guess))
            color.setAlphaF(0.2 + 0.45 * counts[known, guess] / counts[known].sum())
            cell = QGraphicsRectItem(QRectF(known - 0.47, guess - 0.47, 0.94, 0.94))
            cell.setBrush(color)
            cell.setPen(pg.mkPen(None))
            self.addItem(cell)
            if len(classes) <= _MAX_COUNTED:
                self._write(f"{counts[known, guess]:,}", known, guess, (0.5, 0.5))
        assert self.analysis.focused
        labels = (shortened(self.analysis.focused.label(own), _LABEL) for own in classes)
        self._tick([*enumerate(labels)])
        ends = -0.5, len(classes) - 0.5
        self.setRange(xRange=ends, yRange=ends, padding=0.01)

    def _classes(self, told: Told) -> np.ndarray:
        """Of very many, the commonest."""
        classes, sizes = np.unique(told.truth, return_counts=True)
        return np.sort(classes[np.argsort(-sizes, kind="stable")[:_MAX_CLASSES]])

    def _places(self, told: Told) -> np.ndarray:
        classes, values = self._classes(told), np.array([told.truth, told.guess])
        return np.where(np.isin(values, classes), classes.searchsorted(values), len(classes))

    def _tick(self, ticks: list[tuple[float, str]]) -> None:
        for side in "left", "bottom":
            self.plotItem.getAxis(side).setTicks([ticks])

    def _write(self, text: str, x: float, y: float, anchor: tuple[float, float]) -> None:
        self.addItem(item := pg.TextItem(text, self.text_color(), anchor=anchor))
        item.setPos(x, y)


class StepsPlot(Plot):
    """The figure, within its range."""

    drawn_from = "steps", "measure"

    def __init__(self) -> None:
        super().__init__("Known rows", "")
        self.steps: Sequence[Step] = ()
        self.measure = ""

    def show_steps(self, steps: Sequence[Step], measure: str) -> None:
        if (steps, measure) != (self.steps, self.measure):
            self.steps, self.measure = steps, measure
            self.redraw()

    def redraw(self) -> None:
        self.plotItem.clear()
        self.setLabel("left", f"{self.measure} (%)")
        if self.steps:
            x, value, low, high = np.transpose(self.steps) * np.c_[[1, 100, 100, 100]]
            pen = pg.mkPen(self.text_color(130), width=2)
            self.addItem(
                pg.ErrorBarItem(x=x, y=value, top=high - value, bottom=value - low, pen=pen)
            )
            self.add_curve(x, value, self.color())
            self.setRange(xRange=(x[0] - 1, x[-1] + 1), yRange=(0, 100), padding=0.05)
