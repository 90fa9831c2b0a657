"""What a form or a file's maker causes is named, and its innocent likenesses are not."""

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table

from orangecontrib.jgefw.relatedness.screen import Status
from orangecontrib.jgefw.tables.reading.columns import inspect_columns
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.messages import messages
from tests.tables.exports import AGREEMENT, QUESTIONS, in_words, ratings

N = 200
OPTIONS = ["Bell", "Basket", "Lamp", "Child seat"]


@pytest.fixture
def read(tmp_path):
    def saved_and_read(*parts):
        pd.concat(map(pd.DataFrame, parts), axis=1).to_csv(tmp_path / "form.csv", index=False)
        return Table(str(tmp_path / "form.csv"))

    return saved_and_read


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def answers():
    return pd.DataFrame(ratings(N), columns=QUESTIONS)


def warnings_on(data):
    return [n.text for n in inspect_columns(data).notices if n.level == "warning"]


# How an option is named, and how it is ticked, not ticked, and not asked.
BLOCKS = {
    "labels": ("{option}", None, "", ""),
    "zeros": ("gear___{i}", 1, 0, 0),
    "checked": ("Gear (choice={option})", "Checked", "Unchecked", "Unchecked"),
    "brackets": ("Q7[{option}]", "Yes", "No", "No"),
    "a code": ("gear{i}", 1, 2, 0),
}


def block(spelling, ticks, asked):
    name, yes, no, skipped = BLOCKS[spelling]
    return {
        name.format(option=option, i=i + 1): np.where(
            asked, np.where(ticks[:, i], yes or option, no), skipped
        )
        for i, option in enumerate(OPTIONS)
    }


@pytest.mark.parametrize("spelling", BLOCKS)
@pytest.mark.parametrize("marks", [("Yes", "No"), (2, 0), ("Daily", "Weekly", "Never")])
def test_a_block_that_only_some_were_asked_is_named(read, rng, spelling, marks):
    marker, ticks = rng.choice(marks, N), rng.random((N, 4)) < 0.5
    data = read({"cycles": marker}, answers(), block(spelling, ticks, marker != marks[-1]))
    [warning] = [text for text in warnings_on(data) if "asked of some rows" in text]
    assert f'not where "cycles" is "{marks[-1]}"' in warning
    assert warnings_on(read({"cycles": marker}, answers(), block(spelling, ticks, True))) == []


def test_the_cure_for_a_skipped_block_works(read, rng):
    marker = rng.choice(["Yes", "No"], N)
    options = block("labels", rng.random((N, 4)) < 0.6, marker == "Yes")
    data = read({"cycles": marker}, answers(), options)
    assert (analyze(data).status[-4:] == Status.RELATED).all()
    adjusted = analyze(data, Recipe(adjust_for=("cycles",)))
    assert (adjusted.status[-4:] == Status.NOISE).all()


def test_dummies_and_none_of_these_are_no_skipped_block(read, rng):
    region, ticks = rng.choice(list("NESWC"), N), rng.random((N, 4)) < 0.3
    dummies = pd.get_dummies(region, prefix="region", dtype=int)
    none = {"None of these": np.where(ticks.any(axis=1), "", "None of these")}
    data = read({"region": region}, dummies, answers(), block("labels", ticks, True), none)
    assert warnings_on(data) == []


@pytest.mark.parametrize("spelling", ["1 to 5", "0 to 10", "words", "with gaps", "beside traits"])
def test_rows_with_one_answer_throughout_are_named(read, rng, spelling):
    low, high = (0, 10) if spelling == "0 to 10" else (1, 5)
    X = 1.0 * rng.integers(low, high + 1, (N, 12))
    if spelling == "beside traits":
        X[:, :4] = ratings(N)[:, :4]

    def form():
        cells = np.where(rng.random(X.shape) < 0.05 * (spelling == "with gaps"), np.nan, X)
        cells = in_words(cells, AGREEMENT) if spelling == "words" else cells
        return read({"age": rng.integers(18, 70, N)}, pd.DataFrame(cells, columns=QUESTIONS))

    assert warnings_on(form()) == []
    X[4::14] = rng.choice([low, high, high], (14, 1))
    [warning] = warnings_on(form())
    assert f"rows {', '.join(map(str, range(5, 180, 14)))} and 187." in warning


