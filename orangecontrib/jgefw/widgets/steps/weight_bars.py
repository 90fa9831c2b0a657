"""A bar for each feature's weight."""

import numpy as np
from AnyQt.QtCore import QLineF, QPointF, QRectF, Qt
from AnyQt.QtGui import QPainter, QPen

from ...tables.result.trace import UPDATES, Part, Trace
from ...tables.text.narration import weights_caption
from .moment import Moment
from .panel import PartPanel


class WeightBars(PartPanel):
    """The bars keep their order and scale through the run. A tick shows the step before."""

    part, title, subtitle = Part.WEIGHTS, "Weights", "Which features rebuild it?"

    _peaks = np.empty(0)

    def set_moment(self, moment: Moment | None) -> None:
        if moment and not (self.moment and self.moment.trace is moment.trace):
            self._peaks = _peaks(moment.trace)
        super().set_moment(moment)

    def features(self, moment: Moment) -> np.ndarray:
        """In the table's order. If not all fit, those that ever weigh most."""
        contenders, room = moment.trace.contenders, max(int(self.area.height() / self.line), 2)
        count = room if len(contenders) <= room else room - 1
        return np.sort(contenders[np.argsort(-self._peaks[contenders], kind="stable")[:count]])

    def caption(self, moment: Moment) -> str:
        return weights_caption(moment.trace, moment.step)

    def draw(self, painter: QPainter, moment: Moment) -> None:
        trace, features, area = moment.trace, self.features(moment), self.area
        weights, before = trace.weights(moment.step), trace.weights(moment.before)
        names = [trace.short_name(j) for j in features]
        name_width = min(max(map(self.width_of, names)), 0.5 * area.width())
        left = area.left() + name_width + 5
        scale = (area.right() - left - self.width_of("0.01%") - 3) / self._peaks[features].max()
        row = QRectF(area.left(), area.top(), area.width(), self._row_height(moment))
        for j, name in zip(features, names, strict=True):
            label = QRectF(row.left(), row.top(), name_width, row.height())
            self.write(painter, label, name, Qt.AlignRight, alpha=255 if weights[j] else 120)
            bar = QRectF(left, row.top() + 0.15 * row.height(), 0, 0.7 * row.height())
            painter.fillRect(bar.adjusted(0, 0, scale * weights[j], 0), self.color())
            if before[j] != weights[j]:
                x = left + scale * before[j]
                painter.setPen(QPen(self.ink(), 1.5))
                painter.drawLine(QLineF(x, bar.top(), x, bar.bottom()))
            self.write(painter, row, _percent(weights[j]), Qt.AlignRight, alpha=170)
            row.translate(0, row.height())
        if len(others := np.setdiff1d(trace.contenders, features)):
            self.write(painter, row, f"{len(others):,} others together", alpha=170)
            self.write(painter, row, f"{weights[others].sum():.0%}", Qt.AlignRight, alpha=170)

    def tooltip_at(self, point: QPointF, moment: Moment) -> str:
        features = self.features(moment)
        row = int((point.y() - self.area.top()) // self._row_height(moment))
        if not 0 <= row < len(features):
            return ""
        trace, j = moment.trace, features[row]
        now, before = trace.weights(moment.step)[j], trace.weights(moment.before)[j]
        return f"{trace.analysis.variables[j].name}\n{now:.1%}, and {before:.1%} before this step"

    def _row_height(self, moment: Moment) -> float:
        return np.clip(self.area.height() / len(moment.trace.contenders), self.line, 2 * self.line)


def _peaks(trace: Trace) -> np.ndarray:
    peaks = trace.weights(0)
    for step in range(UPDATES, trace.last + 1, UPDATES):
        peaks = np.maximum(peaks, trace.weights(step))
    return peaks


def _percent(weight: float) -> str:
    """Among hundreds of features, every weight would round to nothing."""
    return f"{100 * weight:.1g}%" if 0.0001 <= weight < 0.01 else f"{weight:.0%}"
