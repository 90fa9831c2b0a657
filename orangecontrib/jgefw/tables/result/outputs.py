"""Annotated Data and Scores."""

from copy import deepcopy
from functools import partial

import numpy as np
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
)
from Orange.data.util import get_unique_names

from ...methods.base import ranking_by
from ..any_table import with_metas
from ..reading.findings import CHECK_NEXT, PROBABLE
from .analysis import Analysis


def annotated_table(analysis: Analysis) -> Table:
    data, read, result = analysis.columns.source, analysis.columns.data, analysis.choice.result
    if focus := analysis.choice.focus:
        data, read = focus.with_typed(data), focus.with_typed(read)
    answers = result.apply(read)
    for column in result.dropped:
        del answers[PROBABLE.format(column.name)]
    added = result.columns(answers, data.domain)
    if focus:
        places = np.full(len(data), np.nan)
        places[focus.to_check] = 1 + np.arange(len(focus.to_check))
        added[ContinuousVariable(get_unique_names(data.domain, CHECK_NEXT), 0)] = places
    return with_metas(data, added)


def scores_table(analysis: Analysis) -> Table:
    """One row per feature, laid out like Rank's Scores, with the features' own attributes."""
    assert analysis.explanation
    features, number = analysis.variables, partial(ContinuousVariable, number_of_decimals=3)
    columns = {
        number("Score"): analysis.scores,
        number("Weight"): analysis.columns.per_feature(analysis.fit.weights),
        number("Rank", number_of_decimals=0): ranking_by(-analysis.ranks),
        number("Stability"): analysis.stability,
        DiscreteVariable("Selected", ("No", "Yes")): np.isin(range(len(features)), analysis.kept),
        DiscreteVariable("Theme", analysis.choice.key.labels): analysis.themes,
        number("Recovered"): analysis.explanation.recovery.of_variable,
    }
    texts = {"Feature": [feature.name for feature in features], "Note": analysis.notes}
    keys = {
        key: None
        for feature in features
        for key, value in feature.attributes.items()
        if isinstance(value, str | int | float) and not isinstance(value, bool)
    }
    for key in keys:
        name = get_unique_names([*(variable.name for variable in columns), *texts], str(key))
        texts[name] = [str(feature.attributes.get(key, "")) for feature in features]
    table = Table.from_numpy(
        Domain(list(columns), metas=[StringVariable(name) for name in texts]),
        np.column_stack(list(columns.values())),
        metas=np.array(list(texts.values()), dtype=object).T.copy(),
    )
    table.name, table.attributes = "Feature Scores", deepcopy(analysis.data.attributes)
    return table
