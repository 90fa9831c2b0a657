"""The names that a user gives to groups, and the sentences that give away a bad table."""

import re

import numpy as np
from Orange.data import DiscreteVariable

from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.naming import group_names, renamed
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.messages import messages
from orangecontrib.jgefw.tables.text.summary import summarize_groups
from tests.sample_tables import planted, table_of, with_values
from tests.tables.generated import diagnosed


def rename(analysis, saved, group, name):
    return renamed(analysis.steered, analysis.columns.scored, saved, group, name)


def named_after_first_row(data):
    analysis = analyze(data)
    return rename(analysis, (), int(analysis.groups.labels[0]), "Loyal")


def name_of_row(analysis, row):
    return str(annotated_table(analysis)[row]["Cluster"])


def sentences(data, **choices):
    return [group[2] for group in summarize_groups(analyze(data, Recipe(**choices)))]


def stretch(sentences):
    """From the first row that is named to the last, since a stretch may be cut into groups."""
    starts, stops = np.array(re.findall(r"rows (\d+) to (\d+)", " ".join(sentences)), int).T
    return starts.min(), stops.max()


def related(n_rows=300):
    rng = np.random.default_rng(0)
    return 50 + 3 * rng.normal(size=(n_rows, 1)) + rng.normal(size=(n_rows, 6))


def test_a_name_follows_its_group_when_the_sizes_change_places():
    recipe = Recipe(group_names=named_after_first_row(planted()))
    largest, smallest = (
        analyze(planted()[rows], recipe) for rows in (np.r_[:30, 40:60, 70:90], np.r_[:15, 30:90])
    )
    assert name_of_row(largest, 0) == name_of_row(smallest, 0) == "Loyal"
    assert largest.choice.model.domain.class_var.values == ("Loyal", "C2", "C3")
    assert smallest.choice.model.domain.class_var.values == ("C1", "C2", "Loyal")


def test_a_name_whose_group_is_gone_is_dropped_with_a_word():
    names = named_after_first_row(planted())
    for data in planted()[30:], diagnosed(), with_values(planted(), -planted().X):
        analysis = analyze(data, Recipe(group_names=names))
        assert "Loyal" not in analysis.choice.result.group_names
        assert any('that you named "Loyal"' in notice.text for notice in messages(analysis))


def test_a_merged_group_takes_the_name_of_neither_part():
    analysis = analyze(planted())
    saved = ()
    for group, name in enumerate("xyz"):
        saved = rename(analysis, saved, group, name)
    two = analyze(planted(), Recipe(n_groups=2, group_names=saved)).choice
    assert two.result.group_names[0] == "C1" and two.result.group_names[1] in "xyz"


def test_no_two_groups_have_one_name_and_an_empty_name_undoes():
    analysis = analyze(planted())
    saved = rename(analysis, rename(analysis, (), 0, "Same"), 1, " Same ")
    steered, schema = analysis.steered, analysis.columns.scored
    assert group_names(steered, schema, saved) == ["C1", "Same", "C3"]
    assert len(set(group_names(steered, schema, rename(analysis, saved, 1, "C1")))) == 3
    assert rename(analysis, saved, 1, "") == ()


def test_a_share_is_of_all_the_rows_of_a_group():
    alarm = np.r_[np.zeros(20), np.full(10, np.nan), np.ones(60)]
    data = planted().add_column(DiscreteVariable("alarm", ["Jam", "Heat"]), alarm)
    analysis = analyze(data, Recipe(n_groups=3))
    [profile] = [own for own in analysis.explanation.profiles if own.name == "alarm"]
    assert profile.typical[analysis.explanation.labels[0]] == "Jam (67%)"


def test_a_dead_probe_is_named_with_its_rows():
    X = related()
    X[200:, 2] = 0
    found = [s for s in sentences(table_of(X)) if "row" in s]
    assert all(s.startswith("x2 = 0 in all") for s in found) and stretch(found) == (201, 300)


def test_filler_rows_are_listed():
    X = np.random.default_rng(0).normal(50, 10, (200, 6))
    X[[4, 30, 31, 77, 120, 121, 150, 188], :5] = 1
    found = sentences(table_of(X))
    assert any(" = 1 in " in s and "; rows 5, 31, 32, " in s for s in found)


def test_a_stretch_in_which_two_columns_changed_places_is_named():
    X = related() + [0, 40, 0, 0, 0, 0]
    X[100:160, :2] = X[100:160, 1::-1].copy()
    assert stretch(sentences(table_of(X))) == (101, 160)


def test_groups_in_a_shuffled_table_have_no_rows_or_exact_values_named():
    found = sentences(planted()[np.random.default_rng(0).permutation(90)])
    assert len(found) == 3 and not any("row" in s or "=" in s for s in found)
