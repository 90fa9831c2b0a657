"""The names that a user gives to groups, and the sentences that give away a bad table."""

import re

import numpy as np
import pytest
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib.jgefw.progress import SILENT
from orangecontrib.jgefw.ranking.steering import Mark
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.naming import group_names, renamed
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.steps import analyze, compare
from orangecontrib.jgefw.tables.text.groups import STAYS_TOGETHER, summarize_groups
from orangecontrib.jgefw.tables.text.messages import messages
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
    assert group_names(steered, schema, saved) == ["Same", "Same (1)", "C3"]
    assert len(set(group_names(steered, schema, rename(analysis, saved, 1, "C1")))) == 3
    assert rename(analysis, saved, 1, "") == saved[:1]


def test_a_share_is_of_all_the_rows_of_a_group():
    alarm = np.r_[np.zeros(20), np.full(10, np.nan), np.ones(60)]
    data = planted().add_column(DiscreteVariable("alarm", ["Jam", "Heat"]), alarm)
    analysis = analyze(data, Recipe(n_groups=3))
    [profile] = [own for own in analysis.explanation.profiles if own.column == "alarm"]
    assert profile.name == "alarm = Jam"
    assert profile.typical[analysis.explanation.labels[0]] == "67%"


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


def customers(n_rows=900):
    """Three kinds. Two of them spend alike, and differ in tenure and in how many leave."""
    rng, kind = np.random.default_rng(0), np.arange(n_rows) % 3
    spending = np.where(kind == 0, 0, 6)[:, None] + rng.normal(size=(n_rows, 4))
    tenure = np.array([34, 12, 56])[kind, None] + rng.normal(0, 4, (n_rows, 2))
    leaves = np.arange(n_rows) // 3 % 100 < np.array([27, 58, 29])[kind]
    features = table_of(np.c_[spending, tenure, rng.normal(size=n_rows)])
    domain = Domain(features.domain.attributes, DiscreteVariable("churn", ["No", "Yes"]))
    return Table.from_numpy(domain, features.X, 1.0 * leaves)


def test_a_target_has_one_answer_s_share_in_every_group_and_a_kept_feature_is_listed():
    analysis = analyze(customers(), Recipe(n_groups=3, marks={"x6": Mark.ALWAYS}))
    churn, *features = analysis.explanation.profiles
    groups = analysis.explanation.labels[:3]
    assert churn.name == "churn = Yes" and churn.overall == "38%"
    assert [churn.typical[group] for group in groups] == ["27%", "58%", "29%"]
    assert list(np.sign(churn.shifts[groups])) == [-1, 1, -1]
    assert {analysis.variables[j].name for j in analysis.kept} <= {p.name for p in features}


def test_groups_with_the_same_traits_are_told_from_each_other():
    analysis = analyze(data := customers(), Recipe(n_groups=6))
    found, labels = [line[2] for line in summarize_groups(analysis)], analysis.explanation.labels
    twins = [group for group in range(6) if labels[::3].tolist().count(group) > 30]
    assert len(twins) == 2 and len(set(found)) == 6
    for group in twins:
        told = re.search(r"; (\w+) (x\d) than C(\d) \((.+) against (.+)\)", found[group])
        means = [
            data.get_column(told[2])[labels == own].mean() for own in (group, int(told[3]) - 1)
        ]
        assert [float(told[4]), float(told[5])] == pytest.approx(means, rel=0.01)
        assert told[1] == ("higher" if means[0] > means[1] else "lower")


def test_a_file_that_is_only_roughly_sorted_has_no_stretch_named():
    rng, kind = np.random.default_rng(0), np.arange(600) % 2
    X = 6.0 * kind[:, None] + rng.normal(size=(600, 6))
    found = sentences(table_of(X[np.argsort(kind + rng.normal(0, 0.6, 600))]))
    assert len(found) == 2 and not any("row" in sentence for sentence in found)


def test_only_the_true_number_of_groups_and_its_mergers_hold():
    analysis = analyze(customers())
    options = compare(analysis)
    assert list(options) == list(range(2, 11))
    assert options[3].staying.min() > 0.97 and options[3].largest == pytest.approx(1 / 3)
    assert all(options[count].staying.min() < STAYS_TOGETHER for count in range(6, 11))
    fixed = analyze(customers(), Recipe(n_groups=5))
    assert sorted(fixed.staying) == pytest.approx(sorted(options[5].staying))


def test_groups_that_merge_when_their_number_is_free_do_not_stay_together():
    rng, kind = np.random.default_rng(0), np.repeat([0, 1, 2], [300, 150, 150])
    X = np.array([0, 6, 7.3])[kind, None] + rng.normal(size=(600, 6))
    analysis = analyze(table_of(X), Recipe(n_groups=3))
    labels = analysis.groups.labels[analysis.fit.prepared.rows]
    staying = analysis.halves.staying({3: labels, "auto": labels}, SILENT)
    assert staying[3].min() > STAYS_TOGETHER
    assert staying["auto"][0] == 1 and staying["auto"][1:].max() < STAYS_TOGETHER


def test_the_halves_of_a_long_cloud_are_presented_as_slices_only():
    lines = summarize_groups(analyze(table_of(related()), Recipe(n_groups=2)))
    assert {line[-1] for line in lines} == {"yes, as a slice only"}


def test_the_suggested_features_tell_every_group_of_the_zoo():
    analysis = analyze(Table("zoo"))
    assert len({*analysis.explanation.labels}) == analysis.groups.count > 4
