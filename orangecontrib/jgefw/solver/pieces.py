"""The rank constraint of Nie, Wang and Huang (2014): the graph must fall into c pieces.

It has c pieces if its Laplacian has c eigenvalues of zero, and then tr(F'LF) is zero. So beta is
raised until that holds. The regression takes no part, and F's update is then exact.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

from ..linalg.centered import Centered
from ..progress import SILENT, Reporter
from .graph import Neighborhood, laplacian
from .model import Problem, State
from .updates import update_graph

_MAX_ROUNDS = 40
# Beta falls by less than it rises, so that it never returns to a value that failed.
_FIRST_BETA, _RISE, _FALL = 4, 3, 1 / 2
_SPARE = 4
_FIRST_STEPS, _LATER_STEPS = 4, 2


def cut_into(count: int, near: Neighborhood, report: Reporter = SILENT) -> np.ndarray:
    """Each row's piece. The graph may have more to begin with, or never reach the count."""
    n, near = len(near.alpha), near.in_units_of_alpha()
    problem = Problem(Centered.of(np.zeros((n, 1))), near, np.ones(count), _FIRST_BETA, gamma=0)
    graph = near.matrix(near.first_links)
    start = np.random.default_rng(0).standard_normal((n, min(count + _SPARE, n)))
    smooth = _smoothest(graph, start, _FIRST_STEPS)
    state = State(near.first_links, smooth[:, :count], np.zeros((1, count)), np.ones(1))
    n_pieces, piece = connected_components(graph, directed=False)
    report.show(problem, state)
    for _ in range(_MAX_ROUNDS if n_pieces < count else 0):
        report.stop_if_asked()
        if n_pieces < count:
            smooth = _smoothest(graph, smooth, _LATER_STEPS)
            state = replace(state, F=smooth[:, :count])
        report.show(problem, state)
        state = replace(state, S=update_graph(problem, state))
        report.show(problem, state)
        n_pieces, piece = connected_components(graph := near.matrix(state.S), directed=False)
        if n_pieces != count:
            problem = replace(problem, beta=problem.beta * (_RISE if n_pieces < count else _FALL))
        report.show(problem, state)
        if n_pieces == count:
            break
    return piece


def _smoothest(S: sparse.csr_array, F: np.ndarray, steps: int) -> np.ndarray:
    """The Laplacian's lowest eigenvectors, by inverse iteration from F.

    Along a long, thin shape, power iteration would need thousands of steps.
    """
    L, before = laplacian(S), F
    shifted = sparse.csc_array(L + 1e-7 * sparse.eye_array(len(F)))
    factors = splu(shifted, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    for _ in range(steps):
        F = np.linalg.qr(factors.solve(F))[0]
    turned = F @ np.linalg.eigh(F.T @ (L @ F))[1]
    return turned * np.where(np.einsum("ij,ij->j", turned, before) < 0, -1, 1)
