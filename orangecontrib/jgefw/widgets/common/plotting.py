"""What the add-on's plots share: the palette, colors that all can tell apart, and tooltips."""

import math
from html import escape
from typing import Any, cast

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QEvent, QPointF, QSize, Qt
from AnyQt.QtGui import QColor, QPalette
from AnyQt.QtWidgets import QGraphicsSceneHelpEvent, QToolTip
from Orange.widgets.visualize.utils.plotutils import AxisItem, HelpEventDelegate, PlotWidget

# Okabe and Ito's set for color-blind readers, with wine in place of black.
_ON_LIGHT = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#999933")
_ON_DARK = ("#56B4E9", "#E69F00", "#2FC79B", "#CC79A7", "#F0E442", "#3F8FD2", "#F0783C", "#BBCC33")
SLIDE = QSize(640, 360)
PAPER = QPalette(QColor("white"), QColor("white"))


def is_dark(palette: QPalette) -> bool:
    return palette.color(QPalette.Base).lightness() < 128


def series_color(palette: QPalette, index: int = 0) -> QColor:
    colors = _ON_DARK if is_dark(palette) else _ON_LIGHT
    return QColor(colors[index % len(colors)])


def plain_tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML; this one shows `text` as typed."""
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>'


class CountAxis(AxisItem):
    """An axis with ticks at whole numbers only."""

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        levels = super().tickSpacing(low, high, size)
        return [level for level in levels[:2] if level[0] >= 1 and level[0] % 1 == 0] or [(1, 0)]


class ValueAxis(AxisItem):
    """An axis whose labels differ even when the range is tiny beside the values."""

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        decimals = max(0, math.ceil(-math.log10(spacing)))
        if round(spacing, decimals) != round(spacing, decimals + 1):
            decimals += 1
        return [f"{value:z,.{decimals}f}" for value in values]


class Plot(PlotWidget):
    """A fixed view of values against a count.

    Subclasses draw in `redraw`, which is called again when the palette changes, and may answer
    `tooltip_at`. `drawn_from` names the attributes that `redraw` reads, for a `picture`.
    """

    drawn_from: tuple[str, ...] = ()
    _ready = False
    _picture: "Plot | None" = None

    def __init__(self, x_label: str, y_label: str, x_axis: type[AxisItem] = CountAxis) -> None:
        axes: dict[str, AxisItem] = {"bottom": x_axis("bottom"), "left": ValueAxis("left")}
        super().__init__(axisItems=axes, enableMenu=False)
        for axis, label in zip(axes.values(), (x_label, y_label), strict=True):
            axis.enableAutoSIPrefix(False)
            axis.setLabel(label)
        axes["left"].setStyle(maxTickLevel=1)
        self.plotItem.setContentsMargins(4, 10, 12, 4)
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self.setAntialiasing(True)
        self._help = HelpEventDelegate(self._show_tooltip, self)
        self.scene().installEventFilter(self._help)
        self._ready = True

    def redraw(self) -> None:
        """Draw everything anew, in the present palette."""

    def picture(self, size: QSize, palette: QPalette, pixel_ratio: int = 3) -> "Plot":
        """A hidden copy of this size, which Orange saves with so many pixels to each point."""
        # Qt must delete each copy. If Python's collector does, the dying labels make Qt objects
        # in the middle of whatever PyQt is doing, and that can crash Orange.
        if self._picture is not None:
            self._picture.deleteLater()
        self._picture = twin = cast(Any, type(self))()
        twin.setParent(self, Qt.Window)
        twin.devicePixelRatio = lambda: pixel_ratio
        twin.setPalette(palette)
        twin.resize(size)
        blank = {name: getattr(twin, name) for name in self.drawn_from}
        twin.__dict__.update({name: getattr(self, name) for name in self.drawn_from})
        twin.redraw()
        for curve in twin.listDataItems():  # a pen's width is in pixels, not in points
            if isinstance(curve, pg.PlotDataItem | pg.ScatterPlotItem) and curve.opts["pen"]:
                pen = pg.mkPen(curve.opts["pen"])
                pen.setWidthF(2 * pen.widthF())
                curve.setPen(pen)
        for _ in range(2):  # the axes learn their width by being painted
            twin.grab()
            twin.plotItem.layout.activate()
        twin.__dict__.update(blank)  # or it would keep the table alive
        return twin

    def tooltip_at(self, point: QPointF) -> str:
        """Plain text for a point in data coordinates; empty for none."""
        return ""

    def color(self, index: int = 0) -> QColor:
        return series_color(self.palette(), index)

    def text_color(self, alpha: int = 255) -> QColor:
        color = self.palette().color(QPalette.Text)
        color.setAlpha(alpha)
        return color

    def add_curve(
        self, x: np.ndarray, y: np.ndarray, color: QColor, symbol: str | None = "o"
    ) -> pg.PlotDataItem:
        return self.plotItem.plot(
            x,
            y,
            pen=pg.mkPen(color, width=2),
            antialias=len(x) < 2000,
            symbol=symbol,
            symbolSize=6,
            symbolPen=None,
            symbolBrush=color,
        )

    def sizeHint(self) -> QSize:
        return QSize(400, 200)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.PaletteChange and self._ready:
            self.redraw()

    def _show_tooltip(self, event: QGraphicsSceneHelpEvent) -> bool:
        text = self.tooltip_at(self.plotItem.vb.mapSceneToView(event.scenePos()))
        if text:
            QToolTip.showText(event.screenPos(), plain_tooltip(text), self)
        return bool(text)
