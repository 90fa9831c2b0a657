"""A result as one of Orange's own models, which Predictions, Save Model and Nomogram take."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from Orange.classification.logistic_regression import LogisticRegressionClassifier
from Orange.data import ContinuousVariable, Domain, Instance, Table, Variable
from Orange.data.table import DomainTransformationError
from Orange.data.util import get_unique_names_duplicates
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Indicator
from Orange.regression.linear import LinearModel
from scipy.special import softmax

from ...explanation.predictor import Linear
from ...linalg.arrays import dense
from ...stored import Stored
from ..any_table import as_table
from .predictors import Rule
from .result import Result
from .terms import Term, terms_of

_STAND_IN_ROWS = 200


@dataclass(eq=False, repr=False)
class RuleModel(Stored):
    """Only these fields are pickled, so a saved model depends on no release of scikit-learn."""

    result: Result
    target: Variable
    name: str = "JGEFW"

    @property
    def rule(self) -> Rule:
        rule = self.result.guess or self.result.groups
        assert isinstance(rule, Rule)
        return rule

    @cached_property
    def terms(self) -> list[Term]:
        return terms_of(self.rule)

    @cached_property
    def linear(self) -> Linear:
        """Of the features in `domain`."""
        numbers = (term for term in self.terms if term.variable.is_continuous)
        intercepts = self.rule.linear.intercepts - sum(t.usual * t.points[0] for t in numbers)
        return Linear(
            np.vstack([t.points for t in self.terms]), intercepts, self.rule.linear.classes
        )

    @cached_property
    def original_domain(self) -> Domain:
        return Domain([term.variable for term in self.terms], self.target)

    @cached_property
    def domain(self) -> Domain:
        """Derived as Orange's own learners derive theirs, since Nomogram follows that back."""
        columns: list[tuple[Variable, float]] = []
        for term in self.terms:
            own = term.variable
            if own.is_continuous:
                columns.append((own, term.usual))
            for i, answer in enumerate(own.values if own.is_discrete else ()):
                name = f"{own.name}={answer}"
                columns.append((ContinuousVariable(name, compute_value=Indicator(own, i)), 0))
        names = get_unique_names_duplicates([self.target.name, *(v.name for v, _ in columns)])
        pairs = zip(names[1:], columns, strict=True)
        features = [ContinuousVariable(n, compute_value=ReplaceUnknowns(*c)) for n, c in pairs]
        return Domain(features, _with_unknown(self.target))

    @cached_property
    def original_data(self) -> Table:
        """Made-up rows with the range and the usual value of each feature, for Nomogram's axes."""
        y = np.zeros(1) if self.linear.classes is None else self.linear.classes
        y = np.resize(y, max(_STAND_IN_ROWS, len(y)))
        X = np.tile([term.usual for term in self.terms], (len(y), 1))
        X[:2] = np.transpose([term.span for term in self.terms])
        return Table.from_numpy(self.original_domain, X, y)

    def predict(self, X: Any) -> Any:
        return self._answers(self.linear.scores(dense(X)))

    def _answers(self, totals: np.ndarray) -> Any:
        return totals[:, 0]

    def _totals(self, table: Table) -> np.ndarray:
        if table.domain.attributes == self.domain.attributes:
            return self.linear.scores(dense(table.X))
        if grave := [change.sentence for change in self.result.check(table) if change.is_grave]:
            raise DomainTransformationError(
                f"{' '.join(grave[:3])} Give the model its columns as they were at first."
            )
        return self.rule.totals(self.rule.read(table))

    def __repr__(self) -> str:
        return f"{self.name} model of {self.target.name}"

    __str__ = __repr__


class Classifier(RuleModel, LogisticRegressionClassifier):
    @property
    def coefficients(self) -> np.ndarray:
        return _as_in_scikit_learn(self.linear.slopes.T)

    @property
    def intercept(self) -> np.ndarray:
        return _as_in_scikit_learn(self.linear.intercepts)

    def __call__(self, data: Any, ret: int = LogisticRegressionClassifier.Value) -> Any:
        if not isinstance(data, Table | Instance):
            return super().__call__(data, ret)
        values, probabilities = self._answers(self._totals(table := as_table(data)))
        # Orange would refuse a table that has a target of its own, as one with groups may.
        if table.domain.class_vars == (self.target,):
            mappers, sizes = self.get_backmappers(table)
            probabilities = self.backmap_probs(probabilities, sizes, mappers)
            values = self.backmap_value(values, probabilities, sizes, mappers)
        row = slice(None) if table is data else 0
        return (values[row], probabilities[row], (values.view(_Codes)[row], probabilities[row]))[
            ret
        ]

    def _answers(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        probabilities = 0 * totals[:, [0] * len(self.target.values)]
        probabilities[:, np.asarray(self.linear.classes, dtype=int)] = softmax(totals, axis=1)
        return self.linear.values(totals), abs(probabilities)

    def backmap_value(self, value: np.ndarray, *arguments: Any) -> np.ndarray:
        """Orange would put some class in the place of an unknown."""
        return np.where(np.isnan(value), np.nan, super().backmap_value(value, *arguments))


class Regressor(RuleModel, LinearModel):
    @property
    def coefficients(self) -> np.ndarray:
        return self.linear.slopes[:, 0]

    @property
    def intercept(self) -> float:
        return float(self.linear.intercepts[0])

    def __call__(self, data: Any, ret: int = LinearModel.Value) -> Any:
        if ret != self.Value or not isinstance(data, Table | Instance):
            return super().__call__(data, ret)
        return self._totals(as_table(data))[slice(None) if isinstance(data, Table) else 0, 0]


def as_model(result: Result, target: Variable) -> RuleModel:
    return (Classifier if target.is_discrete else Regressor)(result, target)


def _as_in_scikit_learn(by_class: np.ndarray) -> np.ndarray:
    return by_class[1:] - by_class[:1] if len(by_class) == 2 else by_class


# Predictions shows `numpy.array(target.values)[codes.astype(int)]`, and so crashes on an unknown
# class. These two make that expression give "?", and are a tuple and an array to all else.
class _Labels(tuple[str, ...]):
    def __array__(self, *_: Any, **__: Any) -> np.ndarray:
        return np.array([*self, "?"])

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, ([*self],)


class _Codes(np.ndarray):
    def astype(self, dtype: Any, *arguments: Any, **options: Any) -> Any:
        codes = np.nan_to_num(self, nan=-1) if dtype is int else self
        return np.asarray(codes).astype(dtype, *arguments, **options)


def _with_unknown(target: Variable) -> Variable:
    if target.is_discrete:
        target = copy(target)
        target._values = _Labels(target.values)
    return target
