import joblib
import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import scale

from orangecontrib.jgefw.evaluation import Experiment, clustering_accuracy, grid_search
from orangecontrib.jgefw.evaluation.experiment import default_counts
from orangecontrib.jgefw.methods import MCFS, NDFS, LaplacianScore, RandomFeatures, Stopped

X, y = load_wine(return_X_y=True)
GRID = {"n_neighbors": [3, 10, 30]}


def by_hand(values, n_runs):
    runs = [KMeans(3, n_init=1, random_state=seed).fit_predict(values) for seed in range(n_runs)]
    acc = [clustering_accuracy(y, clusters) for clusters in runs]
    nmi = [normalized_mutual_info_score(y, clusters) for clusters in runs]
    return np.mean(acc), np.std(acc), np.mean(nmi), np.std(nmi)


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("method", [LaplacianScore, MCFS])
def test_curve_is_kmeans_on_what_the_selector_keeps_at_each_count(method, standardize):
    curve = Experiment(X, y, counts=[2, 4, 9], n_runs=5, standardize=standardize).evaluate(method())
    assert curve.counts == (2, 4, 9)
    for count, features, score in zip(curve.counts, curve.features, curve.scores, strict=True):
        selector = method(count).fit(X)
        assert selector.ranking_[list(features)].tolist() == list(range(1, count + 1))
        kept = selector.transform(X)
        assert score == pytest.approx(by_hand(scale(kept) if standardize else kept, 5))


def test_all_features():
    score = Experiment(X, y, n_runs=6).all_features()
    assert score == pytest.approx(by_hand(X, 6))
    assert score.acc_std > 0


def test_labels_do_not_change_the_selection():
    shuffled = np.random.default_rng(0).permutation(y % 2)
    true, false = (Experiment(X, labels, n_runs=1).evaluate(NDFS()) for labels in (y, shuffled))
    assert true.features == false.features
    assert true.scores != false.scores


def test_kmeans_sees_gaps_as_means_and_categories_as_indicators():
    codes = np.random.default_rng(0).integers(4, size=len(X))
    table = np.column_stack([X[:, :2], codes])
    table[::9, 0] = np.nan
    filled = np.where(np.isnan(table[:, 0]), np.nanmean(table[:, 0]), table[:, 0])
    expected = by_hand(np.column_stack([filled, X[:, 1], np.eye(4)[codes]]), 3)
    for form in (table, sparse.csr_array(table)):
        score = Experiment(form, y, n_runs=3, categorical_features=[2]).all_features()
        assert score == pytest.approx(expected)
    assert np.isnan(table[0, 0])


def test_rows_without_a_class_are_not_scored():
    known = np.arange(len(y)) % 3 > 0
    partly = Experiment(X, np.where(known, y, np.nan), n_runs=2)
    assert partly.all_features() == Experiment(X[known], y[known], n_runs=2).all_features()


@pytest.mark.filterwarnings("error")
def test_fewer_distinct_rows_than_classes():
    score = Experiment((y == 0)[:, None], y, n_runs=2).all_features()
    assert score.acc == pytest.approx(np.mean(y < 2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": y[1:]}, "177 labels"),
        ({"y": 0 * y}, "two classes"),
        ({"y": y, "counts": [14]}, "from 1 to 13"),
        ({"y": y, "counts": []}, "at least one count"),
        ({"y": y, "n_runs": 0}, "n_runs"),
    ],
)
def test_says_what_is_wrong(arguments, message):
    with pytest.raises(ValueError, match=message):
        Experiment(X, **arguments)


def test_default_counts_are_the_papers_or_fit_the_table():
    assert list(default_counts(617)) == [20, 30, 40, 50, 60, 70, 80, 90, 100]
    assert list(default_counts(4)) == [1, 2, 3, 4]
    assert list(default_counts(79)) == [10, 20, 30, 40, 50, 60, 70]


@pytest.mark.parametrize("phase", ["Selecting features", "Running k-means"])
def test_stops_in_either_phase(phase):
    with pytest.raises(Stopped):
        Experiment(X, y).evaluate(NDFS(), callback=lambda progress: progress.phase == phase)


@pytest.fixture
def experiment():
    return Experiment(X, y, counts=[2, 5], n_runs=6, standardize=True)


def test_search_finds_the_best_of_the_grid_and_of_as_many_random_rankings(experiment):
    search = grid_search(experiment, LaplacianScore(), GRID)
    tuned = experiment.compare(LaplacianScore(n_neighbors=k) for k in GRID["n_neighbors"])
    chance = experiment.compare(RandomFeatures(random_state=seed) for seed in range(3))
    assert search.n_tries == 3
    assert search.best_acc.score.acc == max(s.acc for curve in tuned for s in curve.scores)
    assert search.best_nmi.score.nmi == max(s.nmi for curve in tuned for s in curve.scores)
    assert search.random_acc.score.acc == max(s.acc for curve in chance for s in curve.scores)
    assert search.random_nmi.score.nmi == max(s.nmi for curve in chance for s in curve.scores)
    winner = experiment.evaluate(LaplacianScore(**search.best_acc.parameters))
    assert search.best_acc.features in winner.features


def test_a_shortlist_reports_scores_from_all_the_runs(experiment):
    complete = grid_search(experiment, LaplacianScore(), GRID)
    assert grid_search(experiment, LaplacianScore(), GRID, shortlist=0.5) == complete


def test_a_dask_cluster_does_the_work_and_gives_the_serial_results(experiment):
    distributed = pytest.importorskip("distributed")
    selectors = [LaplacianScore(), NDFS()]
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        search = grid_search(experiment, LaplacianScore(), GRID)
        curves = experiment.compare(selectors)
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) >= 3
    assert search == grid_search(experiment, LaplacianScore(), GRID)
    for remote, local in zip(curves, experiment.compare(selectors), strict=True):
        assert (remote.features, remote.scores) == (local.features, local.scores)
