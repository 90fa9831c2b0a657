"""The main area of the JGEFW widget: the headline, the tabs and the two plots."""

from html import escape

from AnyQt.QtCore import QEvent, QObject, Qt
from AnyQt.QtGui import QPalette
from AnyQt.QtWidgets import (
    QLabel,
    QLineEdit,
    QSplitter,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)
from Orange.widgets import gui

from ...ranking.steering import Mark
from ...tables.names import shortened
from ...tables.notices import counted, listed
from ...tables.recipe import FOCUS, Recipe
from ...tables.result.analysis import NO_DATA, Analysis
from ...tables.result.frozen import not_found
from ...tables.text import glossary
from ...tables.text.features import shared_lines
from ...tables.text.headline import headline, measure
from ...tables.text.labeling import Step
from ...tables.text.source import stem_lines
from ...tables.text.trust import UNCHECKED, ending, is_doubtful, trust
from ..common.heading import Heading
from ..common.plotting import SLIDE, Plot, plain_tooltip, series_color
from ..common.text_tables import captioned
from .groups_tab import GroupsTab
from .positions_tab import PositionsTab
from .rows_tab import RowsTab
from .score_model import Rows, ScoreModel
from .score_plots import ConvergencePlot, FigurePlot
from .score_table import ScoreView
from .state import State
from .themes_tab import ThemesTab

MAX_LINE = 110
_TABS = "Features", "Themes", "Groups", "Positions", "Rows"
_FIND_ROW = "Find a row..."


