"""The rule for our own outputs, which a file that was saved and read again has as features."""

import re
from collections.abc import Iterator
from itertools import groupby

from Orange.data import Variable

from ...progress import Reporter
from .findings import (
    CHECK_NEXT,
    CLUSTER,
    CONFIDENCE,
    PROBABLE,
    SCORE,
    UNUSUAL,
    Finding,
    Findings,
    LeftOut,
)
from .schema import Role
from .summary import Summary

_NAMES = CLUSTER, PROBABLE.format(".+"), CONFIDENCE, CHECK_NEXT, SCORE.format(".+"), UNUSUAL
_OWN_NAME = re.compile(rf"({'|'.join(_NAMES)})( \(\d+\))?")


def own_columns(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    """They stand side by side, from Cluster to Unusual or Check next."""
    names = [*map(_name, table.variables)]
    for is_named, run in groupby(range(len(names)), lambda j: bool(names[j])):
        columns = list(run) if is_named else []
        telling = [j for j in columns if _gives_away(names[j], table.variables[j])]
        first = next((j for j in columns if names[j] == CLUSTER), 0)
        last = max((j for j in telling if names[j] != CLUSTER), default=len(names))
        for j in columns if telling else ():
            if first <= j <= last and j < table.X.shape[1]:
                yield LeftOut(j, "added by JGEFW", role=Role.ID)


def is_own_name(name: str) -> bool:
    return bool(_OWN_NAME.fullmatch(name))


def _name(variable: Variable) -> str:
    match = _OWN_NAME.fullmatch(variable.name)
    return match[1] if match else ""


def _gives_away(name: str, variable: Variable) -> bool:
    values = getattr(variable, "values", ())
    if name == CLUSTER:
        return any(re.fullmatch(r"C\d+", group) for group in values)
    return name == CHECK_NEXT or (name == UNUSUAL and bool(values) and {*values} <= {"no", "yes"})
