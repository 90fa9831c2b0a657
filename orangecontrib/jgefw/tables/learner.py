"""The whole recipe of a focus as one of Orange's learners, for Test and Score."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain, Table

from ..progress import SILENT
from ..ranking.steering import Mark
from ..stored import Stored
from .notices import Unusable
from .reading.given import as_class
from .recipe import ReadAs, Reading
from .refitting import Refitting
from .result.learning import with_result
from .result.result import Result
from .steps import with_halves


class JGEFWLearner(Refitting, Learner):
    """Focuses on the target of each table. What was typed in the widget has no part in that."""

    name = "JGEFW"
    preprocessors = ()

    def __init__(self, **parameters: Any) -> None:
        Learner.__init__(self)
        Refitting.__init__(self, **parameters)

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return None if domain.class_var else "JGEFW needs a table with one target."

    def fit_storage(self, data: Table) -> "PanelModel":
        target, recipe = data.domain.class_var, self.recipe
        readings = [own for own in recipe.readings if own.column != target.name]
        readings.append(
            Reading(target.name, ReadAs.CATEGORIES if target.is_discrete else ReadAs.NUMBERS)
        )
        marks = dict(recipe.marks) | dict.fromkeys(recipe.focus_on, Mark.EXCLUDE)
        recipe = replace(
            recipe, focus_on=(target.name,), typed=(), readings=(*readings,), marks=marks
        )
        analysis = with_halves(self.of(recipe).ranked(data))
        if (model := with_result(analysis, None, SILENT).model) is None:
            raise Unusable("None of the kept features varies.")
        return PanelModel(model.result, data.domain)


@dataclass(eq=False, repr=False)
class PanelModel(Stored, Model):
    """A score needs an answer in every row, so one that lacks too much gets the usual answer."""

    result: Result
    domain: Domain
    name: str = "JGEFW"

    @property
    def original_domain(self) -> Domain:
        return self.domain

    @original_domain.setter
    def original_domain(self, domain: Domain) -> None:
        """Orange sets it to what it is."""

    def predict_storage(self, data: Table) -> Any:
        rule, focus, target = self.result.guess, self.result.focus, self.domain.class_var
        assert rule and focus
        totals = rule.totals(data)
        totals = np.where(np.isnan(totals), rule.linear.intercepts, totals)
        if rule.linear.classes is None:
            return rule.linear.values(totals)
        places = {as_class(label): i for i, label in [*enumerate(target.values)][::-1]}
        codes = np.array([places[as_class(focus.classes[own])] for own in rule.linear.classes])
        probabilities = np.zeros((len(data), len(target.values)))
        probabilities[:, codes] = self.result.probabilities(totals)
        return 1.0 * codes[totals.argmax(axis=1)], probabilities
