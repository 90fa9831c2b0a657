"""Rules for answers that are no step and no category: ticks and non-answers."""

from collections.abc import Iterator

import numpy as np

from ...progress import Reporter
from ..any_table import rows_with_values
from ..recipe import ReadAs
from .findings import Finding, Findings, Scored
from .recoding import tick_box
from .scales import with_gaps
from .summary import Labels, Summary, by_labels
from .wording import PATTERNS, WORDS, is_non_answer, is_off_scale, plain_words

MIN_BLANK_SHARE = 0.05
MAX_OPTIONS = 100


def tick_boxes(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    """Columns with one label or a blank. Alone, a constant with a few gaps is not one."""
    n_rows = table.X.shape[0]
    n_filled = len(rows_with_values(table.X)) if table.n_missing.all() else n_rows
    n_blank = table.n_missing - (n_rows - n_filled)
    # Options that are exported as numbers hold 1, or their place in the list.
    either = (table.n_values == 1) & (n_blank > 0) & np.isin(table.low, np.arange(MAX_OPTIONS))
    often_blank = either & (n_blank >= MIN_BLANK_SHARE * n_filled)
    beside = np.r_[often_blank[1:], False] | np.r_[False, often_blank[:-1]]
    ticks = either & np.where(table.is_numeric, beside & (table.low > 0), beside | often_blank)
    yield from (
        Scored(j, tick_box(table.labels.get(j, ())))
        for j in np.flatnonzero(ticks).tolist()
        if table.variables[j].name not in found.readings
    )


def non_answers(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    """Among plain categories, such ones as "Prefer not to say" become gaps."""
    for labels, columns in by_labels(found.undecided(table.labels)).items():
        report.stop_if_asked()
        if gaps := non_answers_among(labels):
            codes = {s: float(code) for code, s in enumerate(labels) if s and s not in gaps}
            yield from (Scored(j, with_gaps(labels, codes, ReadAs.CATEGORIES, "")) for j in columns)


def non_answers_among(labels: Labels) -> list[str]:
    """ "DK" or "Refused" is one only beside yes and no, and not beside "SE" or "Granted"."""
    is_yes_or_no = {plain_words(s) for s in labels if not is_off_scale(s)} == {"yes", "no"}
    sure = [
        s
        for s in labels
        if is_yes_or_no or not PATTERNS["doubtful_non_answer"].fullmatch(plain_words(s))
    ]
    gaps = [s for s in sure if is_non_answer(s) or s.strip().casefold() in WORDS["mean_missing"]]
    return gaps if sum(map(bool, labels)) - len(gaps) > 1 else []
