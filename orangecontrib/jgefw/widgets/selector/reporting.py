"""The JGEFW widget's report. Orange's report methods take HTML, so all text is escaped here."""

from collections.abc import Iterable
from html import escape

import numpy as np
from Orange.widgets.report import describe_data
from Orange.widgets.widget import OWWidget

from ...evaluation.recovery import Recovery
from ...explanation.reliability import MAX_ITEMS
from ...ranking.steering import AUTO, Mark
from ...relatedness.screen import Status
from ...tables.notices import counted, listed, named
from ...tables.recipe import DEFAULTS, FROZEN, PER_THEME
from ...tables.result.analysis import Analysis
from ...tables.result.model import RuleModel
from ...tables.text import glossary, summary
from ...tables.text.asking import rows_to_check
from ...tables.text.features import TITLES, Features, shared_lines
from ...tables.text.headline import headline, measure
from ...tables.text.messages import messages
from ...tables.text.rule import rule_cells
from ...tables.text.source import origin, stem_lines, unscored
from ...tables.text.themes import (
    correlation_cells,
    item_cells,
    scoring_lines,
    summarize_themes,
    theme_cells,
)
from ...tables.text.trust import UNCHECKED, trust
from ..common.plotting import PAPER
from ..common.report import Cells, report_plot, report_table
from .advanced import described
from .groups_tab import profile_cells, tints
from .results import ResultsView

MAX_NAMED_KEPT = 12
MAX_LOST = 20


def write_report(widget: OWWidget, results: ResultsView, analysis: Analysis) -> None:
    widget.report_paragraph("Summary", escape(_opening(analysis) or results.headline.text()))
    if analysis.figure and not analysis.is_short_form:
        report_plot(widget, "", results.figure_plot)
        widget.report_caption(measure(analysis).method)
    if texts := [escape(message.text) for message in messages(analysis)]:
        widget.report_paragraph("Messages", "<br/>".join(texts))
    if analysis.is_short_form:
        _short_form(widget, analysis)
    elif analysis.kept:
        report_table(widget, "Kept features", TITLES, Features.of(analysis).cells(analysis.kept))
        widget.report_caption(f"Score: {glossary.SCORE} Stability: {glossary.STABILITY}")
    if analysis.kept and (lines := stem_lines(analysis.columns) + shared_lines(analysis)):
        widget.report_paragraph("<br/>".join(map(escape, lines)))
    if analysis.explanation and not analysis.is_short_form:
        _explain(widget, analysis)
        if results.groups.table.cells:
            report_plot(widget, "Map", results.groups.map)
            widget.report_caption(glossary.MAP)
        if isinstance(model := analysis.choice.model, RuleModel):
            headers, rows, instructions = rule_cells(model)
            report_table(widget, f"The rule for {escape(model.target.name)}", headers, rows)
            widget.report_caption(escape(instructions))
        if analysis.positions:
            report_plot(widget, "Positions", results.positions.plot)
            widget.report_caption(results.positions.caption.text())
        report_plot(widget, "Convergence", results.convergence)
    if analysis.choice and (lines := list(scoring_lines(analysis.choice.scales))):
        widget.report_paragraph("Scores", "<br/>".join(map(escape, lines)))
        widget.report_caption(glossary.SCORING)

    source = analysis.columns.source if analysis.columns else analysis.data
    not_scored = {"Not scored": analysis.columns and unscored(analysis.columns)}
    items = (origin(source) | describe_data(source) | not_scored).items()
    widget.report_items("Data", [(key, escape(str(value))) for key, value in items if value])
    widget.report_paragraph("Method", glossary.CITATION)
    widget.report_items("Settings", [(key, escape(text)) for key, text in _settings(analysis)])


def _opening(analysis: Analysis) -> str:
    if not analysis.explanation:
        return analysis.obstacle.text if analysis.obstacle else ""
    variables, kept = analysis.variables, analysis.kept
    names = listed([variables[j].name for j in kept], MAX_NAMED_KEPT)
    sentences = [
        f"The table has {counted(len(analysis.data), 'row')} and {len(variables):,} features.",
        f"The kept {'one is' if len(kept) == 1 else 'ones are'} {names}." if kept else "",
        headline(analysis),
        trust(analysis),
        "" if analysis.is_tested or analysis.is_short_form else UNCHECKED,
        rows_to_check(analysis),
    ]
    return " ".join(filter(None, sentences))


