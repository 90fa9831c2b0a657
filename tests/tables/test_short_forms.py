"""So many features of each theme, and features that are left out."""

import pickle

import numpy as np
import pytest
from Orange.data import Domain

from orangecontrib.jgefw.ranking.steering import Mark
from orangecontrib.jgefw.tables import JGEFWScorer, SelectJGEFW
from orangecontrib.jgefw.tables.recipe import PER_THEME, Recipe
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.themes import summarize_themes
from tests.sample_tables import names_of, planted, with_columns
from tests.tables.generated import batched, questionnaire


def short_form(data, **parameters):
    return names_of(
        SelectJGEFW(n_features_to_select="themes", **parameters)(data).domain.attributes
    )


@pytest.mark.parametrize(("count", "expected"), [(1, 1), (2, 2), (3, 3), (9, 4)])
def test_each_theme_gets_as_many(count, expected):
    kept = short_form(questionnaire(), n_per_theme=count)
    assert sorted(name[0] for name in kept) == sorted("abc" * expected)


def test_marks_decide_first_within_a_theme():
    kept = short_form(questionnaire(), n_per_theme=2, always=["a4"], never=["b1", "b2", "b3"])
    assert sorted(name[0] for name in kept) == list("aabcc") and {"a4", "b4"} < set(kept)


def test_a_total_is_neither_an_item_nor_part_of_alpha():
    plain = questionnaire()
    data = with_columns(plain, total=plain.X[:, :3].sum(axis=1))
    assert "total" not in short_form(data, n_per_theme=2)
    recipe = Recipe(count=PER_THEME, n_per_theme=2)
    for table in plain, data:
        themes = summarize_themes(analyze(table, recipe))
        [theme] = [theme for theme in themes if theme.representative[0] == "a"]
        # By Spearman and Brown, for items that correlate at 1 / 1.36.
        alpha, of_kept, following, *held_out = theme.figures.values()
        assert (alpha, of_kept) == pytest.approx((0.917, 0.847), abs=0.03)
        assert following == pytest.approx(np.sqrt(0.847 * 0.917), abs=0.02)
        assert held_out == pytest.approx([0.847, np.sqrt(0.847 * 0.917)], abs=0.02)


@pytest.mark.parametrize("count", [0, 1.5, "2"])
def test_the_number_per_theme_is_checked_at_once(count):
    with pytest.raises((TypeError, ValueError), match="n_per_theme"):
        SelectJGEFW(n_per_theme=count)


def test_what_is_left_out_shapes_nothing_and_passes_on_as_a_meta():
    data, sites = batched(), [f"site {i}" for i in range(8)]
    without = data.transform(Domain(data.domain.attributes[8:]))
    scores = pickle.loads(pickle.dumps(JGEFWScorer(exclude=[*sites, "absent"])))(data)
    np.testing.assert_equal(scores, np.r_[np.zeros(8), JGEFWScorer()(without)])
    left_out = analyze(data, Recipe(marks=dict.fromkeys(sites, Mark.EXCLUDE)))
    alone = analyze(without)
    np.testing.assert_equal(left_out.groups.labels, alone.groups.labels)
    assert not np.allclose(JGEFWScorer(never=sites)(data), scores)
    assert names_of(SelectJGEFW(exclude=sites)(data).domain.metas) == ["site", *sites]


def test_leaving_out_cures_a_column_that_cannot_be_scored():
    data = with_columns(planted(), ratio=np.r_[np.inf, np.ones(89)])
    assert JGEFWScorer(exclude="ratio", include=["ratio"])(data)[-1] == 0
    with pytest.raises(ValueError, match='"ratio" with never, exclude'):
        SelectJGEFW(always=["ratio"], exclude=["ratio"])
