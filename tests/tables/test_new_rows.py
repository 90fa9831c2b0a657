"""A row gets the same answer wherever it is asked, and is read as the first rows were."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import DiscreteVariable, Domain, Table
from Orange.data.table import DomainTransformationError
from Orange.preprocess import Discretize, Impute, Normalize

from orangecontrib.jgefw.tables.recipe import DEFAULTS, FROZEN, ReadAs, Reading, Recipe
from orangecontrib.jgefw.tables.result.applied import Applied
from orangecontrib.jgefw.tables.result.frozen import freeze
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.groups import summarize_groups
from orangecontrib.jgefw.tables.text.headline import headline
from orangecontrib.jgefw.tables.text.messages import messages
from tests.sample_tables import names_of, read_back, with_values
from tests.tables.later import (
    AGREEMENT,
    ITEMS,
    JOBS,
    customers,
    edited,
    learned,
    month,
    only,
    ratings,
    rows_of,
    survey,
    without,
)

FIVE_PER_THEME = replace(JOBS["form"], n_per_theme=5)


def derived(annotated):
    return [meta for meta in annotated.domain.metas if meta.compute_value]


def answers(table, annotated):
    return table.transform(Domain([], metas=derived(annotated))).metas.astype(float)


def scores(table):
    return table.transform(Domain([v for v in table.domain.metas if "score" in v.name])).X


@cache
def patchy(job):
    """A third of the cells is blank, and the column in focus is known in every other row."""
    data = month(job, gaps=0.3).copy()
    with data.unlocked():
        data.metas[::2, 1:] = np.nan
        data.X[:3] = np.nan
    return data, *learned(job, data)


@pytest.mark.parametrize("job", JOBS)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(rows=st.lists(st.integers(0, 299), min_size=1, max_size=40))
def test_any_rows_in_any_order_get_the_same_answers_everywhere(job, rows):
    data, model, annotated = patchy(job)
    own, some = annotated[rows], data[rows]
    np.testing.assert_allclose(answers(some, annotated), answers(own, annotated))
    applied = Applied.of(model.result, some).annotated
    shared = [v.name for v in derived(applied) if v.name in annotated.domain]
    assert len(shared) > 1
    for name in shared:
        np.testing.assert_allclose(applied.get_column(name), own.get_column(name))
    if model.target is not None:
        name = model.target.name
        if name == "Cluster":
            np.testing.assert_array_equal(model(some), own.get_column(name))
        else:
            told = np.where(np.isnan(some.get_column(name)), model(some), some.get_column(name))
            np.testing.assert_allclose(told, own.get_column(f"Probable {name}"))


@pytest.mark.parametrize("job", JOBS)
def test_the_rows_of_that_property_are_partly_answered_and_partly_not(job):
    _, _, annotated = patchy(job)
    for column in answers(annotated, annotated).T:
        assert 0 < np.isnan(column).mean() < 0.5


def test_one_row_with_one_blank_is_placed_as_it_is_beside_others():
    model, annotated = learned("groups")
    later = edited(customers(seed=1), model.result.needed[0].name, 0, np.nan)
    group = model(later)[0]
    assert model(later[:1]) == [group] == answers(later[:1], annotated)[:, 0]
    assert model(later[0]) == group == annotated.domain["Cluster"].compute_value(later[0])


def test_a_long_stretch_of_blanks_costs_no_row_its_group():
    model, annotated = learned("groups")
    later = edited(customers(12_000, 1), model.result.needed[0].name, slice(2700), np.nan)
    groups = answers(later, annotated)[:, 0]
    assert np.isfinite(groups).all() and (groups == model(later)).all()
    assert (model(later[:2700]) == groups[:2700]).all()


def test_a_row_with_one_feature_of_five_or_only_an_id_is_unknown_and_costs_no_other():
    model, annotated = learned("groups")
    later = customers(20, 1)
    for column in [*model.result.needed][1:]:
        later = edited(later, column.name, [0, 1], np.nan)
    later = edited(later, model.result.needed[0].name, 1, np.nan)
    for groups in answers(later, annotated)[:, 0], model(later, model.ValueProbs)[0]:
        assert np.flatnonzero(np.isnan(groups)).tolist() == [0, 1]


@pytest.mark.parametrize("recipe", [DEFAULTS, Recipe(aim="summary")])
def test_cluster_has_one_meaning(recipe):
    analysis = analyze(zoo := Table("zoo"), recipe)
    annotated, kept = annotated_table(analysis), names_of(analysis.choice.reduced.domain.attributes)
    groups = annotated.get_column("Cluster")
    assert "catsize" not in kept
    for later in zoo, without(zoo, "catsize"), only(zoo, kept):
        np.testing.assert_array_equal(answers(later, annotated)[:, 0], groups)
        np.testing.assert_array_equal(analysis.choice.model(later), groups)
    shown = [int(cells[1].split()[0]) for cells in summarize_groups(analysis)]
    sizes = np.bincount(groups.astype(int), minlength=len(shown)).tolist()
    assert shown == (sizes if recipe.is_for_groups else [])


@pytest.mark.parametrize(
    "words", [("x", ""), ("X", " "), ("Yes", "No"), ("1", "0"), ("TRUE", "FALSE"), ("Ja", "Nein")]
)
def test_ticks_are_ticks_however_they_are_written(tmp_path, words):
    rng, header = np.random.default_rng(0), [f"owns {i}" for i in range(8)]
    ticks = (rng.integers(2, size=(200, 1)) == np.arange(8) % 2) ^ (rng.random((200, 8)) < 0.1)
    model, annotated = learned(
        "", read_back(tmp_path, [header, *np.where(ticks, "x", "")]), DEFAULTS
    )
    later = read_back(tmp_path, [header, *np.where(ticks, *words)])
    assert len(set(model(later))) > 1
    np.testing.assert_array_equal(model(later), annotated.get_column("Cluster"))
    np.testing.assert_array_equal(answers(later, annotated)[:, 0], model(later))
    with pytest.raises(DomainTransformationError, match='"owns .*"perhaps"'):
        model(read_back(tmp_path, [header, *np.where(ticks, "x", "perhaps")]))


def worded(tmp_path, numbers, *last):
    return read_back(tmp_path, [ITEMS, *np.take(AGREEMENT, numbers.astype(int) - 1), *last])


def by_the_key(numbers):
    turned = np.where(np.arange(10) % 5 == 0, 6 - numbers, numbers)
    return np.sort(turned.reshape(-1, 2, 5).mean(axis=2), axis=1)


@pytest.mark.parametrize("in_words", [True, False])
def test_a_scale_has_the_step_that_nobody_used(tmp_path, in_words):
    def table(numbers):
        return worded(tmp_path, numbers) if in_words else with_values(survey(), numbers)

    _, annotated = learned("form", table(ratings().clip(2)), FIVE_PER_THEME)
    later = table(numbers := ratings(50, 1)).transform(annotated.domain)
    assert (numbers == 1).any()
    np.testing.assert_allclose(np.sort(scores(later), axis=1), by_the_key(numbers))


def test_the_word_total_in_the_last_row_is_no_step(tmp_path):
    analysis = analyze(worded(tmp_path, ratings(), ["Total", *[""] * 9]), FIVE_PER_THEME)
    found = scores(annotated_table(analysis))
    np.testing.assert_allclose(np.sort(found[:-1], axis=1), by_the_key(ratings()))
    assert np.isnan(found[-1]).all()
    assert any('Row 301 says "Total"' in notice.text for notice in messages(analysis))


def test_worded_answers_score_the_same_in_a_sparse_table(tmp_path):
    _, annotated = learned("form", worded(tmp_path, ratings()).to_sparse(), FIVE_PER_THEME)
    found = np.column_stack([annotated.get_column(f"Theme {i} score") for i in (1, 2)])
    np.testing.assert_allclose(np.sort(found, axis=1), by_the_key(ratings()))


def test_an_answer_that_was_called_missing_is_no_class():
    readings = (Reading("plan", ReadAs.CATEGORIES, missing=("B",)),)
    data = customers()
    model, annotated = learned("", data, Recipe(focus_on=("plan",), readings=readings))
    assert model.target.values == annotated.domain["Probable plan"].values == ("A", "C")
    assert np.isfinite(annotated.get_column("Probable plan")).all()
    assert ((annotated.get_column("Confidence") == 1) == (data.get_column("plan") != 1)).all()


def test_a_number_in_focus_keeps_its_known_values_when_it_arrives_as_text(tmp_path):
    rows = rows_of(customers(60, 1))
    rows[1][-1] = "not measured"
    later = read_back(tmp_path, rows)
    assert not later.domain["worth"].is_continuous
    for _, annotated in learned("number"), learned("number", without(later, "kind")):
        probable = later.transform(annotated.domain).get_column("Probable worth")
        np.testing.assert_allclose(probable[1:], [float(row[-1]) for row in rows[2:]])
        assert probable[0] == pytest.approx(10 * float(rows[1][0]), abs=40)


@pytest.mark.parametrize("preprocess", [Normalize(), Discretize()])
def test_a_rescaled_column_is_not_taken_for_the_raw_one(preprocess):
    (model, annotated), later = learned("groups"), preprocess(customers(seed=1))
    assert np.isnan(answers(later, annotated)[:, 0]).all()
    with pytest.raises(DomainTransformationError, match="Normalize"):
        model(later)


def test_a_model_of_normalized_columns_works_them_out_and_takes_no_others():
    model, annotated = learned("groups", Normalize()(customers()))
    np.testing.assert_array_equal(model(customers()), annotated.get_column("Cluster"))
    with pytest.raises(DomainTransformationError, match="Normalize"):
        model(Normalize()(customers(seed=1)))


def test_columns_whose_gaps_were_filled_are_still_the_same_columns():
    model, _ = learned("groups", Impute()(customers(gaps=0.02)))
    later = customers(seed=1)
    assert len(set(model(later))) == 3
    np.testing.assert_array_equal(model(Impute()(later)), model(later))


@pytest.mark.parametrize("job", JOBS)
def test_our_own_columns_do_not_come_back_as_data(tmp_path, job):
    data = month(job)
    first, cells = analyze(data, JOBS[job]), rows_of(learned(job, data)[1])
    for row in cells[1:]:  # as if every group had been named
        row[cells[0].index("Cluster")] += " of mine"
    others = [] if job == "form" else ["name", "kind", "worth"]
    dropped = [name for name in others if name not in JOBS[job].focus_on]
    again = analyze(without(read_back(tmp_path, cells), *dropped), JOBS[job])
    assert names_of(again.columns.scored) == names_of(first.columns.scored)
    assert again.notes[again.data.domain.index("Cluster")] == "left out: added by JGEFW"


def test_a_column_of_the_users_is_not_taken_for_ours_by_its_name():
    data = customers()
    data = data.add_column(DiscreteVariable("Cluster", ["north", "south"]), np.arange(300) % 2)
    assert "Cluster" in analyze(data).columns.scored.places


@pytest.mark.parametrize("job", JOBS)
def test_different_results_differ_and_the_same_are_equal(job):
    data = month(job)
    shifted = Table.from_numpy(
        data.domain,
        data.X + 8 * ~np.isin(range(data.X.shape[1]), [6] * (job != "form")),
        metas=data.metas,
    )
    first, second, again = (derived(learned(job, own)[1]) for own in (data, shifted, data))
    assert first == again and not {*first} & {*second}


def test_a_frozen_short_form_keeps_its_scales_figures_and_scores():
    before = analyze(data := survey(), JOBS["form"])
    kept = before.choice.reduced.domain.attributes
    themes = before.choice.key.pinned(names_of(kept), before.choice.scales.ends)
    recipe = Recipe(count=FROZEN, frozen=freeze(kept), is_frozen_form=True, own_themes=themes)
    after = analyze(data, recipe)
    assert "short scales have alphas" in headline(after) == headline(before)
    np.testing.assert_array_equal(scores(annotated_table(after)), scores(annotated_table(before)))
    later = only(survey(seed=1), names_of(kept)[::-1])
    expected, found = later.transform(annotated_table(before).domain), analyze(later, recipe)
    for name in "Theme 1 score", "Theme 2 score":
        np.testing.assert_allclose(
            annotated_table(found).get_column(name), expected.get_column(name)
        )
