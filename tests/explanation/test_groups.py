"""Groups are shown only if they are there, and stay when a row goes."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score

from benchmarks.planted import one_trait
from orangecontrib.jgefw import JGEFW
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.groups import STAYS_TOGETHER, summarize_groups
from orangecontrib.jgefw.tables.text.trust import trust
from tests.sample_tables import planted, table_of, with_values
from tests.tables.generated import batched


@pytest.mark.parametrize("gaps", [0, 0.1, 0.2, 0.3])
def test_one_trait_has_no_groups_whatever_its_gaps(gaps):
    tables = (one_trait(np.random.default_rng(seed), gaps) for seed in range(10))
    assert sum(JGEFW().fit(X).n_clusters_ > 1 for X in tables) <= 1


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("seed", range(3))
def test_slices_of_one_trait_stay_together_but_do_not_stand_apart(seed, gaps):
    data = table_of(one_trait(np.random.default_rng(seed), gaps))
    analysis = analyze(data, Recipe(n_groups=3))
    assert analysis.staying.mean() > STAYS_TOGETHER
    assert "yes, it stands apart" not in [apart for *_, apart in summarize_groups(analysis)]


@pytest.mark.parametrize("n_rows", [90, 120, 150, 600])
def test_clear_groups_stay_together_and_stand_apart_however_many_rows(n_rows):
    X = 5 * np.eye(3).repeat(2, axis=1)[np.arange(600) % 3]
    analysis = analyze(table_of((X + np.random.default_rng(0).standard_normal(X.shape))[:n_rows]))
    assert analysis.staying.min() > 0.97 and trust(analysis).endswith("The rows form 3 groups.")
    assert [apart for *_, apart in summarize_groups(analysis)] == ["yes, it stands apart"] * 3


def test_many_cuts_through_a_round_cloud_do_not_stay_together():
    rng = np.random.default_rng(0)
    cloud = rng.standard_normal((200, 4)).repeat(3, axis=1) + rng.standard_normal((200, 12))
    analysis = analyze(table_of(cloud), Recipe(n_groups=8))
    assert analysis.staying.mean() < STAYS_TOGETHER and "not stay together" in trust(analysis)


def test_yes_or_no_items_seldom_get_a_division_that_falls_apart():
    tables = (1.0 * (one_trait(np.random.default_rng(seed), 0) > 0) for seed in range(10))
    assert sum(analyze(table_of(X)).staying.mean() < STAYS_TOGETHER for X in tables) <= 1


@pytest.mark.parametrize("seed", range(10))
def test_no_row_is_dragged_into_a_distant_group(seed):
    group = np.arange(60) % 3
    X = 4 * group[:, None] + np.random.default_rng(seed).standard_normal((60, 4))
    assert adjusted_rand_score(group, JGEFW(n_clusters=3).fit(X).labels_) == 1


def test_thirty_tight_groups_of_ten_rows_are_found():
    X, blob = make_blobs(300, 8, centers=30, cluster_std=0.3, random_state=0)
    selector = JGEFW().fit(X)
    assert "related" in selector.status_
    assert adjusted_rand_score(blob, selector.labels_) == 1


@pytest.mark.parametrize("lost", [0, 70, 177])
@pytest.mark.parametrize("n_clusters", ["auto", 3])
def test_losing_a_row_keeps_the_choice_and_the_groups(lost, n_clusters):
    X = load_wine().data
    whole, less = (JGEFW(n_clusters=n_clusters).fit(rows) for rows in (X, np.delete(X, lost, 0)))
    assert (whole.get_support() != less.get_support()).sum() <= 1
    assert adjusted_rand_score(np.delete(whole.labels_, lost), less.labels_) > 0.95


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix])
def test_a_new_row_without_most_of_the_telling_columns_has_no_cluster(store):
    annotated = annotated_table(analyze(planted()))
    X = planted().X[:3].copy()
    X[0, :9], X[1, 9:] = np.nan, np.nan
    found = with_values(planted(), store(X)).transform(annotated.domain).get_column("Cluster")
    own = annotated.get_column("Cluster")
    np.testing.assert_equal(found, [own[0], np.nan, own[2]])


def test_a_new_row_from_an_unseen_batch_has_no_cluster():
    annotated = annotated_table(analyze(batched("text"), Recipe(adjust_for=("site",))))
    new = batched("text")[:2].copy()
    with new.unlocked():
        new.metas[1, 0] = "west"
    found = new.transform(annotated.domain).get_column("Cluster")
    np.testing.assert_equal(found, [annotated.get_column("Cluster")[0], np.nan])