def _short_form(widget: OWWidget, analysis: Analysis) -> None:
    key, scales = analysis.choice.key, analysis.choice.scales
    headers, rows = theme_cells(summarize_themes(analysis))
    _explained_table(widget, "Scales", headers[:-1], [row[:-1] for row in rows])
    for theme, title in enumerate(key.titles):
        cells = item_cells(analysis, theme, key.themes.members(theme)[:MAX_ITEMS])
        write = _explained_table if theme == len(rows) - 1 else report_table
        write(widget, f"The items of {escape(title)}", *cells)
    if len(scales.evidence) > 1:
        report_table(widget, "Correlations between the scales", *correlation_cells(key, scales))
        widget.report_caption(glossary.BETWEEN_SCALES)


def _explained_table(widget: OWWidget, title: str, headers: Cells, rows: Iterable[Cells]) -> None:
    report_table(widget, title, headers, rows)
    terms = [f"{term}: {text}" for term, text in glossary.THEME_FIGURES.items() if term in headers]
    widget.report_caption(" ".join([glossary.THEME] * ("Theme" in headers) + terms))


def _explain(widget: OWWidget, analysis: Analysis) -> None:
    explanation = analysis.explanation
    assert explanation
    if themes := summarize_themes(analysis):
        _explained_table(widget, "Themes", *theme_cells(themes))
    if not analysis.focused:
        _what_is_lost(widget, analysis, explanation.recovery)
    if groups := summary.summarize_groups(analysis):
        report_table(widget, "Groups", summary.GROUP_TITLES, groups)
        widget.report_caption(glossary.STAYING)
        colors = tints(explanation.profiles, PAPER)
        report_table(widget, "", *profile_cells(groups, explanation.profiles), colors)
        widget.report_caption(glossary.PROFILE)


def _what_is_lost(widget: OWWidget, analysis: Analysis, recovery: Recovery) -> None:
    variables = analysis.variables
    noise = np.setdiff1d(analysis.columns.used[analysis.status == Status.NOISE], analysis.kept)
    dropped = np.setdiff1d(np.arange(len(variables)), [*analysis.kept, *noise])
    # What was never scored comes first, then what would be missed most.
    shares = np.nan_to_num(recovery.of_variable[dropped], nan=-1)
    lost = dropped[np.argsort(shares, kind="stable")][:MAX_LOST].tolist()
    names = listed([variables[j].name for j in noise], MAX_NAMED_KEPT)
    as_noise = f" Dropped as noise: {names}." if len(noise) else ""
    widget.report_paragraph("What is lost", escape(summary.loss(analysis) + as_noise))
    if rows := [(variables[j].name, analysis.own_notes[j]) for j in lost]:
        report_table(widget, "", ["Feature", "Note"], rows)
    if analysis.recoverable and len(dropped) > MAX_LOST:
        widget.report_caption(f"The {MAX_LOST} least recovered are listed.")


def _settings(analysis: Analysis) -> list[tuple[str, str]]:
    """Those of the run that is shown, which the controls may have left behind."""
    recipe, fitted = analysis.choice.recipe if analysis.choice else DEFAULTS, analysis.recipe
    per_theme = f"Per theme: {recipe.n_per_theme}"
    modes: dict[int | str, str] = {
        AUTO: "Suggested",
        PER_THEME: per_theme,
        FROZEN: "These features",
    }
    adjusted = [*fitted.adjusted_in(analysis.data.domain)]
    if fitted.adjust_size:
        adjusted.append("overall size")
    if analysis.fit and analysis.fit.prepared.in_bunches:
        adjusted.append("repeats of a subject")
    settings = {
        "Aim": f"Focus on {named(recipe.focus_on)}"
        if recipe.focus_on
        else glossary.AIMS[recipe.aim],
        "Keep": modes.get(recipe.count) or f"Best ranked: {recipe.count:,}",
        "Always": ", ".join(recipe.marked(Mark.ALWAYS)),
        "Never": ", ".join(recipe.marked(Mark.NEVER)),
        "Left out": ", ".join(fitted.marked(Mark.EXCLUDE)),
        "Themes": _number(recipe.n_themes) + ", with your changes" * bool(recipe.own_themes),
        "Groups": "" if analysis.is_short_form else _number(recipe.n_groups),
        "Adjusted for": ", ".join(adjusted) or "Nothing",
        "Guesses overruled": ", ".join(own.column for own in fitted.readings if own.column),
    }
    return [item for item in settings.items() if item[1]] + described(fitted.advanced)


def _number(count: int | str) -> str:
    return "Automatic" if count == AUTO else str(count)
