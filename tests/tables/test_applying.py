"""A saved Model on next month's table: its answers, its checks and its figure."""

import pickle

import numpy as np
import pytest
from Orange.data import DiscreteVariable, Domain, Table, TimeVariable
from Orange.data.table import DomainTransformationError
from Orange.preprocess import Continuize, Impute, PreprocessorList
from Orange.preprocess.transformation import Lookup
from Orange.projection import PCA
from sklearn.metrics import balanced_accuracy_score, r2_score

from orangecontrib.jgefw.explanation.seen import Seen
from orangecontrib.jgefw.explanation.unusual import Cloud
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.applied import Applied
from orangecontrib.jgefw.tables.text import then_and_now as text
from tests.sample_tables import names_of, noise, read_back, table_of, with_values
from tests.tables.generated import batched
from tests.tables.later import JOBS, customers, edited, learned, month, only, rows_of, without


def applied_to(model, table):
    return Applied.of(model.result, table)


def warnings_of(applied):
    return " ".join(notice.text for notice in text.notices(applied) if notice.level == "warning")


def unusual(applied):
    return applied.annotated.get_column("Unusual") == 1


def first_number(model):
    return next(column.name for column in model.result.needed if not column.classes)


@pytest.mark.parametrize("job", JOBS)
def test_rows_of_the_same_kind_draw_no_warning_and_one_in_a_hundred_is_unusual(job):
    model, _ = learned(job, month(job, 1500))
    applied = applied_to(model, later := month(job, 4000, 1))
    assert not warnings_of(applied) and 0.002 < unusual(applied).mean() < 0.02
    assert text.what_happened(applied).startswith("4,000 rows ")
    then, now = text.bars(applied).values.T
    np.testing.assert_allclose(now, then, atol=0.06, rtol=0.02)
    one = applied_to(model, only(later[:1], names_of(model.result.needed)))
    assert text.what_happened(one).startswith("1 row ") and not text.how_right(one)


@pytest.mark.parametrize(
    ("factor", "said"),
    [(1000, "about 1,000 times larger"), (1 / 12, "about 12 times smaller"), (2.54, "2.5 times")],
)
def test_another_unit_is_named_with_its_factor_and_refused_by_predictions(factor, said):
    (model, _), later = learned("groups"), customers(seed=1)
    name = first_number(model)
    later = edited(later, name, slice(None), factor * later.get_column(name))
    assert f'"{name}" is ' in (sentence := text.what_happened(applied_to(model, later)))
    assert said in sentence
    with pytest.raises(DomainTransformationError, match=f'"{name}".*{said}.*Apply JGEFW'):
        model(later)


def test_years_for_months_are_found_though_they_lie_within_the_old_range():
    def bank(seed):
        rng = np.random.default_rng(seed)
        months = rng.integers(0, 12, 400) + rng.integers(2, size=400) * rng.integers(30, 60, 400)
        return table_of(np.c_[months, (months > 20) * 9 + rng.normal(size=400)], ["tenure", "debt"])

    (model, _), later = learned("", bank(0), Recipe(count=2, n_groups=2)), bank(1)
    with pytest.raises(DomainTransformationError, match='"tenure" is about 1[1-3] times smaller'):
        model(edited(later, "tenure", slice(None), later.X[:, 0] / 12))


def test_rows_of_one_kind_have_moved_but_are_answered():
    (model, _), later = learned("groups"), customers(seed=1)
    later = later[later.get_column("kind") == 0]
    assert "has moved" in warnings_of(applied_to(model, later)) and len(set(model(later))) == 1


def test_thousands_separators_are_named_with_their_number(tmp_path):
    data = customers()
    model, _ = learned(
        "",
        with_values(without(data, "name", "kind", "worth"), data.X * [*[40] * 6, 1]),
        JOBS["groups"],
    )
    header, *rows = rows_of(customers(100, 1))
    at = header.index(first_number(model))
    for row in rows:
        row[:6] = (f"{40 * float(cell):{',' * (i == at)}.0f}" for i, cell in enumerate(row[:6]))
    later, count = read_back(tmp_path, [header, *rows]), sum("," in row[at] for row in rows)
    assert unusual(applied_to(model, later)).sum() >= count > 0
    with pytest.raises(DomainTransformationError, match=f"cannot be read in {count} rows.*CSV"):
        model(later)