def test_one_answer_throughout_is_natural_where_the_questions_agree(read, rng):
    X = np.round(rng.normal(2, 1.5, (N, 1)) + rng.normal(0, 0.4, (N, 8))).clip(1, 5)
    assert (np.ptp(X, axis=1) == 0).sum() > 20
    assert warnings_on(read(pd.DataFrame(X).add_prefix("mood"))) == []


@pytest.mark.parametrize(
    ("weight", "stem", "factors"),
    [
        ("PWGTP", "PWGTP", [0.3, 1, 1, 1.7]),
        ("W_FSTUWT", "W_FSTURWT", [0.5, 1.5]),
        ("finalwt", "brr_", [0, 2]),
        ("FinalWeight", "bsw", np.linspace(0, 2, 50)),
        ("final_wt", "repwt_", [0, *[1.05] * 19]),
    ],
)
def test_replicate_weights_are_named(read, rng, weight, stem, factors):
    base = rng.lognormal(4, 0.5, (N, 1))
    replicates = pd.DataFrame((base * rng.choice(factors, (N, 20))).round(2)).add_prefix(stem)
    data = read(answers(), {weight: base[:, 0].round(2)}, replicates)
    [warning] = warnings_on(data)
    assert f'weights, may be among the features: "{weight}", "{stem}0"' in warning


@pytest.mark.parametrize("kind", ["steady", "growing", "wandering", "counts"])
@pytest.mark.parametrize("stem", ["weight", "W", "growth_day"])
def test_numbered_measurements_are_no_replicate_weights(read, rng, kind, stem):
    steps = rng.normal(0.1 * (kind == "growing"), 0.15, (N, 12))
    changes = steps / 10 if kind == "steady" else steps.cumsum(axis=1)
    X = rng.lognormal(4, 0.3, (N, 1)) * np.exp(changes)
    X = rng.poisson(X / 5) if kind == "counts" else X.round(1)
    data = read(pd.DataFrame(X).add_prefix(stem))
    assert len(inspect_columns(data).used) == 12 and "survey" not in str(warnings_on(data))


@pytest.mark.parametrize("spelling", ["numbered", "bare", "with the original", "a row lost"])
def test_stacked_imputations_are_named(read, rng, spelling):
    X, gaps = rng.integers(1, 6, (60, 10)), rng.random((60, 10)) < 0.25
    copies = [np.where(gaps, rng.integers(1, 6, X.shape), X) for _ in range(5)]
    if spelling == "with the original":
        copies[0] = np.where(gaps, np.nan, X)
    stack = pd.DataFrame(np.vstack(copies)).add_prefix("q")
    if spelling != "bare":
        stack.insert(0, "imp", np.arange(5).repeat(60))
    [warning] = warnings_on(read(stack.drop(index=[200] * (spelling == "a row lost"))))
    assert warning.startswith("The rows come again")


@pytest.mark.parametrize(("name", "pattern"), [(".id", "{}"), ("Patient", "P{:03}")])
@pytest.mark.parametrize("noise", [0.02, 0.6])
def test_rows_that_repeat_by_subject_get_one_warning(read, rng, name, pattern, noise):
    subject = rng.permutation(np.arange(N) // 4)
    X = rng.standard_normal((N, 6))[subject] + rng.normal(0, noise, (N, 6))
    ids, frame = [pattern.format(i) for i in subject], pd.DataFrame(X).add_prefix("x")
    told = [n.text for n in messages(analyze(read({name: ids}, frame))) if "subject" in n.text]
    assert len(told) == 1 and ("bunches" if noise < 0.1 else f'repeat by "{name}"') in told[0]
    assert warnings_on(read({name: rng.permutation(ids)}, frame)) == []


def test_a_planned_experiment_does_not_repeat_its_rows(read):
    design = pd.DataFrame(np.indices((3, 4, 3, 2, 3)).reshape(5, -1).T).add_prefix("factor")
    assert warnings_on(read(design)) == []
