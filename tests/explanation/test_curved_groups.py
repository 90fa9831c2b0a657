"""Groups that anyone sees in a scatter plot are found, and one cloud stays one."""

import pickle
import re

import numpy as np
import pytest
from Orange.data import DiscreteVariable
from scipy.sparse.csgraph import connected_components
from sklearn.datasets import load_iris, make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier

from orangecontrib.jgefw import JGEFW, assess
from orangecontrib.jgefw.progress import SILENT, Reporter
from orangecontrib.jgefw.solver.graph import find_neighborhood
from orangecontrib.jgefw.solver.model import objective
from orangecontrib.jgefw.solver.pieces import cut_into
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.model import Classifier, ExampleClassifier
from orangecontrib.jgefw.tables.result.naming import renamed
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.result.selecting import read
from orangecontrib.jgefw.tables.result.trace import record
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.groups import summarize_groups
from orangecontrib.jgefw.tables.text.headline import headline
from tests.sample_tables import table_of

N = 400
SHAPES = {
    "moons": lambda seed, n=N: make_moons(n, noise=0.06, random_state=seed),
    "rings": lambda seed, n=N: make_circles(n, noise=0.05, factor=0.4, random_state=seed),
    "square": lambda seed, n=N: heaps([[0, 0], [0, 1], [1, 0], [1, 1]], seed, n),
    "side by side": lambda seed, n=N: heaps([[0, 0], [1, 0]], seed, n),
}


def heaps(centers, seed, n):
    return make_blobs(n, centers=centers, cluster_std=0.1, random_state=seed)


def among_noise(X, seed=0):
    return np.c_[X, np.random.default_rng(seed).standard_normal((len(X), 10))]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", SHAPES)
def test_the_groups_and_their_columns_are_found_alone_and_among_noise(name, seed):
    X, truth = SHAPES[name](seed)
    shaping = [0] if name == "side by side" else [0, 1]
    for table in X, among_noise(X, seed):
        selector = JGEFW().fit(table)
        assert adjusted_rand_score(truth, selector.labels_) > 0.98
        assert list(selector.get_support(indices=True)) == shaping
        assert assess(selector, table, n_resamples=1).p_value <= 0.05


@pytest.mark.parametrize(
    "spoil",
    [
        lambda X, rng: np.round(12 * X),
        lambda X, rng: X * [1e-6, 1e6] + [0, 1e9],
        lambda X, rng: np.where(np.arange(X.size).reshape(X.shape) == 7, 1e5, X),
        lambda X, rng: np.where(rng.random(X.shape) < 0.01, np.nan, X),
        lambda X, rng: X @ rng.normal(size=(2, 8)) + rng.normal(0, 0.02, (N, 8)),
    ],
    ids=["rounded", "other units", "a typing error", "gaps", "eight sensors"],
)
def test_rings_are_found_as_people_measure_them(spoil):
    X, truth = SHAPES["rings"](0)
    labels = JGEFW().fit(spoil(X, np.random.default_rng(0))).labels_
    assert labels.max() == 1 and adjusted_rand_score(truth, labels) > 0.93


def cloud(name, rng, n=600):
    t, scatter = rng.random(n), rng.standard_normal((n, 2))
    trait = rng.standard_normal((n, 1)) + 0.7 * scatter
    return {
        "ring": np.c_[np.cos(2 * np.pi * t), np.sin(2 * np.pi * t)] + 0.08 * scatter,
        "arc": np.c_[np.cos(3 * t), np.sin(3 * t)] + 0.08 * scatter,
        "normal": trait,
        "skewed": np.exp(0.7 * trait),
        "whole numbers beside a measure": np.c_[np.round(2 * trait[:, 0]), trait[:, 1]],
    }[name]


@pytest.mark.parametrize(
    "name", ["ring", "arc", "normal", "skewed", "whole numbers beside a measure"]
)
def test_one_cloud_is_related_and_stays_one(name):
    fits = [JGEFW().fit(cloud(name, np.random.default_rng(seed))) for seed in range(10)]
    assert all(set(own.status_) == {"related"} for own in fits)
    assert sum(own.n_clusters_ > 1 for own in fits) <= 1