class ResultsView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._data, self._is_waiting = NO_DATA.data, False
        self.heading = Heading()
        self.headline, self.verdict = self.heading.headline, self.heading.verdict

        self.model = ScoreModel()
        self.table = ScoreView(self.model)
        self.themes, self.groups, self.positions = ThemesTab(), GroupsTab(), PositionsTab()
        self.rows = RowsTab()
        self.shared = QLabel(textFormat=Qt.RichText, visible=False)
        self.shared.setTextInteractionFlags(
            Qt.LinksAccessibleByMouse | Qt.LinksAccessibleByKeyboard
        )
        self.filter = QLineEdit(placeholderText="Filter...", clearButtonEnabled=True)
        # Orange's dark palettes leave the placeholder black.
        palette = QPalette()
        palette.setColor(QPalette.PlaceholderText, Qt.gray)
        self.filter.setPalette(palette)
        self.filter.textChanged.connect(self._on_filtered)
        self.clear_button = QToolButton(visible=False)
        self.tabs = self._make_tabs()
        self.figure_plot, self.convergence = FigurePlot(), ConvergencePlot()
        self._clicked: Plot = self.figure_plot
        self._lay_out()

    @property
    def shown_plot(self) -> Plot:
        own = {self.positions: self.positions.plot, self.groups: self.groups.map}
        if self.rows.told_plot.told:
            own[self.rows] = (
                self.rows.steps_plot
                if self._clicked is self.rows.steps_plot
                else self.rows.told_plot
            )
        clicked = self._clicked if self._clicked is self.convergence else self.figure_plot
        clicked = self.convergence if clicked.isHidden() else clicked
        return own.get(self.tabs.currentWidget(), clicked)

    @property
    def slide(self) -> Plot:
        """What Save Image saves."""
        return self.shown_plot.picture(SLIDE, self.palette())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.MouseButtonPress:
            self._clicked = watched.parent()
        return False

    def show_state(self, state: State, image_width: int | None, running: bool) -> None:
        analysis, recipe = state.analysis, state.recipe
        self.table.marks = [Mark.EXCLUDE] if recipe.is_frozen else list(Mark)
        self.model.set_rows(Rows.of(analysis, recipe))
        if analysis.data is not self._data:
            self._data = analysis.data
            self.table.clearSelection()
            self.table.scrollToTop()
        self.table.fit_columns()
        self._show_clear_button(analysis, recipe)
        self._show_shared_notes(analysis)
        self.heading.say(
            *_heading(state, running), bool(analysis.obstacle) or is_doubtful(analysis)
        )
        has_figure = analysis.figure and not analysis.is_short_form
        method = measure(analysis).method if has_figure else ""
        self.headline.setToolTip(method and plain_tooltip(method))
        self.themes.show_analysis(analysis, recipe)
        self.table.themes = [cells[0] for cells in self.themes.table.cells if analysis.has_themes]
        self._show_tabs(analysis, image_width, running)
        self.figure_plot.show_analysis(analysis, running)
        self.figure_plot.setVisible(not analysis.is_short_form)
        if analysis.fit:
            self.convergence.set_history(analysis.fit.history, ending(analysis))
        elif not analysis.columns:
            self.convergence.set_history(())

    def show_typed(self, state: State, asked: Recipe, steps: list[Step], running: bool) -> None:
        """The tab opens by itself when there is nothing to see until rows are labeled."""
        analysis, was_waiting = state.analysis, self._is_waiting
        focus = analysis.choice.focus if analysis.choice else None
        typed = tuple(own for own in asked.typed if own.column == analysis.focus_name)
        self.rows.show_analysis(analysis, typed, steps, running)
        is_wanted = state.has_data and (asked.aim == FOCUS or bool(asked.focus_on))
        self._offer(self.rows, is_wanted and not analysis.refusal)
        self._is_waiting = is_wanted and bool(not asked.focus_on or (focus and focus.lack))
        if self._is_waiting and not was_waiting:
            self.tabs.setCurrentWidget(self.rows)
            (self.rows.table if focus else self.rows.new_name).setFocus()

    def _offer(self, tab: QWidget, is_offered: bool) -> None:
        if not is_offered and self.tabs.currentWidget() is tab:
            self.tabs.setCurrentIndex(0)
        self.tabs.setTabVisible(self.tabs.indexOf(tab), is_offered)

    def _on_filtered(self, text: str) -> None:
        is_for_rows = self.tabs.currentWidget() is self.rows
        self.rows.set_filter(text if is_for_rows else "")
        self.model.set_filter("" if is_for_rows else text)

    def _on_tab_changed(self, index: int) -> None:
        is_for_rows = self.tabs.widget(index) is self.rows
        if is_for_rows != (self.filter.placeholderText() == _FIND_ROW):
            self.filter.clear()
        self.filter.setPlaceholderText(_FIND_ROW if is_for_rows else "Filter...")
        self.filter.setVisible(is_for_rows or index == 0)

    def _show_shared_notes(self, analysis: Analysis) -> None:
        style = f"color: {series_color(self.palette()).name()}"
        link, lines = '{} &nbsp; <a href="{}" style="{}">{}</a>', []
        for first, line in shared_lines(analysis.columns).items():
            lines.append(link.format(escape(line), first, style, self.model.rows.on_reading(first)))
        lines[:0] = [escape(shortened(line, MAX_LINE)) for line in stem_lines(analysis.columns)]
        self.shared.setText("<br>".join(lines))
        self.shared.setVisible(bool(lines))

    def _show_clear_button(self, analysis: Analysis, recipe: Recipe) -> None:
        label, lines = f"Clear {counted(len(recipe.marks), 'Mark')}", []
        if not recipe.is_frozen:
            marked = {text.note: recipe.marked(mark) for mark, text in glossary.MARKS.items()}
            lines = [f"{listed(n, 20)}: {note}" for note, n in marked.items() if n]
        elif analysis.choice:
            lacking = [own.name for own in not_found(recipe.frozen, analysis.data.domain)]
            label = f"Remove {len(lacking):,} Missing"
            lines = [f"Take off the frozen list: {listed(lacking, 20)}"] if lacking else []
        self.clear_button.setVisible(bool(lines))
        self.clear_button.setText(label)
        self.clear_button.setToolTip(plain_tooltip("\n".join(lines)))

    def _show_tabs(self, analysis: Analysis, image_width: int | None, running: bool) -> None:
        self.groups.show_analysis(analysis)
        self.positions.show_analysis(analysis, image_width)
        if running and not analysis.explanation:
            return  # the open tab stays open through a refit
        has_themes = self.themes.table.cells or (analysis.fit and self.themes.is_changed)
        self._offer(
            self.themes, bool(has_themes and (analysis.has_themes or not analysis.is_ranked))
        )
        self._offer(self.groups, bool(self.groups.table.cells))
        self._offer(self.positions, bool(analysis.positions))

    def _make_tabs(self) -> QTabWidget:
        tabs, corner = QTabWidget(), gui.hBox(None)
        pages = (
            captioned(self.table, self.shared),
            self.themes,
            self.groups,
            self.positions,
            self.rows,
        )
        for page, title in zip(pages, _TABS, strict=True):
            tabs.addTab(page, title)
        corner.layout().setContentsMargins(0, 0, 0, 1)
        corner.layout().addWidget(self.clear_button)
        corner.layout().addWidget(self.filter)
        tabs.setCornerWidget(corner)
        tabs.currentChanged.connect(self._on_tab_changed)
        return tabs

    def _lay_out(self) -> None:
        layout = QVBoxLayout(self, spacing=2)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.heading)
        plots = gui.hBox(None)
        for plot in self.figure_plot, self.convergence:
            plots.layout().addWidget(plot, stretch=1)
        for own in self.figure_plot, self.convergence, self.rows.told_plot, self.rows.steps_plot:
            own.viewport().installEventFilter(self)
        splitter = QSplitter(Qt.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.tabs)
        splitter.addWidget(plots)
        splitter.setSizes([400, 180])
        layout.addWidget(splitter, stretch=1)
        self.tabs.currentChanged.connect(lambda index: plots.setVisible(index == 0))


def _heading(state: State, running: bool) -> tuple[str, str]:
    analysis = state.analysis
    if not state.has_data:
        return "Connect a table to rank its features.", ""
    if analysis.refusal:
        # The likely cause matters more than the refusal, and the message bar has room for one.
        notices = analysis.columns.notices if analysis.columns else ()
        causes = [notice for notice in notices if notice.level == "warning"]
        more = f"{causes[0].what} {causes[0].more}" if causes else analysis.refusal.more
        return analysis.refusal.what, more
    if analysis.obstacle:
        return analysis.obstacle.what, analysis.obstacle.more
    if not analysis.is_ranked:
        return "Scoring the features..." if running else "The features have not been scored.", ""
    unchecked = "Testing on rows held out..." if running else UNCHECKED
    return headline(analysis), trust(analysis, unchecked)
