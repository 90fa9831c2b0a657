"""The Groups tab: a line on each group, their profiles, and a map of the rows."""

from collections.abc import Sequence
from html import escape

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor, QPalette
from AnyQt.QtWidgets import QLabel, QSplitter
from Orange.data import DiscreteVariable

from ...tables.names import shortened
from ...tables.reading.findings import CLUSTER
from ...tables.result.analysis import Analysis
from ...tables.result.choice import Profile
from ...tables.text import glossary
from ...tables.text.groups import GROUP_TITLES, summarize_groups
from ..common.coloring import Coloring
from ..common.plotting import Plot, series_color
from ..common.text_tables import TextTable, captioned
from .group_options import GroupOptions

_PROFILE_HEADERS = ("Column", "All rows")
_MAX_POINTS, _MAX_LEGEND, _LABEL = 3000, 12, 16
_LINE_LENGTH = 60


class MapPlot(Plot):
    """The rows along the two main directions of the space in which they were linked."""

    drawn_from = "points", "coloring"

    def __init__(self) -> None:
        super().__init__("", "")
        self.points = np.empty((0, 2))
        self.coloring: Coloring | None = None
        for side in "left", "bottom":
            self.plotItem.hideAxis(side)
        self.legend = pg.LabelItem(justify="left")
        self.plotItem.layout.addItem(self.legend, 2, 3, Qt.AlignTop)

    def redraw(self) -> None:
        self.plotItem.clear()
        self.legend.setText("")
        if self.coloring is None:
            return
        size = float(np.clip(120 / np.sqrt(len(self.points)), 4, 9))
        for _, color, own in self.coloring.layers:
            is_unknown = np.isnan(self.coloring.values[own][0])
            pen = None if is_unknown else pg.mkPen(color.darker(150), width=0.5)
            style = {"size": size * (0.6 if is_unknown else 1), "pen": pen, "brush": color}
            self.addItem(pg.ScatterPlotItem(pos=self.points[own], **style))
        dot = '<font color="{}">\N{BLACK CIRCLE}</font> {}'
        lines = [
            dot.format(color.name(), escape(shortened(label, _LABEL)))
            for label, color in self.coloring.legend[:_MAX_LEGEND]
        ]
        self.legend.setText("<br>".join(lines), color=self.text_color())
        self.autoRange(padding=0.04)


class GroupsTab(QSplitter):
    def __init__(self) -> None:
        super().__init__(Qt.Vertical, childrenCollapsible=False)
        self.table, self.profile = TextTable(wrapped=2, edited=0), TextTable(wrapped=None)
        self.map, self.options = MapPlot(), GroupOptions()
        self._profiles: Sequence[Profile] = ()
        self._below = below = QSplitter(Qt.Horizontal, childrenCollapsible=False)
        below.addWidget(captioned(self.profile, QLabel(glossary.PROFILE)))
        below.addWidget(captioned(self.map, QLabel(glossary.MAP)))
        above = captioned(self.table, QLabel(glossary.NAMING))
        above.layout().insertWidget(0, self.options)
        self.addWidget(above)
        self.addWidget(below)
        self.setStretchFactor(1, 1)

    def show_analysis(self, analysis: Analysis) -> None:
        groups, explanation = summarize_groups(analysis), analysis.explanation
        profiles = explanation.profiles if explanation else ()
        is_new = len(groups) != len(self.table.cells)
        tips = dict.fromkeys(GROUP_TITLES[3:], glossary.STAYING)
        self.table.set_cells(GROUP_TITLES, groups, tips)
        self.options.show_analysis(analysis)
        if profiles is self._profiles:
            return
        self._profiles = profiles
        self.profile.set_cells(*profile_cells(groups, profiles))
        self.profile.tint(tints(profiles, self.palette()))
        for row, profile in enumerate(profiles):
            font = self.font()
            font.setItalic(profile.describes)
            self.profile.items.item(row, 0).setFont(font)
        self._lay_out_map(analysis)
        if is_new:
            self._make_room(groups)

    def _make_room(self, groups: Sequence[Sequence[str]]) -> None:
        """For a line and a column for each group. The map and the profile's length give way."""
        line, height = self.fontMetrics().height(), max(self.height(), 520)
        n_lines = sum(1 + len(cells[2]) // _LINE_LENGTH for cells in groups)
        above = min((n_lines + 5) * line + 6 * len(groups) + 14, height - 10 * line)
        self.setSizes([above, height - above])
        width, columns = max(self.width(), 830), range(len(_PROFILE_HEADERS) + len(groups))
        left = np.clip(sum(map(self.profile.columnWidth, columns)) + 20, 0.64 * width, 0.84 * width)
        self._below.setSizes([int(left), int(width - left)])

    def _lay_out_map(self, analysis: Analysis) -> None:
        self.map.coloring = None
        if self._profiles and analysis.explanation and (solved := analysis.fit.solved):
            plane = analysis.fit.divider.plane
            points = (solved.start.layout.points if plane is None else plane)[:_MAX_POINTS]
            # Rows along one line are spread out by their order, which is random.
            self.map.points = np.c_[points, np.arange(len(points))][:, :2]
            labels = analysis.explanation.labels[analysis.fit.prepared.rows[:_MAX_POINTS]]
            groups = np.where(labels < analysis.groups.count, labels, np.nan)
            variable = DiscreteVariable(CLUSTER, analysis.choice.result.group_names)
            self.map.coloring = Coloring(variable, groups)
        self.map.redraw()


def tints(profiles: Sequence[Profile], palette: QPalette) -> dict[tuple[int, int], QColor]:
    """For the cells of `profile_cells`, by row and column."""
    colors = {}
    for row, profile in enumerate(profiles):
        for column, shift in enumerate(profile.shifts, start=len(_PROFILE_HEADERS)):
            colors[row, column] = series_color(palette, int(shift > 0))
            colors[row, column].setAlphaF(0.35 * min(abs(float(shift)), 1.5))
    return colors


def profile_cells(
    groups: Sequence[Sequence[str]], profiles: Sequence[Profile]
) -> tuple[list[str], list[list[str]]]:
    rows = [
        [p.name, p.overall, *p.typical, p.role + "; only describes" * p.describes] for p in profiles
    ]
    return [*_PROFILE_HEADERS, *(group[0] for group in groups), "Role"], rows