def test_zeros_and_round_numbers_are_no_heaps():
    rng = np.random.default_rng(0)
    spent = rng.lognormal(3, 0.3, N) * (rng.random(N) < 0.5)
    weight = np.where(rng.random(N) < 0.6, 5 * rng.normal(15, 2, N).round(), rng.normal(75, 10, N))
    selector = JGEFW().fit(np.c_[spent, weight.round(), rng.random(N)])
    assert set(selector.status_) == {"noise"} and selector.n_clusters_ == 1


def test_a_lone_column_with_heaps_counts_only_where_nothing_is_related():
    rng = np.random.default_rng(0)
    trait = rng.standard_normal((N, 1)) + rng.standard_normal((N, 3))
    assert JGEFW().fit(np.c_[SHAPES["side by side"](0)[0][:, 0], trait]).status_[0] == "noise"


def test_the_rank_constraint_parts_moons_that_touch_and_no_update_raises_the_objective():
    X, truth = make_moons(N, noise=0.09, random_state=1)
    near, seen = find_neighborhood(X, 14), []
    assert connected_components(near.matrix(near.first_links), directed=False)[0] == 1
    watcher = Reporter(watcher=lambda *both: seen.append((both[0].beta, sum(objective(*both)))))
    pieces = cut_into(2, near, watcher)
    assert pieces.max() == 1 and adjusted_rand_score(truth, pieces) > 0.97
    betas, values = np.transpose(seen)
    assert betas.max() > betas[0] and (np.diff(values)[np.diff(betas) == 0] < 1e-6).all()
    assert adjusted_rand_score(truth, JGEFW(n_clusters=2).fit(X).labels_) > 0.97


@pytest.mark.parametrize("name", ["moons", "rings"])
def test_curved_groups_are_told_next_month_by_their_nearest_examples(name):
    (X, truth), (later, later_truth) = SHAPES[name](0), SHAPES[name](1)
    analysis = analyze(table_of(among_noise(X)), Recipe(count=5))
    model = pickle.loads(pickle.dumps(analysis.choice.model))
    assert isinstance(model, ExampleClassifier) and analysis.figure.in_groups > 0.98
    clusters = annotated_table(analysis).get_column("Cluster")
    assert adjusted_rand_score(truth, clusters) == 1
    values, probabilities = model(table_of(later), model.ValueProbs)
    reference = KNeighborsClassifier(1).fit(X, clusters).predict(later)
    assert np.array_equal(values, reference) and adjusted_rand_score(later_truth, values) > 0.98
    assert np.array_equal(probabilities.argmax(axis=1), values)
    assert model(table_of(later)[0]) == values[0]
    assert model.result.apply(table_of(later))["Unusual"].mean() < 0.03


def test_a_row_between_the_rings_is_unusual_and_one_with_a_gap_has_no_group():
    result = analyze(table_of(SHAPES["rings"](0)[0])).choice.result
    answers = result.apply(table_of(np.array([[0.7, 0], [1, 0], [np.nan, 0.2]])))
    np.testing.assert_array_equal(answers["Unusual"], [1, 0, np.nan])
    assert list(np.isnan(answers["Cluster"])) == [False, False, True]


def test_one_column_of_two_rings_is_not_said_to_tell_them():
    assert analyze(table_of(SHAPES["rings"](0)[0]), Recipe(count=1)).figure.in_groups < 0.85


def test_heaps_keep_their_rule_by_hand():
    analysis = analyze(table_of(SHAPES["square"](0)[0]))
    assert isinstance(analysis.choice.model, Classifier) and analysis.figure.in_groups > 0.999


def test_rings_are_found_and_told_within_each_site():
    X, truth = SHAPES["rings"](0, 800)
    site = np.arange(800) % 2
    data = table_of(X + 0.6 * site[:, None])
    data = data.add_column(DiscreteVariable("site", ["a", "b"]), site, to_metas=True)
    analysis = analyze(data, Recipe(adjust_for=("site",)))
    assert adjusted_rand_score(truth, annotated_table(analysis).get_column("Cluster")) > 0.98


