"""Everything that is known about one table so far. Each step replaces the whole."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from Orange.data import Table

from ..evaluation.assessment import Assessment
from ..progress import SILENT, Reporter
from .columns import Columns, inspect_columns
from .notices import Notice, Unusable
from .outputs import scores_table
from .ranking import Ranking, rank_features
from .wording import feature_notes, ranking_notices


@dataclass(frozen=True, eq=False)
class Analysis:
    """Arrays and lists have an entry per feature of `data`, with NaN where there is no value."""

    data: Table
    columns: Columns | None = None
    refusal: str = ""
    ranking: Ranking | None = None
    assessment: Assessment | None = None

    @property
    def scores(self) -> np.ndarray:
        return self.ranking.scores if self.ranking else self._unknown()

    def stability(self, n_kept: int) -> np.ndarray:
        if not (self.ranking and self.assessment):
            return self._unknown()
        count = min(max(n_kept, 1), len(self.ranking.columns.used))
        return self.ranking.per_feature(self.assessment.stability(count))

    def notes(self, chosen: Collection[int]) -> list[str]:
        if self.columns is None:
            return [""] * len(self.data.domain.attributes)
        return feature_notes(self.columns, self.ranking, chosen)

    def notices(self) -> Iterator[Notice]:
        if self.refusal:
            yield Notice("error", self.refusal)
        if self.columns:
            yield from self.columns.notices
        if self.ranking:
            yield from ranking_notices(self.ranking, self.assessment)

    def scores_table(self, chosen: Sequence[int]) -> Table | None:
        if self.ranking is None:
            return None
        names = [variable.name for variable in self.data.domain.attributes]
        numbers = {
            "Score": self.ranking.scores,
            "Weight": self.ranking.weights,
            "Rank": self.ranking.ranks,
            "Stability": self.stability(len(chosen)),
        }
        selected = np.isin(np.arange(len(names)), chosen)
        return scores_table(names, numbers, selected, self.notes(chosen))

    def _unknown(self) -> np.ndarray:
        return np.full(len(self.data.domain.attributes), np.nan)


def analyse(
    data: Table, include: Collection[str], parameters: Mapping[str, Any], report: Reporter = SILENT
) -> Iterator[Analysis]:
    """Yield what is known after each step: the columns, the ranking, and its assessment."""
    columns = inspect_columns(data, include, report.part(0, 0.02, "Reading the columns"))
    analysis = Analysis(data, columns)
    yield analysis

    fit = report.part(0.02, 0.4)
    try:
        ranking = rank_features(
            columns, parameters, lambda at: replace(fit, phase=at.phase)(at.fraction, at.history)
        )
    except Unusable as error:
        yield replace(analysis, refusal=str(error))
        return
    analysis = replace(analysis, ranking=ranking)
    yield analysis

    check = report.part(0.4, 1, "Checking the ranking")
    yield replace(analysis, assessment=ranking.assess(lambda at: check(at.fraction)))
