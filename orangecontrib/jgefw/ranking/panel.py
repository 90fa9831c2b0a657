"""The few variables that say what the teacher says, and how many of them are enough."""

from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular

from ..preparation.overlap import leading_columns
from ..progress import Reporter
from ..relatedness.screen import Screening, Status
from ..tuning import CHANCE_RIDGE, LEAST_RIDGE, MAX_PANEL, NEAR_THE_TOP
from .focus import Cases
from .goals import Goal, second_measures
from .layout import Layout
from .selection import ColumnOrder, order_by
from .steering import Mark, Steering
from .teacher import MAX_GUESSED

# So small that it only keeps a copy from being divided by zero.
_NO_RIDGE = 1e-6


def order_for(
    cases: Cases,
    screening: Screening,
    layout: Layout,
    steering: Steering,
    report: Reporter,
    most_contenders: int | None = None,
) -> ColumnOrder:
    """A panel may have variables that only cancel another's error.

    If the table has more variables than a panel can hold, second measures follow it.
    """
    goal = _goal(cases, _open_to_all(screening), layout.share_of_noise)
    first = order_by(goal, steering, report, most_contenders)
    first = first.suggesting(_enough(cases, goal, first))
    if len(goal.prior) <= MAX_PANEL:
        return first
    panel = first.order[: first.n_suggested]
    goal = replace(goal, ridge=second_measures(goal.screening), marked=None, n_steps=2 * MAX_PANEL)
    marks = {**steering.marks, **dict.fromkeys(panel.tolist(), Mark.ALWAYS)}
    return first.continued(order_by(goal, Steering(marks), report, most_contenders))


def _goal(cases: Cases, screening: Screening, share_of_noise: float) -> Goal:
    """With more than two classes, the best marker of each comes first."""
    unit, lessons, rows = cases.unit, cases.lessons, _rows(cases)
    if len(rows) < unit.matrix.shape[0]:
        unit = unit.rows(rows).standardized()
    targets, marked = [lesson.target(rows) for lesson in lessons], [np.empty((len(rows), 0))]
    for known, target in zip(cases.columns, targets, strict=True):
        if target.shape[1] > 2:
            marked.append(target[:, np.isin(known.classes, known.repeated_classes)])
    d = len(unit.starts)
    ridge = LEAST_RIDGE + CHANCE_RIDGE * share_of_noise * np.log(d) / len(rows)
    goal = Goal(unit, screening, np.hstack(targets), np.ones(d), ridge)
    return replace(goal, marked=np.hstack(marked), n_steps=MAX_PANEL)


def _enough(cases: Cases, goal: Goal, ordering: ColumnOrder) -> int:
    """The first count that says nearly as much as any, less what it could say by chance."""
    assert cases.teacher
    counts = 1 + np.arange(min(MAX_PANEL, ordering.n_leading))
    X, widths = leading_columns(goal.unit, ordering.order, counts)
    X, rows, missed = X.astype(float), _rows(cases), np.zeros(len(counts))
    for lesson in (own for own in cases.lessons if own.guesses.size):
        inputs = X[rows.searchsorted(lesson.rows)]
        if lesson.known.is_categorical:
            left = _misplaced(inputs[:MAX_GUESSED], lesson.guesses[:MAX_GUESSED], widths)
        else:
            target = lesson.target(lesson.rows)[:, 0]
            gains = (_whitened(inputs, inputs).T @ target) ** 2
            left = target @ target - np.r_[0, gains.cumsum()][widths]
        chance = 2 * np.log(len(goal.prior)) / len(inputs) / lesson.guesses.shape[1]
        missed += left * np.exp(counts * chance * cases.teacher.share_untaught(lesson.known.rows))
    return int(counts[(missed <= missed.min() + NEAR_THE_TOP * len(cases.columns)).argmax()])


def _misplaced(X: np.ndarray, guesses: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The odds that linear discriminants on the first columns give to the wrong classes."""
    codes = np.unique(guesses.argmax(axis=1), return_inverse=True)[1]
    members = (codes == np.arange(codes.max() + 1)[:, None]) / np.bincount(codes)[:, None]
    X = np.sqrt(len(X)) * _whitened(X, X - (members @ X)[codes])
    centers, scores, missed = members @ X, np.zeros(members.shape), []
    for own in map(slice, np.r_[0, widths], widths):
        scores += centers[:, own] @ X[:, own].T - (centers[:, own] ** 2).sum(axis=1)[:, None] / 2
        odds = np.exp(scores - scores.max(axis=0))
        missed.append(1 - np.vdot(members, odds / odds.sum(axis=0)) / len(members))
    return np.array(missed)


def _whitened(X: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Turned so that the columns of `spread` would be orthonormal. None draws on a later one."""
    root = np.linalg.cholesky(spread.T @ spread + _NO_RIDGE * np.eye(X.shape[1]))
    return solve_triangular(root, X.T, lower=True).T if X.size else X


def _rows(cases: Cases) -> np.ndarray:
    return np.unique(np.concatenate([lesson.rows for lesson in cases.lessons]))


def _open_to_all(screening: Screening) -> Screening:
    """A total, or what is related to no other feature, may still tell a column in focus."""
    competing = screening.candidates | (screening.status >= Status.NOISE)
    status = np.where(competing, Status.UNTESTED, screening.status)
    return replace(screening, status=status, candidates=competing)
