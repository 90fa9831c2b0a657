"""The noise screen: which variables are related to any other, and so worth fitting."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy.stats import false_discovery_control

from ..preparation.prepared import Prepared
from ..progress import SILENT, Reporter
from ..tuning import CURVES_PART, FALSE_DISCOVERY_RATE, MIN_INDEPENDENT_ROWS
from .curves import MAX_CURVED, curve_test, heap_test
from .dependence import many_links_test, one_link_test
from .evidence import Evidence, derived, gather_evidence, is_common
from .relations import Kind, Relation, find_relations

_MAX_PAIRED = 2000
# Storey's rule estimates the noise from the p-values above this, and so rejects none of them.
_STOREY_CUT = 0.5


class Status(IntEnum):
    """From the least trusted up. A name in lower case is the public spelling."""

    ADJUSTED = 0
    CONSTANT = 1
    RARE = 2
    NOISE = 3
    UNTESTED = 4
    RELATED = 5


@dataclass(frozen=True)
class Screening:
    """The arrays have an entry for each variable of the table.

    The `candidates` compete for the first places. They are the trusted variables, or the best
    that there are. Those that are `fitted` shape the structure, which copies and totals do not.
    """

    status: np.ndarray
    candidates: np.ndarray
    fitted: np.ndarray
    relations: tuple[Relation, ...]

    @property
    def computed(self) -> np.ndarray:
        """Totals, bands and codes, and their copies. They yield to what they are made from."""
        computed = np.zeros(len(self.status), dtype=bool)
        for relation in self.relations:
            if relation.kind in (Kind.SUM, Kind.MEAN, Kind.FORMULA):
                computed[relation.variable] = True
            elif relation.kind is Kind.COPY:
                computed[relation.variable] = computed[relation.sources[0]]
        return computed


def screen(
    prepared: Prepared,
    enabled: bool,
    rng: np.random.Generator,
    report: Reporter = SILENT,
    relations: tuple[Relation, ...] | None = None,
) -> Screening:
    """`relations` hold in any rows, and need not be sought again in a part of the table."""
    unit = prepared.unit
    n = unit.matrix.shape[0]
    status = np.full(prepared.n_variables, Status.CONSTANT)
    status[prepared.adjusted] = Status.ADJUSTED
    status[unit.variable] = Status.UNTESTED
    if not enabled or n < MIN_INDEPENDENT_ROWS or len(unit.starts) < 2:
        varying = status == Status.UNTESTED
        return Screening(status, varying, varying, ())

    if relations is None:
        relations = find_relations(prepared, report.part(0, 0.1))
    evidence = gather_evidence(prepared, relations, rng)
    tested, related = _test(evidence, report.part(0.1, 1))
    by_heaps = not related.any()
    related |= _with_heaps(evidence, tested, related)
    status[unit.variable] = Status.RARE
    # Too seldom unusual in the rows that were tested, these follow the rest of the table.
    common = unit.variable[is_common(unit.support, n)]
    status[common] = Status.UNTESTED if related.any() else Status.NOISE
    status[tested] = np.where(related, Status.RELATED, Status.NOISE)
    for relation in relations:
        if relation.kind is not Kind.CHOICE:
            status[relation.variable] = status[list(relation.sources)].max()

    # It takes two to be related, but one can have heaps.
    lowest = min(np.sort(status)[-1 if by_heaps and related.any() else -2], Status.UNTESTED)
    candidates = status >= max(lowest, Status.RARE)
    fitted = candidates.copy()
    fitted[derived(relations)] = False
    return Screening(status, candidates, fitted if fitted.sum() > 1 else candidates, relations)


def _with_heaps(evidence: Evidence, tested: np.ndarray, related: np.ndarray) -> np.ndarray:
    """Among related columns, a lone one with heaps of its own is too often an artifact."""
    others = evidence.columns(np.isin(evidence.variable, tested[~related]))
    if not len(others.variable):
        return np.zeros_like(related)
    p = false_discovery_control(heap_test(others))
    heaped = np.isin(tested, others.variable[p <= FALSE_DISCOVERY_RATE])
    return heaped & (heaped.sum() > 1 or not related.any())


def _test(evidence: Evidence, report: Reporter) -> tuple[np.ndarray, np.ndarray]:
    """The variables that were tested, and which of them are related."""
    tested, owner = np.unique(evidence.variable, return_inverse=True)
    if len(np.unique(evidence.family)) < 2:
        return tested, np.zeros(len(tested), dtype=bool)
    Z, family = evidence.matrix.with_gram_if_small(), evidence.family

    def per_variable(p: np.ndarray) -> np.ndarray:
        least = np.ones(len(tested))
        np.minimum.at(least, owner, p)
        return -np.expm1(np.bincount(owner) * np.log1p(-np.minimum(least, 1 - 1e-9)))

    reference = np.ones(len(owner), dtype=bool)
    p_many = per_variable(many_links_test(Z, family, reference, report.part(0, 0.6)))
    noise_share = min(1, (1 + (p_many > _STOREY_CUT).sum()) / (1 - _STOREY_CUT) / len(tested))

    def discoveries(p: np.ndarray) -> np.ndarray:
        q = noise_share * false_discovery_control(p.clip(0, 1))
        return (q <= FALSE_DISCOVERY_RATE) & (p <= _STOREY_CUT)

    doubtful = ~discoveries(2 * p_many)
    p_one = np.ones(len(tested))
    if doubtful.any():
        p_one = _pair_p_values(evidence, tested, p_many[owner], doubtful, report.part(0.6, 0.8))
    related = discoveries(2 * np.minimum(p_many, p_one))
    # A reference with less noise in it makes a sharper test.
    for _ in range(2):
        if not 2 < related.sum() < len(tested) / 2 or np.array_equal(reference, related[owner]):
            break
        reference = related[owner]
        p_many = per_variable(many_links_test(Z, family, reference, report.paused(0.8)))
        related = discoveries(2 * np.minimum(p_many, p_one))
    return tested, related


def _pair_p_values(
    evidence: Evidence,
    tested: np.ndarray,
    p_many: np.ndarray,
    doubtful: np.ndarray,
    report: Reporter,
) -> np.ndarray:
    """Pairs cost d squared, so only the likeliest columns are paired, and only if in doubt."""
    d, in_doubt = len(p_many), doubtful[np.searchsorted(tested, evidence.variable)]
    chosen = np.sort(np.lexsort((p_many, ~in_doubt))[:_MAX_PAIRED])
    paired = evidence if len(chosen) == d else evidence.columns(chosen)
    p_paired = one_link_test(paired.matrix.densified(), paired.family, in_doubt[chosen], report)
    p_paired *= np.maximum(d - np.bincount(paired.family)[paired.family], 1)
    if d <= MAX_CURVED:
        p_paired = 2 * np.minimum(p_paired, CURVES_PART * curve_test(evidence, in_doubt))
    owner, p = np.searchsorted(tested, paired.variable), np.ones(len(tested))
    np.minimum.at(p, owner, p_paired * np.bincount(owner)[owner])
    return p
