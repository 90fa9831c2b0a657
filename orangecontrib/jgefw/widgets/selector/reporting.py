"""The JGEFW widget's report."""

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
from ...tables.result.choice import Explanation
from ...tables.result.model import ExampleClassifier, RuleModel
from ...tables.text import glossary, summary
from ...tables.text.asking import rows_to_check
from ...tables.text.features import TITLES, Column, feature_cells, shared_lines
from ...tables.text.form_method import form_method
from ...tables.text.groups import GROUP_TITLES, OPTION_TITLES, option_cells, summarize_groups
from ...tables.text.headline import headline, measure
from ...tables.text.labeling import movement, worst_rows
from ...tables.text.messages import messages
from ...tables.text.rule import no_rule, rule_cells
from ...tables.text.source import origin, stem_lines, unscored
from ...tables.text.themes import (
    correlation_cells,
    item_cells,
    scoring_lines,
    summarize_themes,
    theme_cells,
)
from ...tables.text.trust import trust
from ..common.plotting import PAPER
from ..common.report import Cells, report_lines, report_plot, report_table
from .advanced import described
from .groups_tab import profile_cells, tints
from .results import ResultsView

MAX_NAMED_KEPT = 12
MAX_LOST = 20


def write_report(widget: OWWidget, results: ResultsView, analysis: Analysis) -> None:
    report_lines(widget, "Summary", [_opening(analysis) or results.headline.text()])
    if analysis.figure and not analysis.is_short_form:
        report_plot(widget, "", results.figure_plot, measure(analysis).method)
    if analysis.figure and analysis.figure.told:
        caption = f"{glossary.TOLD} {worst_rows(analysis)}"
        report_plot(widget, "The known rows", results.rows.told_plot, caption)
        if len((plot := results.rows.steps_plot).steps) > 1:
            report_plot(widget, "", plot, movement(plot.steps))
    report_lines(widget, "Messages", (message.text for message in messages(analysis)))
    if analysis.is_short_form:
        _short_form(widget, analysis)
    elif analysis.kept:
        terms = f"Score: {glossary.SCORE} Stability: {glossary.STABILITY}"
        rows = [TITLES, *feature_cells(analysis, analysis.kept)]
        if not analysis.has_themes:
            rows = [row[: Column.THEME] + row[Column.THEME + 1 :] for row in rows]
        report_table(widget, "Kept features", rows[0], rows[1:], terms)
    if analysis.kept:
        lines = *stem_lines(analysis.columns), *shared_lines(analysis.columns).values()
        report_lines(widget, "", lines)
    if analysis.explanation and not analysis.is_short_form:
        _explain(widget, results, analysis, analysis.explanation)
    if analysis.choice:
        report_lines(widget, "Scores", scoring_lines(analysis.choice.scales), glossary.SCORING)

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
        rows_to_check(analysis),
    ]
    return " ".join(filter(None, sentences))


def _short_form(widget: OWWidget, analysis: Analysis) -> None:
    key, scales = analysis.choice.key, analysis.choice.scales
    headers, rows = theme_cells(summarize_themes(analysis), with_ranges=True)
    terms = f"{_terms(headers)} {glossary.ALPHA_RANGE}"
    report_table(widget, "Scales", headers[:-1], [row[:-1] for row in rows], terms)
    for theme, title in enumerate(key.titles):
        headers, items = item_cells(analysis, theme, key.themes.members(theme)[:MAX_ITEMS])
        terms = _terms(headers) if theme == len(rows) - 1 else ""
        report_table(widget, f"The items of {title}", headers, items, terms)
    if len(scales.evidence) > 1:
        title = "Correlations between the scales"
        report_table(widget, title, *correlation_cells(key, scales), glossary.BETWEEN_SCALES)
    report_lines(widget, "For a paper", [" ".join(form_method(analysis))])


def _terms(headers: Cells) -> str:
    terms = [f"{term}: {text}" for term, text in glossary.THEME_FIGURES.items() if term in headers]
    return " ".join([glossary.THEME] * ("Theme" in headers) + terms)


def _explain(
    widget: OWWidget, results: ResultsView, analysis: Analysis, explanation: Explanation
) -> None:
    if analysis.has_themes and len(themes := summarize_themes(analysis)) > 1:
        headers, rows = theme_cells(themes)
        report_table(widget, "Themes", headers, rows, _terms(headers))
    if not analysis.focused:
        _what_is_lost(widget, analysis, explanation.recovery)
    if groups := summarize_groups(analysis):
        report_table(widget, "Groups", GROUP_TITLES, groups, glossary.STAYING)
        cells = profile_cells(groups, explanation.profiles)
        report_table(widget, "", *cells, glossary.PROFILE, tints(explanation.profiles, PAPER))
        report_plot(widget, "Map", results.groups.map, glossary.MAP)
    if groups and analysis.options:
        options = [option_cells(*pair) for pair in analysis.options.items()]
        report_table(widget, "Other numbers of groups", OPTION_TITLES, options)
    model = analysis.choice.model if groups or analysis.focused else None
    if isinstance(model, RuleModel):
        report_table(widget, f"The rule for {model.target.name}", *rule_cells(model))
    elif isinstance(model, ExampleClassifier):
        report_lines(widget, f"The rule for {model.target.name}", [no_rule(model)])
    if analysis.positions:
        report_plot(widget, "Positions", results.positions.plot, results.positions.caption.text())
    if analysis.choice.recipe.is_for_groups:
        report_plot(widget, "Convergence", results.convergence)


def _what_is_lost(widget: OWWidget, analysis: Analysis, recovery: Recovery) -> None:
    variables = analysis.variables
    noise = np.setdiff1d(analysis.columns.used[analysis.status == Status.NOISE], analysis.kept)
    dropped = np.setdiff1d(np.arange(len(variables)), [*analysis.kept, *noise])
    # What was never scored comes first, then what would be missed most.
    shares = np.nan_to_num(recovery.of_variable[dropped], nan=-1)
    lost = dropped[np.argsort(shares, kind="stable")][:MAX_LOST].tolist()
    names = listed([variables[j].name for j in noise], MAX_NAMED_KEPT)
    as_noise = f" Dropped as noise: {names}." if len(noise) else ""
    report_lines(widget, "What is lost", [summary.loss(analysis) + as_noise])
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
    themes = _number(recipe.n_themes) + (", with your changes" if recipe.own_themes else "")
    if any(own.is_pasted for own in recipe.own_themes):
        themes = "From your key"
    n_typed = sum(bool(own.value) for own in recipe.typed if own.column in recipe.focus_on)
    settings = {
        "Aim": f"Focus on {named(recipe.focus_on)}"
        if recipe.focus_on
        else glossary.AIMS[recipe.aim],
        "Keep": modes.get(recipe.count) or f"Best ranked: {recipe.count:,}",
        "Always": ", ".join(recipe.marked(Mark.ALWAYS)),
        "Never": ", ".join(recipe.marked(Mark.NEVER)),
        "Left out": ", ".join(fitted.marked(Mark.EXCLUDE)),
        "Typed values": f"{n_typed:,}" if n_typed else "",
        "Themes": themes if analysis.has_themes else "",
        "Groups": _number(recipe.n_groups) if recipe.is_for_groups else "",
        "Adjusted for": ", ".join(adjusted) or "Nothing",
        "Guesses overruled": ", ".join(own.column for own in fitted.readings if own.column),
    }
    return [item for item in settings.items() if item[1]] + described(fitted.advanced)


def _number(count: int | str) -> str:
    return "Automatic" if count == AUTO else str(count)
