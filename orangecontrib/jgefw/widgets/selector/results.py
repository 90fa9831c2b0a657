"""The main area of the JGEFW widget: the verdict, the table of features and the plots."""

from collections.abc import Sequence

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QHBoxLayout, QLabel, QLineEdit, QSplitter, QStyle, QVBoxLayout, QWidget

from ...progress import Terms
from ...tables import wording
from ...tables.analysis import Analysis
from ...tables.ranking import Ranking
from .score_plots import PlotTabs
from .score_table import Rows, ScoreModel, ScoreView


class ResultsView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._ranking: Ranking | None = None
        self.verdict = QLabel(wordWrap=True, textFormat=Qt.PlainText)
        self.verdict.setTextInteractionFlags(Qt.TextSelectableByMouse)
        self.verdict.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.alert = QLabel(visible=False)
        self.alert.setPixmap(self.style().standardIcon(QStyle.SP_MessageBoxWarning).pixmap(24, 24))
        self.model = ScoreModel()
        self.table = ScoreView(self.model)
        self.filter = QLineEdit(placeholderText="Filter...", clearButtonEnabled=True)
        self.filter.textChanged.connect(self.model.set_filter)
        self.plots = PlotTabs()

        heading = QHBoxLayout()
        heading.addWidget(self.alert)
        heading.addWidget(self.verdict, stretch=1)
        splitter = QSplitter(Qt.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.table)
        splitter.addWidget(self.plots)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addLayout(heading)
        layout.addWidget(self.filter)
        layout.addWidget(splitter, stretch=1)

    def show_analysis(
        self, analysis: Analysis | None, chosen: Sequence[int], running: bool
    ) -> None:
        before = self.model.rows
        rows = _rows(analysis, chosen) if analysis else Rows()
        self.model.set_rows(rows)
        if rows.variables is not before.variables or rows.guessed != before.guessed:
            self.table.fit_columns()

        self.verdict.setText(_heading(analysis, running))
        self.alert.setVisible(
            analysis is not None
            and (bool(analysis.refusal) or wording.looks_unrelated(analysis.assessment))
        )
        ranking = analysis.ranking if analysis else None
        if ranking is None or ranking is not self._ranking:
            self._ranking = ranking
            self._plot(ranking)
        are_best = all(rows.ranks[j] <= len(chosen) for j in chosen)
        self.plots.scores.set_cut(len(chosen), are_best)

    def _plot(self, ranking: Ranking | None) -> None:
        if ranking is None:
            self.plots.convergence.set_history(())
            self.plots.scores.set_scores((), np.empty(0))
            return
        variables, order = ranking.columns.data.domain.attributes, ranking.order
        history = [Terms(*row) for row in ranking.selector.objective_terms_]
        self.plots.convergence.set_history(history, wording.ending(ranking))
        self.plots.scores.set_scores([variables[j].name for j in order], ranking.scores[order])


def _heading(analysis: Analysis | None, running: bool) -> str:
    if analysis is None:
        return "Connect a table to rank its features."
    if analysis.refusal:
        # The likely cause matters more than the refusal, and the message bar has room for one.
        causes = [notice.text for notice in analysis.notices() if notice.level == "warning"]
        text = f"{analysis.refusal.splitlines()[0]} {causes[0]}" if causes else analysis.refusal
        return text.replace("\n", " ")
    if analysis.ranking is None:
        return "Scoring the features..." if running else "The features have not been scored."
    verdict = wording.verdict(analysis.ranking, analysis.assessment)
    if analysis.assessment:
        return verdict
    if running:
        return f"{verdict} Checking how far this can be trusted..."
    return f"{verdict} The ranking has not been checked against chance."


def _rows(analysis: Analysis, chosen: Sequence[int]) -> Rows:
    variables, columns = analysis.data.domain.attributes, analysis.columns
    scores = analysis.scores
    everything = frozenset(range(len(variables)))
    return Rows(
        variables=variables,
        ranks=np.where(np.isnan(scores), np.nan, analysis.ranking.ranks if analysis.ranking else 0),
        scores=scores,
        stability=analysis.stability(len(chosen)),
        n_resamples=analysis.assessment.n_resamples if analysis.assessment else 0,
        notes=analysis.notes(chosen),
        chosen=frozenset(chosen),
        left_out=everything.difference(columns.used.tolist()) if columns else frozenset(),
        guessed=columns.guessed if columns else frozenset(),
    )
