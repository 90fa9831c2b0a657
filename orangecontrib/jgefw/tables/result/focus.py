"""The columns in focus, which may be features, targets or metas, and may be mostly gaps."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...explanation.asking import most_telling
from ...methods.fitting import Fit
from ...ranking.focus import Focus, Known, TooFewKnown
from ...ranking.layout import on_sphere
from ..notices import Unusable, named, quoted
from ..reading.columns import Columns
from ..reading.given import unscored_column
from ..reading.schema import Column, Role, Schema
from ..recipe import Recipe

N_TO_CHECK = 200


@dataclass(frozen=True, eq=False)
class Focused:
    """The sentences speak of the first `column`.

    `to_check` are rows of the table. If too few are known to go by, `lack` says so.
    """

    focus: Focus
    schema: Schema
    to_check: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    lack: str = ""

    @property
    def column(self) -> Column:
        return self.schema[0]

    @cached_property
    def known(self) -> Known:
        """In the scored rows."""
        return Known(self.focus.values[:, 0], self.column.recoding.is_categorical)

    def label(self, value: float) -> str:
        return self.column.classes.get(value, f"{value:g}")

    def planned(self, fit: Fit, rows: np.ndarray) -> "Focused":
        """With what to find out next. The fit is of these `rows` of the table."""
        prepared, unknown = fit.prepared, np.isnan(self.known.values)
        if fit.solved is None or not unknown.any():
            return self
        is_known = np.isin(range(len(prepared.rows)), prepared.place[~unknown[prepared.sampled]])
        as_linked = on_sphere(fit.solved.start.layout.points).astype(float)
        picked = prepared.rows[most_telling(as_linked, is_known, N_TO_CHECK)]
        copies = np.setdiff1d(prepared.sampled[unknown[prepared.sampled]], picked)
        planned = replace(self, to_check=rows[np.r_[picked, copies][:N_TO_CHECK]])
        try:
            self.focus.known(self.focus.rows(prepared))
        except TooFewKnown as error:
            lack, cure, place = error.args
            return replace(planned, lack=f"{lack.format(quoted(self.schema[place].name))} {cure}")
        return planned


def read_focus(columns: Columns, rows: np.ndarray, recipe: Recipe) -> Focused:
    data, names = columns.data, recipe.focus_on
    if both := [name for name in names if name in recipe.adjusted_in(data.domain)]:
        raise Unusable(
            f"{named(both)} is in focus, but its effect is also taken out.",
            "Remove it from Adjust for, or choose another column under Aim.",
        )
    if absent := [name for name in names if name not in data.domain]:
        raise Unusable(
            f"The table has no {named(absent)} to focus on.", "Choose another under Aim."
        )
    if scored := [name for name in names if name in columns.scored.places]:
        raise Unusable(f"The table must be analyzed again without {named(scored)}.", "Press Apply.")
    schema = Schema(tuple(unscored_column(data, name, Role.IN_FOCUS, recipe) for name in names))
    values = np.column_stack([column.read(data)[rows] for column in schema])
    return Focused(Focus(values, schema.categorical), schema)
