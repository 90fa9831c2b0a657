"""The picture of then and now."""

from html import escape

import numpy as np
import pyqtgraph as pg

from ...tables.names import shortened
from ...tables.notices import figure
from ...tables.text.then_and_now import Bars
from ..common.plotting import Plot

_THICKNESS, _LABEL = 0.36, 22
# Fewer pairs than this would be drawn as slabs.
_LEAST_ROOM = 4


class BarPairs(Plot):
    drawn_from = ("bars",)

    def __init__(self) -> None:
        super().__init__("", "")
        self.bars: Bars | None = None
        self.plotItem.hideAxis("bottom")
        self.plotItem.invertY()
        self.getAxis("left").setStyle(tickLength=0, hideOverlappingLabels=False)
        self.redraw()

    def redraw(self) -> None:
        self.plotItem.clear()
        self.plotItem.showAxis("left", self.bars is not None)
        self.plotItem.setTitle(None)
        if (bars := self.bars) is None:
            return
        colors = self.text_color(90), self.color()
        key = '<font color="{}">\N{BLACK SQUARE}</font> {}'
        keys = key.format("#999", "then"), key.format(colors[1].name(), "now")
        title = f"{escape(shortened(bars.title, _LABEL))}<br>{' &nbsp; '.join(keys)}"
        self.plotItem.setTitle(title, color=self.text_color(), size=f"{self.font().pointSize()}pt")
        self.plotItem.titleLabel.setMaximumHeight(height := 3 * self.fontMetrics().height())
        self.plotItem.layout.setRowFixedHeight(0, height)
        sizes = bars.sizes if np.any(bars.sizes) else np.nan_to_num(abs(bars.values)).max()
        lengths = np.nan_to_num(bars.values / np.where(sizes > 0, sizes, 1))
        for side, color in enumerate(colors):
            y = np.arange(len(lengths)) + (side - 0.5) * _THICKNESS
            shape = {"x0": 0, "x1": lengths[:, side], "y": y, "height": _THICKNESS}
            self.addItem(pg.BarGraphItem(**shape, brush=color, pen=pg.mkPen(None)))
            for value, length, place in zip(bars.values[:, side], lengths[:, side], y, strict=True):
                if np.isfinite(value):
                    text = f"{value:.0%}" if bars.are_shares else figure(value)
                    self.addItem(label := pg.TextItem(text, self.text_color(), anchor=(0, 0.5)))
                    label.setPos(max(length, 0), place)
        self.getAxis("left").setTicks([[*enumerate(shortened(s, _LABEL) for s in bars.labels)]])
        self.setXRange(min(lengths.min(), 0), max(lengths.max(), 0) + 0.3, padding=0.01)
        self.setYRange(-0.5, max(len(lengths), _LEAST_ROOM) - 0.5, padding=0.01)