def test_unseen_answers_are_named_and_refused_only_if_they_are_many(tmp_path):
    (model, _), (header, *rows) = (
        learned("", customers(), Recipe(count=7)),
        rows_of(customers(seed=1)),
    )
    rows[0][6] = "5G home"
    applied = applied_to(model, later := read_back(tmp_path, [header, *rows]))
    assert '"plan" has "5G home" in 1 row' in next(text.notices(applied)).text
    assert unusual(applied)[0] and not warnings_of(applied) and np.isfinite(model(later)).all()
    for row in rows[:60]:
        row[6] = "5G home"
    with pytest.raises(DomainTransformationError, match='"plan" has "5G home" in 60 rows'):
        model(read_back(tmp_path, [header, *rows]))


def test_a_code_off_the_scale_is_a_gap_and_is_named():
    (model, annotated), later = learned("form"), month("form", 60, 1)
    name = model.result.scores[0].schema[0].name
    coded, blank = (edited(later, name, [3, 4], value) for value in (99, np.nan))
    assert f'"{name}" is off its scale of 1 to 5 in 2 rows: "99"' in warnings_of(
        applied_to(model, coded)
    )
    found, expected = (own.transform(annotated.domain) for own in (coded, blank))
    np.testing.assert_array_equal(*(own.get_column("Theme 1 score") for own in (found, expected)))


def test_spaces_around_the_names_do_not_matter(tmp_path):
    (model, _), (header, *rows) = learned("groups"), rows_of(later := customers(50, 1))
    spaced = read_back(tmp_path, [[f"{name} " for name in header], *rows])
    np.testing.assert_array_equal(model(spaced), model(later))


def test_an_absent_or_empty_column_is_named():
    (model, _), later = learned("groups"), customers(seed=1)
    absent = applied_to(model, without(later, name := first_number(model)))
    assert text.what_happened(absent).endswith(f'"{name}" is absent.')
    assert np.isnan(absent.annotated.get_column("Cluster")).all()
    empty = applied_to(model, edited(later, name, slice(None), np.nan))
    assert f'"{name}" is blank in 100% of the rows' in warnings_of(empty)


def test_a_row_from_an_unseen_batch_is_told_so():
    model, _ = learned("", data := batched(), Recipe(adjust_for=("site",), count=3))
    sites = DiscreteVariable("site", ["north", "south", "east"])
    later = without(data, "site").add_column(sites, np.r_[2, data.get_column("site")[1:]], True)
    applied = applied_to(model, later)
    assert np.flatnonzero(np.isnan(applied.annotated.get_column("Cluster"))).tolist() == [0]
    with pytest.raises(DomainTransformationError, match='"east" in 1 row, a batch that was never'):
        model(later)


def test_an_unusual_row_keeps_its_answer_and_has_no_confidence():
    (model, annotated), later = learned("classes"), without(customers(20, 1), "kind")
    later = edited(later, first_number(model), 0, 500)
    found = later.transform(annotated.domain)
    assert found.get_column("Unusual")[0] == 1 and np.isnan(found.get_column("Confidence")[0])
    values, probabilities = model(later, model.ValueProbs)
    assert values[0] == found.get_column("Probable kind")[0]
    assert probabilities[0] == pytest.approx(model.result.shares, abs=0.001)
    assert np.median(probabilities.max(axis=1)) > 0.9


def test_the_distance_of_a_row_with_gaps_is_that_of_its_other_cells():
    rng = np.random.default_rng(0)
    cloud = Cloud.of(X := rng.normal(size=(200, 5)) @ rng.normal(size=(5, 5)), 0.01)
    X = np.where(rng.random(X.shape) < 0.3, np.nan, X)[:30]
    covariance, expected = np.linalg.inv(cloud.precision), []
    for row in (X - cloud.center) / cloud.scale:
        known = np.isfinite(row)
        expected.append(row[known] @ np.linalg.solve(covariance[np.ix_(known, known)], row[known]))
    np.testing.assert_allclose(cloud.distances(X), expected, atol=1e-9)


