"""What is said of a choice: themes, what is lost, groups, relations and positions."""

import re

import numpy as np
import pytest
from Orange.data import DiscreteVariable, Domain, Table
from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_digits

from orangecontrib.jgefw.ranking.steering import Mark
from orangecontrib.jgefw.tables.comparison import RECOVERED, Entry, comparable_table, evaluate
from orangecontrib.jgefw.tables.reading.columns import inspect_columns
from orangecontrib.jgefw.tables.recipe import FROZEN, Recipe
from orangecontrib.jgefw.tables.result.frozen import freeze
from orangecontrib.jgefw.tables.result.outputs import scores_table
from orangecontrib.jgefw.tables.result.positions import find_positions
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.groups import summarize_groups
from orangecontrib.jgefw.tables.text.headline import headline
from orangecontrib.jgefw.tables.text.messages import messages
from orangecontrib.jgefw.tables.text.themes import summarize_themes
from orangecontrib.jgefw.tables.text.trust import trust
from tests.sample_tables import REAL, names_of, noise, planted, table_of, with_columns
from tests.tables.generated import batched, questionnaire, spectra
from tests.tables.recipes import frozen


def notes(analysis):
    return dict(zip(names_of(analysis.data.domain.attributes), analysis.notes, strict=True))


def said(analysis, level):
    return "\n".join(notice.text for notice in messages(analysis) if notice.level == level)


def test_a_summary_is_set_beside_random_features_and_a_missed_theme_is_named():
    data = questionnaire()
    whole = analyze(data, Recipe(count=3, aim="summary"))
    shares = r"recover (\d+)% of the 9 related features that are dropped; 3 at random, (\d+)%"
    found = re.fullmatch(rf"These 3 features {shares}\.", headline(whole))
    assert int(found[1]) > int(found[2]) + 10 and "The choice covers all 3 themes." in trust(whole)
    partial = trust(analyze(data, frozen("a1", "b1")))
    assert 'covers 2 of 3 themes, and misses that of "c' in partial


def test_recovery_is_what_regression_explains_whatever_is_left_out_before_it():
    data = questionnaire()
    X = np.c_[np.ones(300), np.arange(300), data.X]
    data = table_of(X, ["flat", "id", *names_of(data.domain.attributes)])
    analysis = analyze(data, frozen("a1", "b1", aim="summary"))
    recovered = scores_table(analysis).get_column("Recovered")
    assert np.isnan(recovered[:2]).all() and recovered[2] == 1 and recovered[-1] < 0.02
    assert recovered[3] == pytest.approx(np.corrcoef(X[:, 2], X[:, 3])[0, 1] ** 2, abs=0.03)
    assert notes(analysis)["a2"] == f"{recovered[3]:.0%} recovered, mostly from a1"
    assert set(notes(analysis)["b1"].replace(",", "").split()) >= {"stands", "b2", "b3", "b4"}
    dropped = np.setdiff1d(np.arange(2, 14), analysis.kept)
    assert analysis.figure.value == pytest.approx(recovered[dropped].mean(), abs=0.025)


def test_compare_selectors_gives_the_same_share():
    data = with_columns(questionnaire(), id=np.arange(300))
    outcome = evaluate(Entry("JGEFW"), comparable_table(data), range(3, 4), None)
    share = analyze(data, Recipe(count=3)).explanation.recovery.of_variable[:12].mean()
    assert outcome.means(RECOVERED) == pytest.approx(100 * share, abs=1e-3)


def test_a_theme_lists_its_members_and_marks_the_reversed():
    analysis = analyze(questionnaire())
    for theme in summarize_themes(analysis):
        members, trait = theme.members.split(", "), theme.representative[0]
        assert sorted(member[:2] for member in members) == [f"{trait}{i}" for i in range(1, 5)]
        marked = {member[1] for member in members if member.endswith("(-)")}
        assert marked == {"4"}
    themes = scores_table(analysis).get_column("Theme")
    assert sorted(themes[:12]) == sorted([0, 1, 2] * 4) and np.isnan(themes[12])


