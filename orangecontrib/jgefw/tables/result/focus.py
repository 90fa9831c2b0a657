"""The columns in focus, which may be features, targets or metas, and may be mostly gaps."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from Orange.data import Domain, Table

from ...explanation.asking import most_telling
from ...linalg.arrays import dense
from ...methods.fitting import Fit
from ...ranking.focus import Focus, Known, TooFewKnown
from ...ranking.layout import on_sphere
from ..any_table import with_metas
from ..notices import Unusable, named, quoted
from ..reading.columns import Columns
from ..reading.schema import Column, Schema
from ..reading.typed_values import Fate, Filled
from ..recipe import Recipe

N_TO_CHECK = 200


@dataclass(frozen=True, eq=False)
class Focused:
    """The sentences speak of the first `column`, which is `filled` with anything that was typed.

    `to_check` are rows of the table. If too few are known to go by, `lack` says so.
    """

    focus: Focus
    schema: Schema
    filled: Filled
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

    def with_typed(self, table: Table) -> Table:
        """One of the same rows, with the column as it is known. A feature becomes a meta."""
        own, domain = self.column.variable, table.domain
        if not self.filled.entries and own.name in domain:
            return table
        features, metas = (
            [v for v in part if v.name != own.name] for part in (domain.attributes, domain.metas)
        )
        targets = [own if v.name == own.name else v for v in domain.class_vars]
        table = table.transform(Domain(features, targets, metas))
        if own not in targets:
            return with_metas(table, {own: self.filled.values})
        Y = np.array(dense(table.Y)).reshape(len(table), -1)
        Y[:, targets.index(own)] = self.filled.values
        with table.unlocked_reference():
            table.Y = Y
        return table

    def planned(self, fit: Fit, rows: np.ndarray) -> "Focused":
        """With what to find out next. The fit is of these `rows` of the table."""
        prepared, unknown = fit.prepared, np.isnan(self.known.values)
        if fit.solved is None or not unknown.any():
            return self
        is_passed = np.isin(rows, self.filled.rows(Fate.PASSED_OVER))
        is_known = np.isin(range(len(prepared.rows)), prepared.place[~unknown[prepared.sampled]])
        as_linked = on_sphere(fit.solved.start.layout.points).astype(float)
        picked = prepared.rows[
            most_telling(as_linked, is_known, N_TO_CHECK, is_passed[prepared.rows])
        ]
        copies = np.setdiff1d(prepared.sampled[(unknown & ~is_passed)[prepared.sampled]], picked)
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
    if absent := [
        name for name in names if name not in data.domain and name not in recipe.own_columns
    ]:
        raise Unusable(
            f"The table has no {named(absent)} to focus on.", "Choose another under Aim."
        )
    if scored := [name for name in names if name in columns.scored.places]:
        raise Unusable(f"The table must be analyzed again without {named(scored)}.", "Press Apply.")
    filled = [Filled.of(columns, name, recipe) for name in names]
    schema = Schema(tuple(own.column for own in filled))
    values = np.column_stack([own.values[rows] for own in filled])
    return Focused(Focus(values, schema.categorical), schema, filled[0])
