"""JGEFW's default answers, on tables where the right one is known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_iris, load_wine, make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score

from benchmarks.planted import PLANTED, UNRELATED, among_noise, clusters, three_groups
from orangecontrib.jgefw import JGEFW

WINE = load_wine().data
SEEDS = pytest.mark.parametrize("seed", range(3))


def best(X, k, **parameters):
    return set(JGEFW(k, **parameters).fit(X).get_support(indices=True))


def test_iris_gives_one_petal_first_and_knows_the_other_for_its_like():
    selector = JGEFW().fit(load_iris().data)
    assert selector.ranking_[2] == 1 and not selector.get_support()[3]
    assert list(selector.similar_to_[1:]) == [-1, -1, 2]


@SEEDS
@pytest.mark.parametrize("noise", [0.1, 0.3, 0.5])
@pytest.mark.parametrize("two_valued", [False, True])
def test_the_top_three_cover_three_signals_in_five_copies(seed, noise, two_valued):
    rng = np.random.default_rng(seed)
    signals = rng.standard_normal((200, 3))
    signals = np.sign(signals) if two_valued else signals
    X = signals.repeat(5, axis=1) + noise * rng.standard_normal((200, 15))
    assert {column // 5 for column in best(X, 3)} == {0, 1, 2}


@pytest.mark.parametrize("seed", range(6))
def test_a_signal_in_two_columns_is_not_buried_under_one_in_eight(seed):
    rng = np.random.default_rng(seed)
    X = 6 * rng.integers(2, size=(200, 2)).repeat([8, 2], axis=1) + rng.standard_normal((200, 10))
    assert JGEFW().fit(X).get_support()[8:].any()


@pytest.mark.parametrize("make", [JGEFW, JGEFW.published])
@pytest.mark.parametrize(("c", "size"), [(2, 30), (3, 30), (5, 40), (4, 150)])
def test_separate_clusters_become_exactly_c_components(make, c, size):
    X, blob = make_blobs(c * size, 6, centers=c, center_box=(-30, 30), random_state=c)
    selector = make(n_clusters=c).fit(X)
    assert selector.n_graph_components_ == c
    assert adjusted_rand_score(blob, selector.labels_) == 1


def test_units_change_nothing():
    rescaled = WINE * 10.0 ** np.linspace(-12, 12, 13)
    rescaled[:, 6] += 1000
    assert_allclose(JGEFW().fit(rescaled).scores_, JGEFW().fit(WINE).scores_, atol=1e-4)


@SEEDS
def test_the_order_of_rows_and_columns_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    for X in WINE, WINE.mean(axis=0) < WINE, clusters(rng, 80, 3, 150, 50)[0]:
        rows, columns = rng.permutation(len(X)), rng.permutation(X.shape[1])
        assert set(columns[list(best(X[rows][:, columns], 4))]) == best(X, 4)


@SEEDS
@pytest.mark.parametrize("make", [JGEFW, JGEFW.published])
def test_neither_position_nor_rounding_reaches_the_weights(seed, make):
    columns = np.random.default_rng(seed).permutation(13)
    X = WINE / WINE.std(axis=0)
    assert_allclose(make().fit(X[:, columns]).weights_, make().fit(X).weights_[columns], atol=1e-3)


@pytest.mark.parametrize("name", PLANTED)
def test_real_columns_are_found_and_noise_is_marked(name):
    X, real = PLANTED[name](np.random.default_rng(100))
    selector = JGEFW().fit(X)
    assert (selector.ranking_[real] <= real.sum()).mean() >= 0.95
    assert real[selector.get_support()].all()
    assert (selector.status_[~real] == "noise").mean() > 0.99
    assert selector.scores_[real].min() > 0 == np.median(selector.scores_[~real])


def test_a_ring_is_found_although_nothing_correlates():
    X, real = among_noise(
        make_circles(300, noise=0.05, random_state=0)[0], 8, np.random.default_rng(0)
    )
    assert_array_equal(JGEFW().fit(X).status_ == "related", real)


@pytest.mark.parametrize("kind", UNRELATED)
@pytest.mark.parametrize("copies", [1, 3])
def test_unrelated_columns_do_not_pass_the_screen_even_with_repeated_rows(kind, copies):
    X, categorical = UNRELATED[kind](np.random.default_rng(0))
    selector = JGEFW(categorical_features=np.full(X.shape[1], categorical))
    selector.fit(X.repeat(copies, axis=0))
    assert set(selector.status_) <= {"noise", "rare"}
    assert selector.scores_.max() < 0.02 and selector.n_clusters_ == 1


def test_a_copy_does_not_vouch_for_noise_or_double_a_real_column():
    noise = np.random.default_rng(0).standard_normal((len(WINE), 1))
    selector = JGEFW().fit(np.c_[WINE, noise, 3 - 2 * noise, 100 * WINE[:, 6]])
    assert list(selector.status_[13:]) == ["noise", "noise", "related"]
    assert selector.similar_to_[15] == 6 and selector.weights_[15] == 0
    assert_allclose(selector.weights_[:13], JGEFW().fit(WINE).weights_, atol=0.02)


@pytest.mark.parametrize("kind", UNRELATED)
def test_gaps_that_columns_share_do_not_relate_them(kind):
    rng = np.random.default_rng(0)
    X, categorical = UNRELATED[kind](rng)
    X[rng.random(len(X)) < 0.3, X.shape[1] // 2 :] = np.nan
    selector = JGEFW(categorical_features=np.full(X.shape[1], categorical)).fit(X)
    assert "related" not in selector.status_


@SEEDS
def test_many_gaps_make_no_groups_of_their_own(seed):
    rng = np.random.default_rng(seed)
    X, real = three_groups(rng)
    X[rng.random(X.shape) < 0.2] = np.nan
    selector = JGEFW(4).fit(X)
    assert_allclose(JGEFW().fit(X[:, ::-1]).scores_[::-1], selector.scores_, atol=1e-3)
    assert_array_equal(selector.get_support(), real)
    assert selector.n_clusters_ == 3


@pytest.mark.parametrize("n_values", [2, 3])
def test_categories_that_agree_perfectly_are_structure(n_values):
    agreeing = (np.arange(90)[:, None] + np.arange(4)) % n_values
    X, real = among_noise(agreeing, 8, np.random.default_rng(0))
    selector = JGEFW(4, categorical_features=real).fit(X)
    assert_array_equal(selector.get_support(), real)
    assert_array_equal(selector.status_ == "related", real)


def test_the_columns_of_a_small_distant_group_are_found():
    tables = np.random.default_rng(0).standard_normal((60, 500, 12))
    tables[:, :15, 8:] += 8
    related = np.array([JGEFW().fit(X).status_ == "related" for X in tables])
    assert related[:, 8:].all() and related[:, :8].mean() < 0.02


def test_wild_values_do_not_decide_the_ranking():
    wild = WINE.copy()
    wild[:3, [2, 4]] *= 1000
    assert len(best(wild, 4) & best(WINE, 4)) >= 3
    assert best(wild, 4) & {2, 4} <= best(WINE, 4)


@pytest.mark.parametrize("n_values", [2, 3, 12])
def test_a_categorical_variable_ranks_by_how_well_it_follows_the_groups(n_values):
    rng = np.random.default_rng(0)
    group = np.arange(240) % 3
    numbers = 2.5 * np.array([[0, 1, 2, 0], [1, 0, 0, 2], [2, 2, 1, 1]])[group]
    loose = np.where(rng.random(240) < 0.45, group % n_values, rng.integers(n_values, size=240))
    X = np.c_[numbers + rng.standard_normal((240, 4)), loose, group]
    selector = JGEFW(categorical_features=[4, 5]).fit(X)
    assert selector.ranking_[5] == 1 and selector.scores_[4] < 0.4
    X[:, 4:] = rng.permutation(12)[X[:, 4:].astype(int)]
    assert_array_equal(JGEFW(categorical_features=[4, 5]).fit(X).scores_, selector.scores_)


def test_rare_words_are_held_back_and_topic_words_lead():
    rng = np.random.default_rng(0)
    rates = np.full((400, 600), 0.03)
    rates[:200, :10] = rates[200:, 10:20] = 0.5
    rates[:, -30:] = 0
    rates[:4, -30:] = 5
    selector = JGEFW().fit(sparse.csr_array(rng.poisson(rates)))
    assert set(selector.status_[-30:]) == {"rare"}
    assert (selector.ranking_[:20] <= 20).all()


def test_full_columns_in_a_sparse_table_keep_their_precision():
    X, real = three_groups(np.random.default_rng(0))
    table = sparse.hstack([X + 1e9, sparse.csr_array((90, 100))])
    assert best(table, 4) == set(np.flatnonzero(real))


@SEEDS
def test_the_groups_shown_are_those_a_person_would_see(seed):
    rng = np.random.default_rng(seed)
    cloud = rng.standard_normal((300, 2)) @ rng.standard_normal((2, 8))
    shown = [
        JGEFW(random_state=seed).fit(X).n_clusters_
        for X in (
            load_iris().data,
            WINE,
            three_groups(rng)[0],
            clusters(rng, 300, 4, 10, 20)[0],
            cloud + rng.normal(0, 0.5, cloud.shape),
        )
    ]
    assert shown[0] in (2, 3) and shown[1:] == [3, 3, 4, 1]


def test_two_groups_that_touch_are_still_told_apart():
    tables = [three_groups(np.random.default_rng(seed))[0] for seed in range(20)]
    assert {JGEFW().fit(X).n_clusters_ for X in tables} == {3}


@pytest.mark.parametrize("n_clusters", [2, 6, 12])
def test_the_number_of_groups_does_not_change_the_ranking(n_clusters):
    selector = JGEFW(n_clusters=n_clusters).fit(WINE)
    assert selector.n_clusters_ == n_clusters
    assert_array_equal(selector.ranking_, JGEFW().fit(WINE).ranking_)
