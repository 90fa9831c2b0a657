"""The summary that the rules read, their list, and the fates that they give."""

from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.data import DiscreteVariable

from orangecontrib.jgefw.progress import SILENT
from orangecontrib.jgefw.tables.reading import rules, summary
from orangecontrib.jgefw.tables.reading.columns import inspect_columns
from orangecontrib.jgefw.tables.reading.findings import LeftOut
from orangecontrib.jgefw.tables.reading.summary import VALUES_AT_EACH_END, summarize
from tests.sample_tables import noise, read_back, table_of, with_columns, with_values
from tests.tables.exports import AGREEMENT, QUESTIONS, in_words, ratings
from tests.tables.recipes import notes_of, overruling

MANUAL = (Path(__file__).parents[2] / "doc" / "tables.md").read_text(encoding="utf-8")
# The words with which the manual's rows, or its sentence, on each rule begin.
DESCRIBED_AS = {
    "given_readings": ["You can put the answers in order"],
    "own_columns": ["| JGEFW's own columns"],
    "unsplit_cells": ["| Cells that were not split"],
    "extra_header_rows": ["| Extra header rows"],
    "constant_or_empty": ["Constant and empty features"],
    "dates": ["| A date or time"],
    "identifiers": ["| An ID"],
    "survey_tool_columns": ["| A survey tool's own column"],
    "features_in_rows": ["| Genes, wavelengths"],
    "tick_boxes": ["| A tick box"],
    "known_scales": ["| A scale |"],
    "lists_of_options": ["| Several ticks in one cell"],
    "misread_types": ["| Numbers with a few other cells", "| Answers that Orange read as text"],
    "long_form": ["| Long form"],
    "drifting_rows": ["| Rows in time order"],
    "numbers_as_text": ["| Decimal commas"],
    "shared_scales": ["| A scale in other words"],
    "spelled_twice": ["| Categories that differ only in letter case"],
    "non_answers": ['| "Don\'t know"'],
    "row_of_totals": ["| A last row of totals"],
    "missing_codes": ['| A code for "missing"'],
    "skipped_blocks": ["| Options that only some"],
    "same_answer_rows": ["| Rows with one answer"],
    "repeated_rows": ["| Rows that repeat by subject"],
    "overall_size": ["| Features that follow the row's overall size"],
}


def test_the_manual_and_the_list_have_the_same_rules():
    assert DESCRIBED_AS.keys() == {rule.__name__ for rule in rules.RULES}
    openings = tuple(opening for own in DESCRIBED_AS.values() for opening in own)
    assert [opening for opening in openings if f"\n{opening}" not in MANUAL] == []
    tables = [part.splitlines() for part in MANUAL.split("\n\n") if part.startswith("|")]
    assert [row for table in tables for row in table[2:] if not row.startswith(openings)] == []


@pytest.mark.parametrize("layout", [np.array, sp.csr_matrix, sp.csc_matrix])
@pytest.mark.parametrize("block_cells", [100, 1_000_000])
def test_the_summary_agrees_with_a_count_of_each_column(monkeypatch, layout, block_cells):
    monkeypatch.setattr(summary, "BLOCK_CELLS", block_cells)
    rng = np.random.default_rng(0)
    X = rng.normal(0, rng.uniform(0.5, 30, 40), (64, 40)).round() / rng.choice([1, 4], 40)
    X[rng.random(X.shape) < rng.random(40)] = 0
    X[rng.random(X.shape) < 0.05] = np.nan
    X[:, 0], X[:, 1], X[:, 2], X[:, 3] = np.nan, 0, 7, np.arange(1, 65)
    table = summarize(with_values(table_of(X), layout(X)), 0, SILENT)
    for j, column in enumerate(X.T):
        values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        assert (table.n_values[j], table.n_missing[j]) == (len(values), 64 - counts.sum())
        assert table.is_whole[j] == (values == values.round()).all()
        extent = values[[0, -1]] if len(values) else np.nan
        np.testing.assert_array_equal([table.low[j], table.high[j]], extent)
        between = slice(VALUES_AT_EACH_END, -VALUES_AT_EACH_END)
        if n_between := counts[between].sum():
            counts[VALUES_AT_EACH_END - 1] += n_between
        np.testing.assert_array_equal(table.tally(j), np.delete([values, counts], between, axis=1))


def test_every_category_is_counted():
    codes = np.repeat(np.arange(30), np.arange(1, 31))
    data = noise(len(codes), 2).add_column(DiscreteVariable("x", [*map(str, range(30))]), codes)
    np.testing.assert_array_equal(summarize(data, 0, SILENT).tally(2), [range(30), range(1, 31)])


def test_every_feature_has_one_fate(tmp_path):
    rows = [
        [i, "same", "Bus" * (i % 2), i % 7 / 2, *answers]
        for i, answers in enumerate(in_words(ratings(), AGREEMENT))
    ]
    data = read_back(tmp_path, [["id", "flat", "bus", "hours", *QUESTIONS], *rows])
    columns = inspect_columns(data)
    left_out = [j for j, note in enumerate(notes_of(columns)) if note.startswith("left out: ")]
    assert left_out == [0, 1] and list(columns.used) == list(range(2, 16))
    assert [j for j in columns.used if not columns.schema[j].recoding.note] == [3]


def test_a_new_rule_needs_only_its_line_and_yields_to_earlier_ones(monkeypatch):
    def drafts(table, found, report):
        for j, variable in enumerate(table.variables):
            if variable.name.startswith("draft"):
                yield LeftOut(j, "a draft")

    monkeypatch.setattr(rules, "RULES", (*rules.RULES, drafts))
    data = with_columns(noise(40, 2), draft=np.linspace(0, 1, 40), draft_id=np.arange(40))
    columns = inspect_columns(data)
    assert list(columns.used) == [0, 1] and list(columns.identifiers) == [3]
    assert '"draft" (a draft)' in columns.notices[0].text
    assert notes_of(inspect_columns(data, overruling("draft")))[2] == "a draft, scored as you asked"


@pytest.mark.parametrize(
    ("name", "values", "is_date"),
    [
        ("x", [20240131, 20231201, 20240229], True),
        ("x", [20240131, 20231301, 20240229], False),
        ("visit date", [45123, 45200, 44987], True),
        ("Sales to date", [15123, 95200, 44987], False),
        ("income", [45123, 45200, 44987], False),
    ],
)
def test_dates_written_as_numbers(name, values, is_date):
    columns = inspect_columns(with_columns(noise(30, 2), **{name: np.resize(values, 30)}))
    assert (notes_of(columns)[2] == "left out: looks like a date") == is_date
