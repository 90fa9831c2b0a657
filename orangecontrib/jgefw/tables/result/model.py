"""A result as one of Orange's own models, which Predictions, Save Model and Nomogram take."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.classification.logistic_regression import LogisticRegressionClassifier
from Orange.data import ContinuousVariable, Domain, Instance, Table, Variable
from Orange.data.table import DomainTransformationError
from Orange.data.util import get_unique_names_duplicates
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Indicator
from Orange.regression.linear import LinearModel
from scipy.special import softmax

from ...explanation.neighbors import Neighbors
from ...explanation.predictor import Linear
from ...linalg.arrays import dense
from ...stored import Stored
from ..any_table import as_table
from ..notices import MAX_NAMED
from ..reading.findings import CLUSTER, UNUSUAL
from .changes import Gravity
from .predictors import ByExample, Rule
from .result import Result
from .terms import Term, terms_of

_STAND_IN_ROWS = 200
_HAIR = 1e-3


@dataclass(eq=False, repr=False)
class ResultModel(Stored, Model):
    """Only these fields are pickled, so a saved model depends on no release of scikit-learn."""

    result: Result
    target: Variable | None = None
    name: str = "JGEFW"

    @cached_property
    def domain(self) -> Domain:
        return Domain([column.as_read() for column in self.result.needed])

    @cached_property
    def original_domain(self) -> Domain:
        return self.domain

    def __call__(self, data: Any, ret: int = Model.Value) -> Any:
        raise DomainTransformationError(
            "This model has no group or column to predict. Connect it to Apply JGEFW, "
            "which gives its scores or rebuilt features, and marks unusual rows."
        )

    def __repr__(self) -> str:
        return f"{self.name} model" + (f" of {self.target.name}" if self.target else "")

    __str__ = __repr__

    def _refuse_if_changed(self, table: Table) -> None:
        if grave := [own for own in self.result.check(table) if own.gravity == Gravity.GRAVE]:
            raise DomainTransformationError(
                f"{' '.join(change.sentence for change in grave[:MAX_NAMED])} {grave[0].cure} "
                "Apply JGEFW shows all that has changed."
            )


class RuleModel(ResultModel):
    target: Variable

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
        slopes = np.vstack([term.points for term in self.terms])
        return replace(self.rule.linear, slopes=slopes, intercepts=intercepts)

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

    def _totals(self, table: Table) -> np.ndarray:
        # Other widgets may have converted the table for us, and filled its gaps.
        if table.domain.attributes == self.domain.attributes:
            return self.linear.scores(dense(table.X))
        self._refuse_if_changed(table)
        return self.rule.totals(table)


class Classifying(ResultModel):
    target: Variable

    @property
    def _scorer(self) -> Linear | Neighbors:
        raise NotImplementedError

    def _totals(self, table: Table) -> np.ndarray:
        raise NotImplementedError

    def predict(self, X: Any) -> Any:
        return self._answers(self._scorer.scores(dense(X)))

    def __call__(self, data: Any, ret: int = Model.Value) -> Any:
        if not isinstance(data, Table | Instance):
            return Model.__call__(self, data, ret)
        totals = self._totals(table := as_table(data))
        if ret != Model.Value:
            # An unusual row keeps its class, but its probabilities only say how common each is.
            unusual = self.result.apply(table)[UNUSUAL] == 1
            totals[unusual] = _HAIR * softmax(totals[unusual], axis=1)
        values, probabilities = self._answers(totals)
        # Orange would refuse a table that has a target of its own, as one with groups may.
        if table.domain.class_vars == (self.target,):
            mappers, sizes = self.get_backmappers(table)
            probabilities = self.backmap_probs(probabilities, sizes, mappers)
            values = self.backmap_value(values, probabilities, sizes, mappers)
        if table is not data:
            values, probabilities = values[0], probabilities[0]
        elif ret == Model.ValueProbs:
            values = values.view(_Codes)
        return {Model.Value: values, Model.Probs: probabilities}.get(ret, (values, probabilities))

    def _answers(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        probabilities = 0 * totals[:, [0] * len(self.target.values)]
        classes = np.asarray(self._scorer.classes, dtype=int)
        probabilities[:, classes] = self.result.probabilities(totals)
        return self._scorer.values(totals), abs(probabilities)

    def backmap_value(self, value: np.ndarray, *arguments: Any) -> np.ndarray:
        """Orange would put some class in the place of an unknown."""
        return np.where(np.isnan(value), np.nan, super().backmap_value(value, *arguments))


class Classifier(RuleModel, Classifying, LogisticRegressionClassifier):
    @property
    def _scorer(self) -> Linear:
        return self.linear

    @property
    def coefficients(self) -> np.ndarray:
        return _as_in_scikit_learn(self.linear.slopes.T)

    @property
    def intercept(self) -> np.ndarray:
        return _as_in_scikit_learn(self.linear.intercepts + np.log(self.result.shares or 1))


class ExampleClassifier(Classifying):
    @property
    def rule(self) -> ByExample:
        assert isinstance(self.result.groups, ByExample)
        return self.result.groups

    @property
    def _scorer(self) -> Neighbors:
        return self.rule.neighbors

    @cached_property
    def domain(self) -> Domain:
        return Domain([column.as_read() for column in self.rule.schema], _with_unknown(self.target))

    def _totals(self, table: Table) -> np.ndarray:
        self._refuse_if_changed(table)
        return self.rule.totals(table)


class Regressor(RuleModel, LinearModel):
    def predict(self, X: Any) -> Any:
        return self.linear(dense(X))

    @property
    def coefficients(self) -> np.ndarray:
        return self.linear.slopes[:, 0]

    @property
    def intercept(self) -> float:
        return float(self.linear.intercepts[0])

    def __call__(self, data: Any, ret: int = Model.Value) -> Any:
        if ret != self.Value or not isinstance(data, Table | Instance):
            return Model.__call__(self, data, ret)
        values = self.linear.values(self._totals(as_table(data)))
        return values if isinstance(data, Table) else values[0]


def as_model(result: Result, domain: Domain) -> ResultModel:
    """Of a table with this domain. Under a focus it needs the panel alone, and so has no groups."""
    if result.focus:
        target = result.focus.as_read()
        kind = Classifier if target.is_discrete else Regressor
        return kind(replace(result, groups=None, group_names=()), target)
    if len(result.group_names) > 1:
        teller = ExampleClassifier if isinstance(result.groups, ByExample) else Classifier
        return teller(result, result.variable(CLUSTER, domain))
    return ResultModel(result)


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
