"""A month's customers for each of the four jobs, and what a result says of any rows."""

import pickle

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from orangecontrib.jgefw.tables.recipe import PER_THEME, Recipe
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.steps import analyze

AGREEMENT = "Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"
MEASURES = ["spend", "tenure", "visits", "calls", "basket", "returns"]
ITEMS = [f"{trait}{i}" for trait in "ab" for i in range(1, 6)]
JOBS = {
    "groups": Recipe(count=5),
    "summary": Recipe(aim="summary", count=3),
    "classes": Recipe(focus_on=("kind",), count=5),
    "number": Recipe(focus_on=("worth",), count=5),
    "form": Recipe(count=PER_THEME, n_per_theme=3),
}


def customers(n=300, seed=0, gaps=0.0):
    """Six measures and a plan follow three kinds. The metas are an ID, the kind and a worth."""
    rng = np.random.default_rng(seed)
    kind = rng.integers(3, size=n)
    means = np.array([[0, 1, 2, 0, 1, 2], [1, 2, 0, 2, 0, 1], [2, 0, 1, 1, 2, 0]])
    X = np.c_[(20 + 5 * means[kind] + rng.normal(size=(n, 6))).round(3), kind]
    X[:, 6] = np.where(rng.random(n) < 0.2, rng.integers(3, size=n), kind)
    worth = 10 * X[:, 0] + rng.normal(0, 5, n)
    X[rng.random(X.shape) < gaps] = np.nan
    features = [*map(ContinuousVariable, MEASURES), DiscreteVariable("plan", ["A", "B", "C"])]
    metas = StringVariable("name"), DiscreteVariable("kind", "xyz"), ContinuousVariable("worth")
    cells = np.c_[np.array([f"P{i}" for i in range(n)], dtype=object), kind, worth]
    return Table.from_numpy(Domain(features, metas=metas), X, metas=cells)


def ratings(n=300, seed=0):
    """Two traits with five items from 1 to 5. The first item of each is reversed."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2)).repeat(5, axis=1) + np.tile([0.3, *[0.6] * 4], 2) * rng.normal(
        size=(n, 10)
    )
    X[:, ::5] *= -1
    return (3 + X).round().clip(1, 5)


def survey(n=300, seed=0, gaps=0.0):
    X = ratings(n, seed)
    X[np.random.default_rng(seed).random(X.shape) < gaps] = np.nan
    return Table.from_numpy(Domain([*map(ContinuousVariable, ITEMS)]), X)


def month(job, *arguments, **options):
    return (survey if job == "form" else customers)(*arguments, **options)


def learned(job, data=None, recipe=None):
    """The Model as Load Model gives it, and Annotated Data."""
    analysis = analyze(month(job) if data is None else data, recipe or JOBS[job])
    return pickle.loads(pickle.dumps(analysis.choice.model)), annotated_table(analysis)


def only(data, names):
    return data.transform(Domain([data.domain[name] for name in names]))


def without(data, *names):
    features = [own for own in data.domain.attributes if own.name not in names]
    metas = [own for own in data.domain.metas if own.name not in names]
    return data.transform(Domain(features, metas=metas))


def edited(data, name, rows, values):
    data = data.copy()
    with data.unlocked():
        column = data.get_column(name, copy=True)
        column[rows] = values
        data.set_column(name, column)
    return data


def rows_of(data):
    """As the cells of a file."""
    columns = data.domain.attributes + data.domain.metas
    cells = [["" if str(row[v]) == "?" else str(row[v]) for v in columns] for row in data]
    return [[variable.name for variable in columns], *cells]