def test_what_is_said_of_rings_is_true_and_a_name_stays_with_its_ring():
    X, is_inner = SHAPES["rings"](0)
    analysis = analyze(table_of(X))
    inner = int(analysis.explanation.labels[is_inner.argmax()])
    lines = summarize_groups(analysis)
    assert lines[inner][2].startswith("nearer to the middle than")
    assert lines[1 - inner][2].startswith("farther from the middle than")
    assert [line[-1] for line in lines] == ["yes, it stands apart"] * 2

    names = renamed(analysis.steered, analysis.columns.scored, (), inner, "Core")
    X, is_inner = SHAPES["rings"](1, (300, 150))
    later = annotated_table(analyze(table_of(X), Recipe(group_names=names)))
    assert [str(row["Cluster"]) == "Core" for row in later] == list(is_inner == 1)


def test_rings_too_small_for_a_half_to_prove_related_stay_together():
    analysis = analyze(table_of(among_noise(SHAPES["rings"](0, (150, 70))[0])))
    assert analysis.groups.count == 2 and analysis.staying.min() > 0.8


def test_a_stray_iris_stays_with_its_nearest_kind():
    iris = load_iris()
    assert list(JGEFW().fit(iris.data).labels_) == list(iris.target == 0)


@pytest.mark.parametrize("name", ["moons", "rings"])
def test_a_related_flag_does_not_hide_the_shape(name):
    X, truth = SHAPES[name](0)
    flag = (X[:, 0] > X[:, 0].mean()) ^ (np.random.default_rng(0).random(N) < 0.25)
    selector = JGEFW().fit(np.c_[X, flag])
    assert selector.status_[2] == "related" and adjusted_rand_score(truth, selector.labels_) > 0.98


def test_three_rings_hold_and_each_has_a_sentence_of_its_own():
    rng, ring = np.random.default_rng(1), np.repeat([0, 1, 2], [200, 400, 600])
    angle = rng.uniform(0, 2 * np.pi, 1200)
    X = (1 + ring[:, None]) * np.c_[np.cos(angle), np.sin(angle)] + rng.normal(0, 0.08, (1200, 2))
    analysis = analyze(table_of(X))
    lines = summarize_groups(analysis)
    assert adjusted_rand_score(ring, analysis.groups.labels) == 1
    assert len({line[2] for line in lines}) == 3 and all("the middle" in line[2] for line in lines)
    assert all(line[-1].startswith("yes") for line in lines)


def test_rows_that_get_no_group_are_not_counted_as_right():
    X = SHAPES["rings"](0, 800)[0]
    X[::5, 0] = np.nan
    said = re.search(
        r"put (\d+)% of the rows in the right group; 20% have too many gaps",
        headline(analyze(table_of(X))),
    )
    assert 70 <= int(said[1]) <= 80


def test_steps_cuts_the_graph_of_the_groups_though_rows_have_gaps():
    X = SHAPES["moons"](0)[0]
    X[::20, 0] = np.nan
    trace = record(read(table_of(X), Recipe(), SILENT), Recipe(), cutting=True)
    pieces = connected_components(trace.links(trace.last), directed=False)[1]
    assert adjusted_rand_score(trace.column(None), pieces) > 0.98


@pytest.mark.parametrize("seed", range(3, 7))
def test_a_long_table_has_no_more_moons_than_a_short_one(seed):
    X, truth = SHAPES["moons"](seed, 5000)
    assert adjusted_rand_score(truth, JGEFW().fit(X).labels_) > 0.99


def test_a_related_column_that_is_nearly_always_zero_is_no_shape():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2000, 1)) + 0.5 * rng.standard_normal((2000, 3))
    X[:, 2] = np.where(X[:, 0] > np.sort(X[:, 0])[-16], X[:, 2], 0)
    with np.errstate(all="raise", under="ignore"):
        selector = JGEFW().fit(X)
    assert selector.status_[2] == "related"
    assert list(selector.labels_ == selector.labels_.max()) == list(X[:, 2] != 0)


def test_heaps_in_two_columns_count_though_others_are_related():
    (X, truth), rng = SHAPES["square"](0), np.random.default_rng(0)
    selector = JGEFW().fit(
        np.c_[X, rng.standard_normal((N, 1)) + 1.5 * rng.standard_normal((N, 2))]
    )
    assert set(selector.status_) == {"related"}
    assert adjusted_rand_score(truth, selector.labels_) > 0.95
