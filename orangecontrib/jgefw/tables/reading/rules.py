"""The rules by which a table is read, in their order. doc/tables.md has a line for each.

A rule looks at the summary and at what was found before it, and yields findings. The first rule
to guess at a column's fate decides it, so most rules look only at the undecided columns.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import scipy.sparse as sp
from Orange.data import Domain, Table

from ...progress import Reporter
from ..any_table import as_sparse
from . import (
    artifacts,
    given,
    headers,
    known_answers,
    misread_text,
    missing_codes,
    non_measurements,
    own_columns,
    retyping,
    scales,
    shapes,
    shared_answers,
    whole_table,
)
from .findings import Finding, Findings, Misreading, Retyping, Scored
from .recoding import categories
from .summary import Summary, summarize

Rule = Callable[[Summary, Findings, Reporter], Iterator[Finding]]

RULES: tuple[Rule, ...] = (
    headers.unsplit_cells,
    headers.extra_header_rows,
    retyping.misread_types,
    given.given_readings,
    non_measurements.constant_or_empty,
    own_columns.own_columns,
    non_measurements.dates,
    non_measurements.identifiers,
    non_measurements.survey_tool_columns,
    shapes.features_in_rows,
    shapes.long_form,
    known_answers.tick_boxes,
    scales.known_scales,
    misread_text.lists_of_options,
    misread_text.numbers_as_text,
    shared_answers.shared_scales,
    misread_text.spelled_twice,
    known_answers.non_answers,
    whole_table.row_of_totals,
    missing_codes.missing_codes,
    whole_table.drifting_rows,
    artifacts.skipped_blocks,
    artifacts.same_answer_rows,
    artifacts.repeated_rows,
    whole_table.overall_size,
)

SUMMARY_SHARE = 0.4  # of the progress bar


def apply_rules(data: Table, found: Findings, report: Reporter) -> Summary:
    """Add to `found`, and give the summary of the table as it is then read."""
    table = summarize(data, 0, report.part(0, SUMMARY_SHARE))
    report = report.part(SUMMARY_SHARE, 1)
    for done, rule in enumerate(RULES if len(data) else ()):
        paused = report.paused(done / len(RULES))
        paused.stop_if_asked()
        for finding in rule(table, found, paused):
            found.add(finding)
            if isinstance(finding, Misreading) and finding.n_header_rows:
                table = summarize(data, finding.n_header_rows, paused)
        if rule is retyping.misread_types and found.retypings:
            table = summarize(_retyped(data, found), table.n_header_rows, paused)
    return table


def _retyped(data: Table, found: Findings) -> Table:
    """Text moves to the end of the features, and `found` follows it there."""
    features, in_place = list(data.domain.attributes), data.X.shape[1]
    retypings: list[Retyping] = []
    for j, finding in found.retypings.items():
        if j >= in_place:
            j = len(features)
            features.append(finding.variable)
        elif finding.variable.name in found.overruled:
            found.add(Scored(j, categories(features[j].values)))
        else:
            features[j] = finding.variable
        retypings.append(replace(finding, column=j))
    found.retypings = {finding.column: finding for finding in retypings}
    moved = {feature.name for feature in features[in_place:]}
    metas = [meta for meta in data.domain.metas if meta.name not in moved]
    features = [*map(as_sparse, features)] if sp.issparse(data.X) else features
    return data.transform(Domain(features, data.domain.class_vars, metas))
