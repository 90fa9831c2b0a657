"""The JGEFW widget's report. Orange's report methods take HTML, so all text is escaped here."""

from collections.abc import Iterable, Sequence
from html import escape

from Orange.widgets.report import describe_data
from Orange.widgets.widget import OWWidget

from ...tables import wording
from ...tables.analysis import Analysis
from ...tables.notices import Notice
from .results import ResultsView

_COLUMNS = ["Rank", "Feature", "Score", "Stability", "Note"]


def write_report(
    widget: OWWidget,
    results: ResultsView,
    analysis: Analysis,
    chosen: Sequence[int],
    settings: Iterable[tuple[str, str]],
    notices: Iterable[Notice],
) -> None:
    summary = describe_data(analysis.data).items()
    widget.report_items("Data", [(key, escape(str(value))) for key, value in summary if value])
    widget.report_paragraph("Verdict", escape(results.verdict.text()))

    rows = results.model.rows
    if chosen:
        table = [
            [escape(results.model.text(j, column)) for column in range(len(_COLUMNS))]
            for j in chosen
        ]
        widget.report_table("Chosen features", [_COLUMNS, *table], header_rows=1)
        widget.report_caption(
            f"Score: {wording.SCORE_MEANING} Stability: {wording.STABILITY_MEANING}"
        )

    noted = [j for j, note in enumerate(rows.notes) if note and j not in rows.chosen]
    if noted:
        noted.sort(key=lambda j: j not in rows.left_out)
        table = [[escape(rows.variables[j].name), escape(rows.notes[j])] for j in noted]
        widget.report_table("Notes on other features", [["Feature", "Note"], *table], header_rows=1)
    if texts := [escape(notice.text) for notice in notices]:
        widget.report_paragraph("Messages", "<br/>".join(texts))

    if analysis.ranking:
        widget.report_plot("Convergence", results.plots.convergence)
        widget.report_caption(wording.ending(analysis.ranking))
    widget.report_items("Settings", list(settings))
    widget.report_paragraph("Method", wording.CITATION)
