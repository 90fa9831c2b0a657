"""The JGEFW objective (Zhang and Zhang, 2021), in the notation of doc/method.md.

    sum_ij e_ij S_ij  +  sum_i alpha_i ||S_i||^2  +  2 beta tr(F'LF)
        +  gamma ||X Omega W - H F Lambda||^2

The paper has one alpha for all rows, and Lambda = I.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..linalg.centred import Centred
from ..progress import Terms
from .graph import Neighbourhood, degrees


class Steps(NamedTuple):
    """The steps of power iteration in one update of F, and of W."""

    embedding: int = 10
    projection: int = 10


@dataclass(frozen=True)
class Problem:
    """What stays fixed during a fit. `emphasis` is the diagonal of Lambda."""

    X: Centred
    neighbourhood: Neighbourhood
    emphasis: np.ndarray
    beta: float
    gamma: float
    steps: Steps = Steps()

    def target(self, F: np.ndarray) -> np.ndarray:
        """H F Lambda."""
        return (F - F.mean(axis=0)) * self.emphasis

    def prediction(self, W: np.ndarray, omega: np.ndarray) -> np.ndarray:
        """X Omega W."""
        active = np.flatnonzero(omega)
        if 3 * len(active) > len(omega):
            return self.X.dot(omega[:, None] * W)
        return replace(self.X, gram=None).columns(active).dot(omega[active, None] * W[active])


@dataclass(frozen=True)
class State:
    """The unknowns. S holds, for each row, the weights of its links to its candidates."""

    S: np.ndarray
    F: np.ndarray
    W: np.ndarray
    omega: np.ndarray


def objective(problem: Problem, state: State) -> Terms:
    near = problem.neighbourhood
    residual = problem.prediction(state.W, state.omega) - problem.target(state.F)
    S, F = near.matrix(state.S), state.F
    roughness = np.vdot(F, degrees(S)[:, None] * F - S @ F)
    return Terms(
        distance=float(np.vdot(near.distances, state.S)),
        regularity=float(near.alpha @ (state.S**2).sum(axis=1)),
        embedding=float(2 * problem.beta * max(roughness, 0)),
        regression=float(problem.gamma * np.vdot(residual, residual)),
    )
