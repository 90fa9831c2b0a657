"""The user has the last word on the themes, and gets a score for each."""

import pickle

import numpy as np
import pytest
from Orange.data import DiscreteVariable, Domain, Table
from scipy.stats import zscore
from sklearn.metrics import adjusted_rand_score

from orangecontrib.jgefw import JGEFW
from orangecontrib.jgefw.tables import SelectJGEFW
from orangecontrib.jgefw.tables.recipe import PER_THEME, OwnTheme, Recipe
from orangecontrib.jgefw.tables.result.key import NEW_THEME, NO_THEME
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.headline import headline
from orangecontrib.jgefw.tables.text.messages import messages
from orangecontrib.jgefw.tables.text.themes import correlation_cells, summarize_themes
from orangecontrib.jgefw.tables.text.trust import trust
from tests.sample_tables import names_of, noise, read_back, table_of, with_values
from tests.tables.generated import questionnaire, spectra

AGREEMENT = "Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"


def shortened(data, per_theme=2, **choices):
    return analyze(data, Recipe(count=PER_THEME, n_per_theme=per_theme, **choices))


def members(analysis):
    return {own.title: set(own.members.split(", ")) for own in summarize_themes(analysis)}


def theme_of(analysis, name):
    return int(analysis.themes[analysis.data.domain.index(name)])


def ratings():
    data = questionnaire()
    return with_values(data, (3 + data.X).round().clip(1, 5))


def scales(n_scales, n_items, n_rows, shared=0):
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(n_rows, n_scales)) + shared * rng.normal(size=(n_rows, 1))
    return traits.repeat(n_items, axis=1) + rng.normal(size=(n_rows, n_scales * n_items))


def said(analysis):
    return "\n".join(notice.text for notice in messages(analysis))


