"""The rule for our own outputs, which a file that was saved and read again has as features."""

import re
from collections.abc import Iterator
from itertools import groupby

from Orange.data import Variable

from ...progress import Reporter
from .findings import CHECK_NEXT, CLUSTER, CONFIDENCE, PROBABLE, SCORE, Finding, Findings, LeftOut
from .schema import Role
from .summary import Summary

_NAMES = CLUSTER, PROBABLE.format(".+"), CONFIDENCE, CHECK_NEXT, SCORE.format(".+")
_OWN_NAME = re.compile(rf"({'|'.join(_NAMES)})( \(\d+\))?")


def own_columns(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    """They stand side by side from Cluster on, and one of them gives the others away."""
    variables = table.variables
    for is_named, run in groupby(range(len(variables)), lambda j: bool(_name(variables[j]))):
        columns = list(run)
        names = [_name(variables[j]) for j in columns] if is_named else []
        columns = columns[names.index(CLUSTER) :] if CLUSTER in names else columns
        if is_named and (CHECK_NEXT in names or _is_numbered(variables[columns[0]])):
            features = (j for j in columns if j < table.X.shape[1])
            yield from (LeftOut(j, "added by JGEFW", role=Role.ID) for j in features)


def _name(variable: Variable) -> str:
    match = _OWN_NAME.fullmatch(variable.name)
    return match[1] if match else ""


def _is_numbered(cluster: Variable) -> bool:
    return any(re.fullmatch(r"C\d+", group) for group in getattr(cluster, "values", ()))
