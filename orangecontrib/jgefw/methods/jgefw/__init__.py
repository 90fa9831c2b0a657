"""JGEFW: the estimator, and the stages of its fit."""

from .estimator import JGEFW

__all__ = ["JGEFW"]
