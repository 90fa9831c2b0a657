"""The errors, warnings and hints on an analysis."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from Orange.data import Table

from ...ranking.steering import Mark
from ..any_table import feature_indices
from ..notices import Notice, Topic, counted, named, quoted
from ..recipe import GroupName
from ..result.analysis import Analysis
from ..result.choice import Choice
from ..result.frozen import Frozen, absent_counts, is_bag_of_words, kind, not_found
from .on_focus import on_focus, on_labels
from .themes import on_themes
from .trust import ending

_MISSING = "missing from this table", "If it was renamed, tick it under its new name."
_CHANGED = "of another type in this table", "Correct the type in File, or tick it again."
_MOVED = "a target or meta in this table", "Make it a feature in Select Columns."


def messages(analysis: Analysis) -> Iterator[Notice]:
    choice, columns = analysis.choice, analysis.columns
    if choice and choice.recipe.is_frozen:
        yield from _on_frozen_choice(choice.recipe.frozen, analysis.data)
    elif analysis.is_ranked:
        yield from _on_ranked_choice(choice, analysis.data)
    if analysis.obstacle:
        # A frozen choice goes out even if the table cannot be scored.
        is_sent = choice is not None and choice.reduced is not None
        yield replace(analysis.obstacle, level="warning" if is_sent else "error")
    if columns:
        is_merged = analysis.fit and analysis.fit.prepared.in_bunches
        yield from (n for n in columns.notices if not (is_merged and n.topic is Topic.REPEATS))
    if analysis.explanation and (meta := analysis.explanation.matching_meta):
        yield Notice(
            "information",
            f"The groups match {quoted(meta.name)}.",
            "If its differences are of no interest to you, choose it under Adjust for.",
        )
    if not analysis.is_ranked:
        return
    yield from _on_group_names(choice.recipe.group_names, choice.result.group_names)
    if absent := [n for n in analysis.recipe.adjust_for if n not in analysis.data.domain]:
        text = f"Not adjusted for {named(absent)}, which this table lacks."
        yield Notice("warning", text, "Choose another variable under Adjust for.")
    yield from on_ranking(analysis)
    if choice.focus:
        yield from on_labels(choice.focus)
    if analysis.has_themes:
        yield from on_themes(analysis)
    if analysis.focused:
        yield from on_focus(analysis, analysis.focused)
    elif analysis.looks_unrelated:
        yield Notice("warning", "The columns look unrelated; do not rely on the ranking.")


def _on_group_names(saved: Sequence[GroupName], used: Sequence[str]) -> Iterator[Notice]:
    if lost := [own.name for own in saved if own.name not in used]:
        yield Notice(
            "warning",
            f"No group is now the one that you named {named(lost)}.",
            "Such a name returns if its group does, and is forgotten once you name any group.",
        )


def _on_ranked_choice(choice: Choice, data: Table) -> Iterator[Notice]:
    if choice.recipe.is_per_theme and not choice.key.own:
        yield Notice("warning", "The features form no themes, so the suggested ones are kept.")
    if not choice.kept:
        cure = 'Clear the mark "never kept" from some.'
        yield Notice("warning", f"No feature is left to keep. {cure}")
    always = choice.recipe.marked(Mark.ALWAYS)
    present = feature_indices(data.domain, always)
    if absent := [name for name in always if name not in present]:
        text = f"To be kept always, but not among this table's features: {named(absent)}."
        yield Notice("warning", text)


def _on_frozen_choice(frozen: Frozen, data: Table) -> Iterator[Notice]:
    domain = data.domain
    if not frozen:
        yield Notice("warning", "No features are chosen. Tick some, or keep the suggested ones.")
    if zeros := absent_counts(frozen, data):
        yield Notice(
            "information" if is_bag_of_words(domain) else "warning",
            f"Chosen, but absent from this table, and so sent as zeros: {named(zeros)}.",
        )
    lacking = defaultdict(list)
    for own in not_found(frozen, domain):
        if own.name in domain:
            lacking[_MOVED if kind(domain[own.name]) == own.kind else _CHANGED].append(own.name)
        elif own.name not in zeros:
            lacking[_MISSING].append(own.name)
    for (problem, cure), names in lacking.items():
        yield Notice(
            "warning",
            f"Chosen, but {problem}: {named(names)}.",
            f"Such a feature is remembered, but not among the output's features. {cure}",
        )


def on_ranking(analysis: Analysis) -> Iterator[Notice]:
    groups, asked, prepared = (
        analysis.groups,
        analysis.choice.recipe.n_groups,
        analysis.fit.prepared,
    )
    yield from analysis.matrix.notices
    if not analysis.fit.converged:
        yield Notice("warning", ending(analysis), "Allow more iterations under Advanced.")
    if not isinstance(asked, str) and groups.count < asked:
        yield Notice(
            "warning",
            f"The number of groups was lowered from {asked} to {groups.count}: "
            "the table has too few distinct rows for more.",
        )
    if not isinstance(asked, str) and groups.n_pieces > asked:
        yield Notice(
            "information",
            f"The rows fall into {groups.n_pieces} separate sets, "
            f"more than the {asked} groups that were asked for.",
        )
    if len(prepared.sampled) < len(analysis.matrix.rows):
        yield Notice(
            "information",
            f"Scored on a random sample of {len(prepared.sampled):,} of the "
            f"{len(analysis.matrix.rows):,} rows; the output has all rows.",
        )
    if prepared.in_bunches:
        yield Notice(
            "warning",
            f"The rows come in {len(prepared.rows):,} bunches of nearly equal rows, as several "
            "rows per subject do.",
            "One row of each bunch was used for scoring; "
            'the output has all rows. If the bunches are groups, untick "Repeats of a subject" '
            "under Adjust for.",
        )
    elif n_repeats := len(prepared.sampled) - len(prepared.rows):
        repeat = "repeats" if n_repeats == 1 else "repeat"
        yield Notice(
            "information",
            f"{counted(n_repeats, 'row')} {repeat} another. Equal rows were counted once.",
        )
    if relations := [own for own in analysis.fit.screening.relations if own.certain]:
        names = [analysis.columns.scored[relation.variable].name for relation in relations]
        yield Notice(
            "information",
            f"{named(names)} follow{'s' * (len(names) == 1)} from other features by construction; "
            "see the notes.",
            "Such relations were not counted as evidence of structure.",
        )
