"""Parameter and size checks for the selectors that JGEFW is compared with."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from .base import TooLarge


def check_counts(selector: Any, *names: str) -> None:
    for name in names:
        check_scalar(getattr(selector, name), name, Integral, min_val=1)


def check_weights(selector: Any, *names: str) -> None:
    for name in names:
        value = getattr(selector, name)
        if not (isinstance(value, Real) and 0 < float(value) < np.inf):
            raise ValueError(f"{name} must be a finite number above 0, not {value!r}.")


def check_n_clusters(n_clusters: int | str) -> None:
    if n_clusters != "auto" and not (isinstance(n_clusters, Integral) and int(n_clusters) >= 1):
        raise ValueError(
            f'n_clusters must be "auto" or a whole number above 0, not {n_clusters!r}.'
        )


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise TooLarge(
            f"The table has {count:,} {what}, and this method takes at most {limit:,}. "
            "Take a sample of the rows or remove columns first."
        )