def test_groups_are_described_by_what_sets_them_apart():
    data = planted().add_column(DiscreteVariable("kind", list("xyz")), np.repeat([0, 1, 2], 30))
    listed = freeze([data.domain["real 0"], data.domain["kind"]])
    recipe = Recipe(count=FROZEN, frozen=listed, n_groups=3)
    analysis = analyze(data, recipe)
    labels, groups = analysis.explanation.labels, summarize_groups(analysis)
    first, last = groups[labels[0]], groups[labels[-1]]
    assert "kind = x (100%)" in first[2] and first[3:] == ("100%", "yes, it stands apart")
    size = (labels == labels[-1]).sum()
    assert "high real" in last[2] and last[1] == f"{size} ({size / 90:.0%})"
    profiles = {profile.name: profile for profile in analysis.explanation.profiles}
    roles = {name: profile.role for name, profile in profiles.items()}
    assert roles == dict.fromkeys(REAL, "") | dict.fromkeys(
        ["real 0", "kind = x", "kind = y", "kind = z"], "kept"
    )
    values, profile = data.get_column("real 0"), profiles["real 0"]
    expected = values.mean(), values[labels == labels[-1]].mean()
    found = float(profile.overall), float(profile.typical[labels[-1]])
    assert found == pytest.approx(expected, 0.01)


def test_the_target_and_what_is_left_out_only_describe_and_a_year_has_no_comma():
    group, kind = np.repeat([0.0, 1, 2], 30), DiscreteVariable("kind", list("xyz"))
    data = with_columns(planted(), year=2010 + 2 * group)
    data = Table.from_numpy(Domain(data.domain.attributes, kind), data.X, group)
    analysis = analyze(data, Recipe(marks={"year": Mark.EXCLUDE}, n_groups=3))
    *targets, year = analysis.explanation.profiles[:4]
    target, scored = targets[0], analysis.explanation.profiles[4:]
    assert (target.role, year.role, year.overall) == ("target", "left out", "2012")
    assert sorted(own.name for own in targets) == ["kind = x", "kind = y", "kind = z"]
    assert sorted(own.typical.index("100%") for own in targets) == [0, 1, 2]
    assert sorted(year.typical) == ["2010", "2012", "2014"]
    assert all(own.describes for own in targets) and year.describes
    assert not any(p.describes for p in scored)
    assert not re.search("year|kind", str(summarize_groups(analysis)))


def test_groups_that_match_a_meta_are_pointed_out_but_never_the_class():
    def hints(role, **choices):
        analysis = analyze(batched(role), Recipe(n_groups=6, **choices))
        return said(analysis, "information")

    assert 'The groups match "site"' in hints("text")
    assert "match" not in hints("class") + hints("text", adjust_for=("site",))


def test_relations_by_construction_are_named():
    X, answer = noise(200, 4).X, np.random.default_rng(0).integers(3, size=200)
    ticks = {name: answer == i for i, name in enumerate(["bus", "car", "foot"])}
    analysis = analyze(with_columns(table_of(X), total=X[:, :3].sum(1), twin=3 * X[:, 3], **ticks))
    found = notes(analysis)
    assert found["total"].startswith("the sum of x0, x1 and x2")
    assert "the same as x3" in found["twin"] or "the same as twin" in found["x3"]
    assert all(found[name].startswith("one answer of the same question as") for name in ticks)
    assert "not counted as evidence" in said(analysis, "information")


def test_two_rare_flags_that_never_meet_are_not_called_one_question():
    draws = np.random.default_rng(0).random(3000)
    analysis = analyze(with_columns(noise(3000, 4), fraud=draws < 0.07, staff=draws > 0.93))
    assert notes(analysis)["fraud"].startswith("never ticked together with staff")
    assert "question" not in str(notes(analysis))
    assert "by construction" not in said(analysis, "information")


def test_repeated_and_bunched_rows_are_reported():
    repeated = analyze(planted()[[*range(90), 0, 1, 2]])
    assert "3 rows repeat another" in said(repeated, "information")
    visits = noise(30, 10).X.repeat(5, axis=0) + np.random.default_rng(0).normal(0, 0.05, (150, 10))
    assert "30 bunches of nearly equal rows" in said(analyze(table_of(visits)), "warning")


def test_a_spectrum_is_found_by_its_names():
    data = spectra()
    positions = find_positions(inspect_columns(data))
    assert (positions.width, positions.x[1]) == (0, 1797.5)
    np.testing.assert_allclose(positions.means, data.X.mean(axis=0))


def test_an_image_is_found_by_its_values():
    assert find_positions(inspect_columns(table_of(load_digits().data))).width == 8
    blurred = gaussian_filter(np.random.default_rng(0).normal(size=(100, 14, 10)), (0, 1, 1))
    assert find_positions(inspect_columns(table_of(blurred.reshape(100, -1)))).width == 10


def traits_in_turn():
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(500, 5)) + rng.normal(size=(500, 1))
    return table_of(np.tile(traits, 10) + rng.normal(size=(500, 50)))


@pytest.mark.parametrize(
    "data", [noise(80, 64), traits_in_turn(), table_of(spectra().X), Table("brown-selected")]
)
def test_other_tables_have_no_positions(data):
    assert find_positions(inspect_columns(data)) is None