def sensors(n, seed, gaps=0.0):
    """Two quantities, each read by three sensors in units of their own."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2)).repeat(3, axis=1) + 0.1 * rng.normal(size=(n, 6))
    X[:, 2][rng.random(n) < gaps] = np.nan
    return table_of(X * [1, 50, 0.01, 3, -7, 1000] + [0, 900, 1, 20, 5, 1e5])


@pytest.mark.parametrize("gaps", [0, 0.5])
def test_a_summary_rebuilds_what_it_dropped_in_its_own_units(gaps):
    model, _ = learned("", sensors(400, 0, gaps), Recipe(aim="summary", count=2))
    later, dropped = sensors(500, 1), names_of(model.result.dropped)
    rebuilt = applied_to(model, only(later, names_of(model.result.needed))).annotated
    shares = [r2_score(later.get_column(n), rebuilt.get_column(f"Probable {n}")) for n in dropped]
    assert len(shares) == 4 and min(shares) > 0.95
    assert f"recovers {np.mean(shares):.0%} on average" in text.how_right(applied_to(model, later))
    with pytest.raises(DomainTransformationError, match="Apply JGEFW"):
        model(later)


def test_a_dropped_sensor_that_fails_makes_its_row_unusual_in_both_widgets():
    model, annotated = learned("", sensors(400, 0), Recipe(aim="summary", count=2))
    later, name = sensors(50, 1), model.result.dropped[0].name
    column = later.get_column(name)
    later = edited(later, name, 7, column[7] + 2 * column.std())
    assert (
        unusual(applied_to(model, later))[7]
        and later.transform(annotated.domain)[7]["Unusual"] == "yes"
    )
    assert not unusual(applied_to(model, without(later, name)))[7]


def test_a_summary_rebuilds_answers_as_answers():
    zoo = Table("zoo")
    model, _ = learned("", zoo, Recipe(aim="summary", count=5))
    rebuilt = applied_to(model, only(zoo, names_of(model.result.needed))).annotated
    right = [
        str(own[f"Probable {column.name}"]) == str(row[column.name])
        for column in model.result.dropped
        for own, row in zip(rebuilt, zoo, strict=True)
    ]
    assert np.mean(right) > 0.8


def test_the_figure_is_the_saved_models_own_on_the_new_rows():
    later = customers(200, 1)
    later = edited(later, "spend", slice(60), later.get_column("spend")[60:120])
    model, _ = learned("", customers(), Recipe(focus_on=("plan",), count=3))
    share = balanced_accuracy_score(later.get_column("plan"), model(later))
    assert f"tells it in {share:.0%} of them" in text.how_right(applied_to(model, later))
    model, _ = learned("number")
    truth, told = later.get_column("worth"), model(later)
    said = text.how_right(applied_to(model, later))
    assert f"explains {r2_score(truth, told):.0%}" in said
    assert f"off by {np.sqrt(np.mean((truth - told) ** 2)):.3g}." in said


def test_a_model_of_coin_flips_is_validated_as_one():
    def flips(n, seed):
        rng = np.random.default_rng(seed)
        data = table_of(rng.normal(size=(n, 40)))
        return data.add_column(DiscreteVariable("flip", "ht"), rng.integers(2, size=n), True)

    model, _ = learned("", flips(60, 0), Recipe(focus_on=("flip",), count=10))
    assert applied_to(model, flips(2000, 1)).validations["flip"].share == pytest.approx(
        0.5, abs=0.04
    )


def test_a_table_of_noise_has_a_model_that_only_checks():
    model, _ = learned("", noise(), Recipe())
    assert "were checked" in text.what_happened(applied_to(model, noise()))


@pytest.mark.parametrize("job", JOBS)
def test_a_saved_model_does_not_grow_with_the_table_and_holds_no_row(job):
    small, large = (pickle.dumps(learned(job, month(job, n))[0]) for n in (300, 6000))
    assert len(large) < 1.15 * len(small) and b"P17" not in large


def test_a_summary_holds_no_subjects_name():
    patients = DiscreteVariable("ward", [f"patient {i}" for i in range(100)])
    model, _ = learned("summary", customers().add_column(patients, np.arange(300) % 100))
    assert model.result.dropped and b"patient" not in pickle.dumps(model)


@pytest.mark.parametrize("steps", [[Impute], [Continuize], [Impute, Continuize]])
def test_steps_before_the_first_table_hide_no_unseen_answer(tmp_path, steps):
    first = PreprocessorList([step() for step in steps])(customers(gaps=0.02))
    model, _ = learned("", first, Recipe(count=first.X.shape[1]))
    name = "plan=." if Continuize in steps else "plan"
    header, *rows = rows_of(customers(seed=1))
    reworded = [[*row[:6], f"plan {row[6]}", *row[7:]] for row in rows]
    with pytest.raises(DomainTransformationError, match=f'"{name}" has "plan '):
        model(read_back(tmp_path, [header, *reworded]))
    rows[0][6], rows[1][6] = "D", ""
    applied = applied_to(model, read_back(tmp_path, [header, *rows]))
    assert [*unusual(applied)[:2]] == [True, False]


def test_renamed_answers_are_read_under_their_old_names_and_their_new(tmp_path):
    data = customers()
    plan = DiscreteVariable(
        "plan", ["one", "two", "three"], Lookup(data.domain["plan"], np.arange(3))
    )
    renamed = data.transform(Domain([*data.domain.attributes[:6], plan]))
    model, annotated = learned("", renamed, Recipe(count=7))
    for later in data, read_back(tmp_path, rows_of(renamed)):
        applied = applied_to(model, later)
        assert not warnings_of(applied)
        np.testing.assert_array_equal(model(later, model.Probs), model(annotated, model.Probs))


def test_principal_components_are_worked_out_or_read_but_not_made_up(tmp_path):
    data = only(customers(), names_of(customers().domain.attributes[:6]))
    components = PCA(n_components=3)(data)(data)
    model, annotated = learned("", components, Recipe(count=2, n_groups=3))
    for later in data, read_back(tmp_path, rows_of(components)):
        np.testing.assert_array_equal(model(later), annotated.get_column("Cluster"))
    with pytest.raises(DomainTransformationError, match='"PC." is absent'):
        model(Table("iris"))


def test_a_few_rows_are_not_said_to_be_unchanged_and_are_refused_in_another_unit():
    (model, _), later = learned("number"), customers(4, 1)
    assert {row[-1] for row in text.column_cells(applied_to(model, later))} == {
        "too few values to judge"
    }
    with pytest.raises(DomainTransformationError, match="spend"):
        model(edited(later, "spend", slice(None), 1000 * later.get_column("spend")))


def test_the_figure_says_how_many_rows_got_no_answer():
    (model, _), later = learned("classes"), customers(100, 1, 0.3)
    n_told = np.isfinite(model(later)).sum()
    said = text.how_right(applied_to(model, later))
    assert n_told < 100 and f"known in 100 rows here, of which {n_told} got an answer" in said


def test_a_blank_batch_and_a_dropped_feature_in_another_unit_are_named():
    model, _ = learned("", data := batched(), Recipe(adjust_for=("site",), count=3))
    later = edited(data, "site", [0, 1], np.nan)
    assert '"site" is blank in 2 rows' in warnings_of(applied_to(model, later))
    model, _ = learned("", sensors(400, 0), Recipe(aim="summary", count=2))
    later, name = sensors(50, 1), model.result.dropped[0].name
    later = edited(later, name, slice(None), 1000 * later.get_column(name))
    assert f'"{name}" ' in (said := warnings_of(applied_to(model, later))) and "rely" not in said


def test_close_numbers_and_dates_can_be_read():
    data = customers()
    data = edited(data, "worth", slice(None), 46 + data.get_column("worth") / 1e5)
    assert len({*text.bars(applied_to(learned("number", data)[0], data)).labels}) == 5
    day = TimeVariable("day", have_date=True)
    data = data.add_column(day, 1.6e9 + 86_400 * 10 * data.X[:, 0].round(), to_metas=True)
    applied = applied_to(learned("", data, Recipe(focus_on=("day",)))[0], data)
    assert " days." in text.how_right(applied) and "2021-" in text.bars(applied).labels[0]


def test_predictions_takes_the_same_rows_for_unusual_under_a_summary():
    (model, _), later = learned("summary"), customers(20, 1)
    name = next(column.name for column in model.result.dropped if not column.classes)
    assert (
        model(edited(later, name, 0, 99), model.Probs)[0].max()
        < 0.34
        < model(later, model.Probs)[0].max()
    )


def test_words_that_were_as_common_in_the_first_table_are_no_reason_to_refuse(tmp_path):
    header, *rows = rows_of(without(customers(), "name", "kind", "worth"))
    for row in rows[5::12]:
        row[:6] = ["spilled"] * 6
    data = read_back(tmp_path, [header, *rows])
    model, annotated = learned("groups", data)
    np.testing.assert_array_equal(model(data), annotated.get_column("Cluster"))


@pytest.mark.parametrize("aim", ["structure", "summary"])
def test_then_is_of_all_rows_though_equal_ones_counted_once(aim):
    data = customers()
    data = data[np.r_[np.arange(300), np.flatnonzero(data.get_column("kind") == 0).repeat(5)]]
    applied = applied_to(learned("", data, Recipe(aim=aim, count=4))[0], data)
    assert not warnings_of(applied)
    for change in applied.changes[:4]:
        assert change.column.seen.mean == pytest.approx(change.now.mean)
    for column in (own for own in applied.result.dropped if not own.classes):
        errors = applied.annotated.get_column(f"Probable {column.name}") - data.get_column(
            column.name
        )
        assert abs(errors[:300].mean()) < 0.01


def test_a_long_tail_that_a_short_table_did_not_show_is_no_other_unit():
    rng = np.random.default_rng(0)
    seen, bulk = Seen.of(rng.uniform(0, 6, 70)), rng.uniform(0, 6, 27)
    assert not seen.is_in_another_unit(np.sort(np.r_[bulk, 14, 15, 22]))
    assert seen.is_in_another_unit(np.sort(np.r_[bulk[:20], 1000 * bulk[20:]]))
