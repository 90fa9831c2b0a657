"""Runs every look at a table in turn, and collects what they find."""

from dataclasses import dataclass, replace

import numpy as np
from Orange.data import Table

from ...progress import Reporter
from ..notices import Notice
from .blocks import Extents, dense, extents, rows_with_values, value_counts
from .findings import Misreading
from .identifiers import guess_labels
from .layout import find_layout
from .misreadings import misread_features, misread_metas, totals_row
from .missing_codes import missing_codes
from .ordering import shared_scales
from .orientation import OVERALL_SIZE, features_in_rows, follows_size
from .recoding import Recoding
from .scales import Labels, known_scales, tick_boxes, without_non_answers
from .survey_tools import survey_tool_columns

EMPTY = "empty"
CONSTANT = "constant"

ROUNDING_ERROR = 8 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class Guesses:
    """What the table alone suggests, by the index of the feature, before the user has a say."""

    extent: Extents
    n_header_rows: int
    invariant: dict[int, str]
    identifiers: dict[int, str]
    of_survey_tool: list[int]
    recodings: dict[int, Recoding]
    misreadings: list[Misreading]
    remarks: list[Notice]
    size_hint: Notice | None


def guess(data: Table, report: Reporter) -> Guesses:
    variables = data.domain.attributes
    layout = find_layout(data)
    body = data[layout.n_header_rows :] if layout.n_header_rows else data
    X = body.X
    extent = extents(X, report.part(0, 0.2))
    invariant = _without_variation(extent)
    varying = np.setdiff1d(np.arange(len(variables)), list(invariant))
    labels = _labels(data, varying, layout.n_header_rows, report.paused(0.2))

    identifiers = guess_labels(body, varying, labels, extent, report.part(0.2, 0.4))
    tool_names = survey_tool_columns(data.domain)
    answers = [j for j in varying.tolist() if j not in identifiers]
    of_tool = [j for j in answers if variables[j].name in tool_names]
    answers = [j for j in answers if variables[j].name not in tool_names]
    numeric = np.array([j for j in answers if j not in labels], dtype=int)
    labels = {j: labels[j] for j in answers if j in labels}

    recodings = known_scales(X, labels, report.part(0.4, 0.5))
    labels = {j: key for j, key in labels.items() if j not in recodings}
    misread = list(misread_features(data, labels, layout, report.part(0.5, 0.6)))
    spoilt = {found.feature for found in misread}
    labels = {j: key for j, key in labels.items() if j not in spoilt}
    shared, remarks = shared_scales(X, variables, labels, report.part(0.6, 0.7))
    with_gaps = {
        key: recoding for key in set(labels.values()) if (recoding := without_non_answers(key))
    }
    recodings |= {j: with_gaps[key] for j, key in labels.items() if key in with_gaps} | shared
    n_empty = len(body) - len(rows_with_values(X)) if extent.n_missing.all() else 0
    ticks = tick_boxes(variables, extent, len(body), n_empty)
    recodings |= {j: r for j, r in ticks.items() if variables[j].name not in tool_names}

    misread += misread_metas(data, tool_names, layout, report.part(0.7, 0.8))
    misread += totals_row(data)
    misread += missing_codes(
        X, variables, numeric, extent, recodings, layout.n_header_rows, report.part(0.8, 1)
    )
    transposed = list(features_in_rows(body, numeric))
    size_hint = OVERALL_SIZE if not transposed and follows_size(body, numeric) else None
    if layout.garbled:  # the rest follows from that, and needs no warning of its own
        misread = [replace(found, finding="") for found in misread]
    misread = [*filter(None, [layout.fault]), *transposed, *misread]
    return Guesses(
        extent,
        layout.n_header_rows,
        invariant,
        identifiers,
        of_tool,
        recodings,
        misread,
        remarks,
        size_hint,
    )


def _without_variation(extent: Extents) -> dict[int, str]:
    with np.errstate(invalid="ignore", over="ignore"):
        span = extent.high - extent.low
    constant = np.isfinite(span) & (span <= ROUNDING_ERROR * np.abs(extent.high))
    reasons = dict.fromkeys(np.flatnonzero(constant).tolist(), CONSTANT)
    return reasons | dict.fromkeys(np.flatnonzero(np.isnan(extent.low)).tolist(), EMPTY)


def _labels(
    data: Table, columns: np.ndarray, n_header_rows: int, report: Reporter
) -> dict[int, Labels]:
    """The values of the categorical features, with "" for those that only a header row has."""
    variables = data.domain.attributes
    labels = {j: variables[j].values for j in columns.tolist() if variables[j].is_discrete}
    if n_header_rows:
        header = dense(data.X[:n_header_rows])
        for j, codes, _ in value_counts(data.X[n_header_rows:], list(labels), report):
            unused = set(header[:, j]) - set(codes)
            labels[j] = tuple("" if i in unused else s for i, s in enumerate(labels[j]))
    return labels
