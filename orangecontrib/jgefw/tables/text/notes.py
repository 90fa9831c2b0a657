"""The few words beside each feature."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from scipy.stats import rankdata
from sklearn.preprocessing import normalize

from ...evaluation.recovery import Recovery
from ...relatedness.relations import Kind
from ...relatedness.screen import Status
from ..notices import MAX_NAMED, counted, listed, quoted
from ..reading.columns import joined
from ..result.analysis import Analysis
from .glossary import MARKS

WORTH_A_SOURCE = 0.1
STOOD_FOR = 0.2
LEANING = 0.3  # a correlation
MAX_LEANINGS = 500

_STATUS_NOTES = {
    Status.NOISE: "looks like noise",
    Status.RARE: "differs in too few rows",
    Status.CONSTANT: "hardly varies",
    Status.ADJUSTED: "adjusted for",
}
_IF_FOCUSED = {Status.NOISE: "unrelated to the other features"}
_RELATIONS = {
    Kind.COPY: "the same as",
    Kind.SUM: "the sum of",
    Kind.MEAN: "the mean of",
    Kind.FORMULA: "follows from",
    Kind.REST: "adds up to a fixed total with",
    Kind.CHOICE: "one answer of the same question as",
}


def feature_notes(analysis: Analysis, recovery: Recovery) -> list[str]:
    notes = [""] * len(analysis.variables)
    for j, note in chain(_leanings(analysis), _remarks(analysis, recovery)):
        notes[j] = joined(notes[j], note)
    return notes


def _remarks(analysis: Analysis, recovery: Recovery) -> Iterator[tuple[int, str]]:
    variables, used = analysis.variables, analysis.columns.used
    short = analysis.columns.names.short

    def names(features: Sequence[int]) -> str:
        first = [short(variables[j].name) for j in features[: MAX_NAMED + 1]]
        if len(features) > len(first):
            first[-1] = counted(len(features) - MAX_NAMED, "other")
        return listed(first)

    for j, mark in analysis.choice.marks.items():
        yield (
            j,
            MARKS[mark].note_if_frozen if analysis.choice.recipe.is_frozen else MARKS[mark].note,
        )

    explained = set()
    for words, j, sources in _relations(analysis):
        explained.add(j)
        yield j, f"{words} {names(sources)}"
    for status, note in (_STATUS_NOTES | (_IF_FOCUSED if analysis.focused else {})).items():
        for j in used[analysis.status == status].tolist():
            if j not in explained:
                explained.add(j)
                yield j, note

    shares, origins = recovery.of_variable, recovery.mostly_from
    # A focus does not aim to recover the other features.
    dropped = np.flatnonzero((origins >= 0) & (analysis.focused is None))
    dropped = dropped[np.argsort(-shares[dropped], kind="stable")]
    stood_for = defaultdict(list)
    rows = zip(dropped.tolist(), shares[dropped].tolist(), origins[dropped].tolist(), strict=True)
    for j, share, source in rows:
        if share >= STOOD_FOR:
            stood_for[source].append(j)
        if j in explained:
            continue
        if share < WORTH_A_SOURCE:
            yield j, f"only {share:.0%} recovered" if share >= 0.01 else "not recovered"
        else:
            yield j, f"{share:.0%} recovered, mostly from {short(variables[source].name)}"
    for source, features in stood_for.items():
        yield source, f"stands for {names(features)}"


def _leanings(analysis: Analysis) -> Iterator[tuple[int, str]]:
    """Which way each kept number goes with the column in focus, in the known rows."""
    focused, cases = analysis.focused, analysis.fit.cases(analysis.steered.steering)
    if focused is None or cases is None:
        return
    known, fitted = cases.columns[0], analysis.columns.fitted(analysis.kept[:MAX_LEANINGS])
    numeric = np.isin(cases.unit.variable, fitted[~analysis.columns.scored.categorical[fitted]])
    if not numeric.any():
        return
    unit, values = cases.unit.columns(numeric).rows(known.rows), known.values[known.rows]
    classes = np.sort(known.classes)
    Y = values[:, None] == classes if focused.column.classes else rankdata(known.encoded(), axis=0)
    correlations = unit.standardized().matrix.tdot(normalize(Y - Y.mean(axis=0), axis=0))
    for j, row in zip(analysis.columns.used[unit.variable].tolist(), correlations, strict=True):
        # Of two classes, the same one is named for all features.
        at = abs(row).argmax() if len(row) > 2 else -1
        if abs(row[at]) >= LEANING and focused.column.classes:
            yield (
                j,
                f"{'high' if row[at] > 0 else 'low'} in {quoted(focused.label(classes[at]))}",
            )
        elif abs(row[at]) >= LEANING:
            yield j, f"{'rises' if row[at] > 0 else 'falls'} with {quoted(focused.column.name)}"


def _relations(analysis: Analysis) -> Iterator[tuple[str, int, list[int]]]:
    for relation in analysis.fit.screening.relations:
        members = analysis.columns.features(
            np.array([relation.variable, *relation.sources])
        ).tolist()
        words = _RELATIONS[relation.kind] if relation.certain else "never ticked together with"
        for j in members if relation.kind is Kind.CHOICE else members[:1]:
            yield words, j, [other for other in members if other != j]
