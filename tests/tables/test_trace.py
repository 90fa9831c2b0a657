"""The record of a fit is that of the real solver, and what is said of it is true."""

import re

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.jgefw import JGEFW
from orangecontrib.jgefw.tables.refitting import recipe_of
from orangecontrib.jgefw.tables.result.trace import (
    MAX_ROWS,
    UPDATES,
    embedding_table,
    record,
    weights_table,
)
from orangecontrib.jgefw.tables.steps import read
from orangecontrib.jgefw.tables.text import narration
from tests.sample_tables import planted, table_of

MODELS = JGEFW(beta=100), JGEFW.published(n_clusters=3, beta=1000), JGEFW(n_neighbors=5, gamma=10)


def traced(data, selector):
    parameters = selector.get_params() | {"max_rows": MAX_ROWS}
    del parameters["categorical_features"]
    recipe = recipe_of(parameters)
    return record(read(data, recipe), recipe)


def linked_pairs(trace, step):
    candidates = trace.solved.start.neighborhood.candidates
    return {frozenset((i, candidates[i, j])) for i, j in np.argwhere(trace.frames[step].S)}


@pytest.mark.parametrize("selector", MODELS)
def test_the_iterations_are_those_of_the_selector(selector):
    data = planted()
    trace = traced(data, selector)
    for iteration in 1, trace.last // UPDATES:
        stopped = JGEFW(**selector.get_params() | {"max_iter": iteration, "tol": 0})
        with pytest.warns(match="still moving"):
            stopped.fit(data.X)
        np.testing.assert_array_equal(trace.weights(UPDATES * iteration), stopped.weights_)
    terms = [frame.terms for frame in trace.frames[::UPDATES]]
    np.testing.assert_array_equal(terms, selector.fit(data.X).objective_terms_)


@pytest.mark.parametrize("selector", MODELS)
def test_an_update_changes_only_its_part_and_never_raises_the_objective(selector):
    frames = traced(planted(), selector).frames
    for step, (old, new) in enumerate(zip(frames, frames[1:], strict=False)):
        [part] = narration.parts_updated(step, step + 1)
        same = {"EMBEDDING": old.F is new.F, "GRAPH": old.S is new.S}
        same["WEIGHTS"] = old.omega is new.omega
        assert all(is_same for name, is_same in same.items() if name != part.name)
        assert sum(new.terms) <= sum(old.terms) * (1 + 1e-9)
    assert sum(frames[-1].terms) < sum(frames[0].terms)


@pytest.mark.parametrize("selector", MODELS[:2])
def test_the_sentence_and_the_captions_count_what_happened(selector):
    data = Table("iris")
    trace = traced(data, selector)
    old, new = linked_pairs(trace, 0), linked_pairs(trace, UPDATES)
    text = narration.sentence(trace, 0, UPDATES)
    assert old - new and f"{len(old - new)} links were cut and {len(new - old)} made" in text
    assert narration.graph_caption(trace, UPDATES).startswith(f"{len(new):,} links")
    species = data.Y[trace.rows]
    crossing = sum(species[i] != species[j] for i, j in new)
    assert narration.crossing_caption(trace, UPDATES, species).startswith(f"{crossing} join")

    gains = weights_table(trace, UPDATES).X[:, 0] - 1 / 4
    percent, name = re.search(r'([\d.]+)% of the weight moved, with "(.+)" gaining', text).groups()
    assert name == data.domain[gains.argmax()].name
    assert float(percent) == pytest.approx(100 * gains[gains > 0].sum(), rel=0.05, abs=0.05)


def test_each_row_gets_its_own_place_in_the_embedding():
    X = planted().X
    X = np.vstack([np.full(12, np.nan), X, X[:1]])
    trace = traced(table_of(X), JGEFW())
    F = embedding_table(trace, trace.last).X
    assert np.isnan(F[0]).all() and (F[1] == F[-1]).all()
    np.testing.assert_allclose(F[1:-1].T @ F[1:-1], np.eye(F.shape[1]), atol=1e-6)
    groups = F[1:-1, :2].reshape(3, 30, 2)
    assert groups.std(axis=1).max() < groups.mean(axis=1).std(axis=0).min() / 2


def test_a_long_table_is_sampled_as_the_selector_samples_it():
    X = np.random.default_rng(0).normal(size=(MAX_ROWS + 200, 5))
    X[::2, :3] += 4
    trace = traced(table_of(X), JGEFW())
    np.testing.assert_array_equal(
        trace.weights(trace.last), JGEFW(max_rows=MAX_ROWS).fit(X).weights_
    )
    assert np.isfinite(embedding_table(trace, 0).X).all(axis=1).sum() == MAX_ROWS
    assert "sample of 1,000 of the 1,200 rows" in next(narration.notices(trace)).text
