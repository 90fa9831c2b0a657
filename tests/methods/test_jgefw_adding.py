"""A score is what a feature adds: no copy is kept, and no theme or small group is lost."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_wine, make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score

from benchmarks.planted import cell_counts, questionnaire
from orangecontrib.jgefw import JGEFW
from orangecontrib.jgefw.methods import Stopped
from orangecontrib.jgefw.methods.jgefw import steered_fit
from orangecontrib.jgefw.preparation.prepared import Treatment, prepare
from orangecontrib.jgefw.ranking.forward import Forward
from orangecontrib.jgefw.tuning import COPY_POWER, RIDGE

WINE = load_wine().data


@pytest.mark.parametrize("shape", [(60, 25), (30, 200)])
@pytest.mark.parametrize("with_gram", [False, True])
def test_forward_selection_matches_ridge_regressions_fitted_from_scratch(shape, with_gram):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((shape[0], 4)) @ rng.standard_normal((4, shape[1]))
    unit = prepare(X + rng.standard_normal(shape), Treatment(np.zeros(shape[1], bool)), rng).unit
    Z, T = unit.matrix.dense().astype(float), rng.standard_normal((shape[0], 3))
    T, prior = T - T.mean(axis=0), rng.uniform(0.5, 1, shape[1])
    gram = unit.matrix.cross(unit.matrix) if with_gram else None
    unit = replace(unit, matrix=replace(unit.matrix, gram=gram))

    def explained(columns):
        B = Z[:, columns].T @ T
        return np.vdot(
            B, np.linalg.solve(Z[:, columns].T @ Z[:, columns] + RIDGE * np.eye(len(B)), B)
        )

    forward, taken = Forward(unit, T, prior, RIDGE), []
    for count in 3, 12:
        forward.take(count, np.ones(shape[1], dtype=bool))
    for found, gain in zip(forward.taken, forward.gains, strict=True):
        closest = abs(Z[:, taken].T @ Z).max(axis=0, initial=0)
        added = [explained([*taken, j]) - explained(taken) for j in range(shape[1])]
        gains = prior * (1 - closest**COPY_POWER) * added
        assert found == gains.argmax() and gain == pytest.approx(gains.max(), rel=1e-3)
        taken.append(found)


@pytest.mark.parametrize("noise", [0, 1e-3, 0.05])
def test_a_near_copy_adds_next_to_nothing(noise):
    copy = WINE[:, 6] + np.random.default_rng(0).normal(0, noise, len(WINE))
    selector = JGEFW().fit(np.c_[WINE, 60 * copy])
    assert selector.scores_[[6, 13]].min() < 0.01 < 0.3 < selector.scores_[[6, 13]].max()
    assert selector.get_support()[[6, 13]].sum() == 1


@pytest.mark.parametrize("n_copies", [3, 5, 30])
def test_copies_of_a_featureless_column_do_not_crowd_out_clusters(n_copies):
    rng = np.random.default_rng(0)
    clusters = 6 * np.eye(4)[np.arange(300) % 4, :3] + rng.standard_normal((300, 3))
    copies = rng.standard_normal((300, 1)) + rng.normal(0, 0.05, (300, n_copies))
    kept = JGEFW().fit(np.c_[clusters, copies]).get_support()
    assert kept[:3].all() and kept[3:].sum() <= 1


@pytest.mark.parametrize("seed", range(5))
def test_a_questionnaire_keeps_every_trait_and_its_themes_are_the_traits(seed):
    rng = np.random.default_rng(seed)
    X, trait = questionnaire(rng)
    selector = JGEFW().fit(np.c_[X, rng.integers(1, 6, (len(X), 4))])
    assert set(trait[selector.get_support()[:-4]]) == set(trait)
    assert selector.n_suggested_ <= 0.6 * len(trait)
    assert adjusted_rand_score(trait, selector.themes_[:-4]) >= 0.9
    assert set(selector.themes_[-4:]) == {-1}
    assert (np.diff(np.bincount(selector.themes_ + 1)[1:]) <= 0).all()


def test_themes_have_signs_and_work_with_categories_and_gaps():
    rng = np.random.default_rng(0)
    traits = rng.standard_normal((400, 2)).repeat([5, 4], axis=1)
    X = (traits + rng.normal(0, 0.6, traits.shape)) * [1, 1, -1, 1, 1, 1, -1, 1, 1]
    X[:, [4, 8]] = np.array([2, 0, 3, 1])[np.digitize(X[:, [4, 8]], [-1, 0, 1])]
    X[rng.random(X.shape) < 0.1] = np.nan
    themes = steered_fit(JGEFW(categorical_features=[4, 8]), X).themes
    assert list(themes.of) == [0] * 5 + [1] * 4
    assert list(themes.sign[:5] * themes.sign[0]) == [1, 1, -1, 1, 0]


def test_the_count_follows_the_table_and_has_no_cap():
    rng = np.random.default_rng(0)
    peaks = np.exp(-(((np.arange(600) - np.arange(50, 600, 100)[:, None]) / 40) ** 2))
    spectra = rng.lognormal(size=(120, 6)) @ peaks + rng.normal(0, 0.01, (120, 600))
    assert 4 <= JGEFW().fit(spectra).n_suggested_ <= 25
    weak = rng.standard_normal((600, 30)).repeat(50, axis=1) + rng.normal(0, 2, (600, 1500))
    assert JGEFW().fit(weak).n_suggested_ > 150


def test_the_markers_of_a_rare_type_come_up_early():
    shares = [0.4, 0.3, 0.285, 0.015]
    X, _ = cell_counts(np.random.default_rng(0), shares, 2000, 400, n_markers=10)
    selector = JGEFW(adjust_size=True).fit(sparse.csr_array(X))
    assert set(selector.status_[30:40]) == {"related"}
    assert selector.get_support()[30:40].any() and selector.ranking_[30:40].min() <= 20


def test_columns_that_shift_one_row_in_a_hundred_are_not_noise():
    X = np.random.default_rng(0).standard_normal((2000, 30))
    X[:20, :5] += 8
    assert_array_equal(np.flatnonzero(JGEFW().fit(X).status_ == "related"), range(5))


@pytest.mark.parametrize("n_boxes", [20, 45, 400])
def test_a_ring_is_found_whatever_stands_beside_it(n_boxes):
    rng = np.random.default_rng(0)
    ring = make_circles(300, noise=0.05, random_state=0)[0]
    X = np.c_[ring, rng.standard_normal((300, 8)), rng.random((300, n_boxes)) < 0.04]
    assert set(JGEFW(2).fit(X).get_support(indices=True)) == {0, 1}


def test_copies_of_one_row_move_no_score():
    repeated = np.r_[WINE, WINE[[7] * 20]]
    assert_allclose(JGEFW().fit(repeated).scores_, JGEFW().fit(WINE).scores_, atol=1e-6)


@pytest.mark.parametrize("n_types", [10, 16])
def test_raw_counts_show_their_cell_types(n_types):
    X, kind = cell_counts(np.random.default_rng(0), [1 / n_types] * n_types, 800, 600, 15)
    selector = JGEFW().fit(X)
    assert selector.n_clusters_ == n_types
    assert adjusted_rand_score(kind, selector.labels_) > 0.95


def test_a_fixed_number_of_groups_may_be_what_automatic_finds():
    X, blob = make_blobs(300, 3, centers=6, cluster_std=0.5, random_state=3)
    for selector in JGEFW(), JGEFW(n_clusters=6):
        assert adjusted_rand_score(blob, selector.fit(X).labels_) > 0.98


@pytest.mark.parametrize("seed", range(3))
def test_a_skewed_cloud_has_no_groups(seed):
    rng = np.random.default_rng(seed)
    cloud = rng.standard_normal((400, 2)) @ rng.standard_normal((2, 8))
    assert JGEFW().fit(np.exp((cloud + rng.normal(0, 0.5, cloud.shape)) / 2)).n_clusters_ == 1


@pytest.mark.parametrize("options", [{}, {"adjust_size": True}, {"standardize": False}])
def test_rows_outside_the_sample_join_their_groups(options):
    X, blob = make_blobs(400, centers=12 * np.eye(3).repeat(2, axis=1), random_state=1)
    steered = steered_fit(JGEFW(n_clusters=3, max_rows=300, **options), X)
    assert len(steered.fit.prepared.sampled) == 300
    assert adjusted_rand_score(blob, steered.groups.labels) == 1


@pytest.mark.parametrize("moment", [0.05, 0.5, 0.97])
def test_a_stopped_refit_leaves_the_estimator_as_it_was(moment):
    selector = JGEFW().fit(load_wine(as_frame=True).data)
    before = pickle.dumps(selector)
    with pytest.raises(Stopped):
        selector.fit(WINE[:, :5], callback=lambda progress: progress.fraction >= moment)
    assert pickle.dumps(selector) == before
