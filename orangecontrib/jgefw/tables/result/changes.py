"""How a column of a later table differs from the one that a result was learned from."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from Orange.data import Table

from ..notices import counted, named, quoted
from ..reading.recoding import labeled
from ..reading.schema import Column

# Answers are wrong once a column is lost in so many rows, and in this share of them.
_FEWEST_LOST, _SHARE_LOST = 10, 0.1


@dataclass(frozen=True)
class Change:
    """A `sentence` on a column, if there is anything to say. It may make the answers wrong."""

    column: Column
    sentence: str = ""
    is_grave: bool = False


def find_change(column: Column, table: Table) -> Change:
    name = quoted(column.name)
    if (found := column.cells(table)) is None:
        why = "was rescaled, as by Normalize" if column.name in table.domain else "is absent"
        return Change(column, f"{name} {why}.", True)
    places, labels = labeled(found[0], found[1][np.isnan(column.read(table))])
    lost = Counter(labels[i] for i in places if not column.recoding.means_gap(labels[i]))
    if not lost:
        return Change(column)
    cells = counted(lost.total(), "cell")
    sentence = f"{name} has {cells} that cannot be read as before: {named([*lost])}."
    return Change(column, sentence, lost.total() >= max(_FEWEST_LOST, _SHARE_LOST * len(table)))