def test_close_subscales_are_one_theme_until_four_are_asked_for():
    X = scales(4, 5, 600, shared=2.5)
    assert JGEFW().fit(X).themes_.max() == 0
    assert adjusted_rand_score(JGEFW(n_themes=4).fit(X).themes_, np.arange(20) // 5) == 1
    assert len(SelectJGEFW(n_features_to_select="themes", n_themes=4)(table_of(X)).X.T) == 4
    assert (JGEFW(n_themes=4).fit(X).ranking_ == JGEFW().fit(X).ranking_).all()


def test_thirty_scales_are_thirty_themes_and_a_limit_is_admitted():
    assert adjusted_rand_score(JGEFW().fit(scales(30, 4, 500)).themes_, np.arange(120) // 4) == 1
    wide = trust(analyze(table_of(scales(30, 40, 200))))
    assert "There may be more" in wide and "all 20" not in wide


@pytest.mark.parametrize("count", [0, 1.5, "many"])
def test_the_number_of_themes_is_checked(count):
    with pytest.raises(ValueError, match="n_themes must be a whole number"):
        JGEFW(n_themes=count).fit(noise().X)


def test_more_themes_than_there_are_get_a_word():
    assert "and not the 9 asked for" in said(shortened(questionnaire(), n_themes=9))


def test_changes_are_saved_by_name_and_hold_for_other_rows_and_another_order():
    data = questionnaire()
    analysis = shortened(data)
    for edit in (
        lambda a: a.choice.key.renamed(theme_of(a, "a1"), "Warmth"),
        lambda a: a.choice.key.moved(["stray"], theme_of(a, "a1")),
        lambda a: a.choice.key.moved(["b3", "b4"], NEW_THEME),
        lambda a: a.choice.key.renamed(theme_of(a, "b3"), "Mine"),
        lambda a: a.choice.key.moved(["c1"], NO_THEME),
        lambda a: a.choice.key.turned(theme_of(a, "c2")),
    ):
        analysis = shortened(data, own_themes=(saved := edit(analysis)))
    other = data[100:].transform(Domain(data.domain.attributes[::-1]))
    for found in map(members, (analysis, shortened(other, own_themes=saved))):
        assert {name.split()[0] for name in found.pop("Warmth")} == {
            "a1",
            "a2",
            "a3",
            "a4",
            "stray",
        }
        assert found.pop("Mine") == {"b3", "b4 (-)"}
        assert sorted(map(sorted, found.values())) == [["b1", "b2"], ["c2 (-)", "c3 (-)", "c4"]]
    select = SelectJGEFW(n_features_to_select="themes", n_per_theme=2, own_themes=saved)
    assert select(data).domain == analysis.choice.reduced.domain and len(analysis.kept) == 8


def test_a_name_whose_theme_is_gone_is_dropped_with_a_word():
    key = shortened(questionnaire()).choice.key
    analysis = shortened(table_of(scales(3, 4, 200)), own_themes=key.renamed(0, "Warmth"))
    assert "Warmth" not in members(analysis) and 'you named "Warmth"' in said(analysis)


def test_a_named_theme_keeps_its_direction_when_its_majority_changes():
    data = table_of(scales(1, 5, 300) * [1, 1, 1, -1, -1], list("abcde"))
    named = shortened(data, own_themes=shortened(data).choice.key.renamed(0, "Calm"))
    moved = shortened(data, own_themes=named.choice.key.moved(["a", "b"], NO_THEME))
    assert members(moved) == {"Calm": {"c", "d (-)", "e (-)"}}


def test_one_stray_value_shifts_no_other_score():
    data = ratings().copy()
    before = annotated_table(shortened(data, 4)).metas[1:, 1:]
    with data.unlocked():
        data.X[0, 2], data.X[0, 5] = 7, 0
    after = annotated_table(shortened(data, 4)).metas[1:, 1:]
    np.testing.assert_array_equal(np.sort(before.astype(float)), np.sort(after.astype(float)))


def test_a_second_header_row_is_no_answer(tmp_path):
    is_right = scales(1, 5, 200) > 0
    rows = [
        list("abcde"),
        [f"Was {n} solved?" for n in "abcde"],
        *np.where(is_right, "Right", "Not so"),
    ]
    scores = annotated_table(shortened(read_back(tmp_path, rows), 5)).metas[1:, -2]
    np.testing.assert_allclose(scores.astype(float), is_right.mean(axis=1))


def test_no_two_themes_have_one_name():
    key = shortened(questionnaire()).choice.key
    key = shortened(questionnaire(), own_themes=key.renamed(0, "Same")).choice.key
    for name in "Same", "Theme 3":
        titles = shortened(questionnaire(), own_themes=key.renamed(1, name)).choice.key.titles
        assert len(set(titles)) == 3 and titles[0] == "Same"
    key = shortened(questionnaire(), own_themes=key.renamed(0, "Theme 4")).choice.key
    analysis = shortened(questionnaire(), own_themes=key.moved(["stray"], NEW_THEME))
    assert len(annotated_table(analysis).domain.metas) == 6


@pytest.mark.parametrize("answers", [("No", "Yes"), ("yes", "no"), ("Ja", "Nein"), ("0", "1")])
def test_only_a_reversed_yes_no_item_is_opposed_whichever_answer_is_commoner(answers):
    is_yes = scales(1, 6, 600) * [1, 1, 1, 1, 1, -1] > [-1, 1, -0.5, 0.5, 1, -1]
    codes = is_yes if answers[1] in ("Yes", "1") else ~is_yes
    data = Table.from_numpy(Domain([DiscreteVariable(name, answers) for name in "abcdef"]), codes)
    analysis = shortened(data, 6)
    assert members(analysis) == {"Theme 1": {*"abcde", "f (-)"}}
    expected = (is_yes ^ (np.arange(6) == 5)).mean(axis=1)
    np.testing.assert_allclose(annotated_table(analysis).get_column("Theme 1 score"), expected)


def test_a_score_is_the_mean_of_the_kept_items_with_the_reversed_turned():
    data = ratings()
    key = shortened(data).choice.key
    analysis = shortened(data, 4, own_themes=key.renamed(theme_of(shortened(data), "a1"), "Warmth"))
    domain = pickle.loads(pickle.dumps(annotated_table(analysis).domain))
    new = data.transform(Domain(data.domain.attributes[:4]))[:4].copy()
    with new.unlocked():
        new.X[:] = [[5, 4, 3, 2], [5, np.nan, np.nan, 4], [5] + [np.nan] * 3, [1, 1, 1, 5]]
    np.testing.assert_equal(new.transform(domain).get_column("Warmth score"), [4, 3.5, np.nan, 1])
    assert domain["Warmth score"].compute_value(new[0]) == 4
    lacking = new.transform(Domain(new.domain.attributes[:3]))
    assert np.isnan(lacking.transform(domain).get_column("Warmth score")).all()


def test_turning_a_theme_mirrors_its_score_and_only_a_short_form_has_scores():
    plain = shortened(ratings())
    turned = shortened(ratings(), own_themes=plain.choice.key.turned(0))
    scores = [annotated_table(own).get_column("Theme 1 score") for own in (plain, turned)]
    assert (sum(scores) == 6).all()
    assert names_of(annotated_table(analyze(ratings())).domain.metas) == ["Cluster", "Unusual"]


def test_worded_answers_are_scored_in_a_new_file_of_the_kept_items(tmp_path):
    header, numbers = names_of(ratings().domain), ratings().X.astype(int)
    worded = np.take(AGREEMENT, numbers - 1)
    analysis = shortened(read_back(tmp_path, [header, *worded]))
    new = read_back(tmp_path, [np.take(header, analysis.kept), *worded[:5, analysis.kept]])
    found = new.transform(annotated_table(analysis).domain).get_column("Theme 2 score")
    expected = annotated_table(shortened(ratings())).get_column("Theme 2 score")
    np.testing.assert_equal(found, expected[:5])


@pytest.mark.parametrize("unit", [1e3, 1e-200])
def test_items_without_a_common_unit_are_standardized(unit):
    X = scales(1, 4, 200)
    analysis, Z = shortened(table_of(X * [unit, 1, 1, 1]), 4), zscore(X)
    alpha = 4 / 3 * (1 - 4 / Z.sum(axis=1).var())
    assert summarize_themes(analysis)[0].figures["Alpha"] == pytest.approx(alpha)
    scores = annotated_table(analysis).get_column("Theme 1 score")
    np.testing.assert_allclose(scores, Z.mean(axis=1), atol=1e-9)


def test_the_first_line_is_about_the_scales_and_is_right_on_a_plain_table_and_on_noise():
    analysis = shortened(table_of(scales(3, 6, 6000)), 3)
    # Items that correlate at 1/2: alphas of 3/4 and 6/7, and the root of their product is 0.80.
    for own in analysis.choice.scales.evidence.values():
        assert own.held_out == pytest.approx([0.75, 0.80], abs=0.015)
    assert headline(analysis).startswith("The 3 short scales have alphas of 0.7")
    assert "single items follow" in headline(shortened(questionnaire(), 1))
    made_up = (OwnTheme("Mine", moved=tuple(names_of(noise(300).domain))),)
    assert (
        max(shortened(noise(300), 3, own_themes=made_up).choice.scales.evidence[0].held_out) < 0.1
    )
    assert "alpha" not in headline(shortened(noise()))


def test_the_correlations_between_scales_are_those_of_their_scores():
    X = scales(2, 4, 400, shared=0.7)
    analysis = shortened(table_of(X), n_themes=2)
    short = np.corrcoef(annotated_table(analysis).metas[:, 1:].astype(float).T)[0, 1]
    full = np.corrcoef(X[:, :4].sum(axis=1), X[:, 4:].sum(axis=1))[0, 1]
    assert correlation_cells(analysis.choice.key, analysis.choice.scales)[1] == [
        ["Theme 1", "", f"{full:.2f}"],
        ["Theme 2", f"{short:.2f}", ""],
    ]


def test_cells_that_decide_an_alpha_are_named():
    X = 6 + scales(1, 3, 200)
    assert "alpha" not in said(analyze(table_of(X.copy())))
    X[17, 0], X[90, 1] = 4800, 2400
    assert 'without 4800 in row 18 of "x0" and 2400 in row 91 of "x1"' in said(analyze(table_of(X)))


@pytest.mark.parametrize("data", [spectra(), table_of(scales(5, 60, 60))], ids=["bands", "genes"])
def test_alpha_stays_out_where_it_means_nothing(data):
    analysis = shortened(data)
    assert (themes := summarize_themes(analysis)) and not any(theme.figures for theme in themes)
    assert "structure" in headline(analysis) and len(analysis.choice.scales.scores) == len(themes)


def test_unrelated_pairs_of_twins_are_separate_themes():
    rng = np.random.default_rng(1)
    # Their sizes go together, so neither is noise.
    first, second = rng.normal(size=(2, 1500)) * np.exp(0.5 * rng.normal(size=1500))
    twins = np.c_[first, 3 * first, second, 1 - 2 * second, scales(1, 3, 1500)]
    analysis = shortened(table_of(twins, ["a", "a2", "b", "b2", "x", "y", "z"]), 1)
    found = sorted(map(sorted, members(analysis).values()))
    assert found == [["a", "a2"], ["b", "b2 (-)"], ["x", "y", "z"]] and len(analysis.kept) == 3


def test_a_copy_takes_no_item_out_of_its_scale():
    X = scales(2, 4, 500) * [1, 1, 1, -1, 1, 1, 1, 1]
    analysis = shortened(table_of(np.c_[X, -2 * X[:, 3]], list("abcdefghi")))
    assert members(analysis) == {"Theme 1": {*"abci", "d (-)"}, "Theme 2": {*"efgh"}}
