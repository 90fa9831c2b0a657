"""The first stage of every fit and check, so that all of them judge the same table."""

from dataclasses import dataclass

import numpy as np

from ..linalg.centred import Matrix
from ..progress import Reporter
from .encoding import Encoded, Encoder
from .repeats import informative_rows, sample_rows


@dataclass(frozen=True)
class Prepared:
    """`encoded` has the `rows` of the `sampled` rows, and `equal_row` each one's place in it."""

    encoder: Encoder
    encoded: Encoded
    sampled: np.ndarray
    rows: np.ndarray
    equal_row: np.ndarray


def prepare(
    X: Matrix,
    categorical: np.ndarray,
    standardize: bool,
    max_rows: int,
    rng: np.random.Generator,
    report: Reporter,
) -> Prepared:
    sampled = sample_rows(X.shape[0], max_rows, rng)
    sample = X[sampled] if len(sampled) < X.shape[0] else X
    encoder = Encoder(sample, categorical, standardize, report.part(0, 0.5))
    encoded = encoder.encode(sample, report.part(0.5, 1))
    rows, equal_row = informative_rows(encoded.matrix, report.paused(1))
    return Prepared(encoder, encoded.rows(rows), sampled, rows, equal_row)
