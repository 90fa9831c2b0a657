"""Judging a selection: against known classes, as the paper does, or without them."""

from .experiment import Experiment
from .metrics import clustering_accuracy, normalized_mutual_information
from .search import grid_search

__all__ = ["Experiment", "clustering_accuracy", "grid_search", "normalized_mutual_information"]
