"""The SVMs of all pairs of classes in one compiled call: when they are tiny, Python is the cost."""

from typing import NamedTuple

import numpy as np

from nsl._solver.dual import loss
from nsl._solver.jit import compiled, inlined
from nsl._solver.optimality import measure
from nsl._solver.smo import Block, smo
from nsl._typing import Array

#: Limits on all rows and on those of one class, within which a call stays quick and small.
MAX_ROWS, MAX_CLASS_ROWS = 1200, 200
_STEPS_PER_VARIABLE = 30


class Batch(NamedTuple):
    """Pair p has ``members[starts[p]:starts[p + 1]]``, and `beta` likewise."""

    starts: Array
    members: Array
    beta: Array
    #: By pair: the intercept, primal objective, number of steps, violation, and norm of beta.
    figures: Array


def solve_pairs(K: Array, counts: Array, cost: Array, tol: float, max_steps: int) -> Batch:
    """Give each pair a few steps per variable. Rows are sorted by class, which have `counts`."""
    return Batch(*_solve_pairs(K, np.append(0, counts.cumsum()), cost, tol, max_steps))


@compiled
def _solve_pairs(
    K: Array, ends: Array, cost: Array, tol: float, max_steps: int
) -> tuple[Array, Array, Array, Array]:
    n_classes = len(ends) - 1
    figures = np.empty((n_classes * (n_classes - 1) // 2, 5))
    starts = np.zeros(len(figures) + 1, np.int64)
    members = np.empty((n_classes - 1) * len(K), np.int64)
    all_beta, pair = np.zeros(len(members)), 0
    for first in range(n_classes):
        for second in range(first + 1, n_classes):
            n_first = ends[first + 1] - ends[first]
            n = n_first + ends[second + 1] - ends[second]
            starts[pair + 1] = starts[pair] + n
            rows = members[starts[pair] : starts[pair + 1]]
            beta = all_beta[starts[pair] : starts[pair + 1]]
            y, residual, block = np.empty(n), np.empty(n), np.empty((n, n), K.dtype)
            lower, upper, kink = np.zeros(n), np.zeros(n), np.zeros(n)
            for i in range(n):
                if i < n_first:
                    rows[i], y[i], lower[i] = ends[first] + i, -1, -cost[ends[first] + i]
                else:
                    rows[i] = ends[second] + i - n_first
                    y[i], upper[i] = 1, cost[rows[i]]
                residual[i] = y[i]
                _copy(K[rows[i], ends[first] : ends[first + 1]], block[i, :n_first])
                _copy(K[rows[i], ends[second] : ends[second + 1]], block[i, n_first:])

            whole = np.zeros(2, np.int64)
            whole[1], steps = n, min(_STEPS_PER_VARIABLE * n, max_steps)
            taken = smo(Block(block, beta, residual, lower, upper, kink, whole), 0.9 * tol, steps)
            state = measure(beta, residual, lower, upper, kink, np.zeros(n, np.int64), 1, False)
            objective, squared_norm = loss(state[1], lower, upper, kink), 0.0
            for i in range(n):
                objective += beta[i] * (y[i] - residual[i]) / 2
                squared_norm += beta[i] ** 2
            # At its cap, SMO leaves the residual one step behind.
            violation = state[0] if taken < steps else np.inf
            found = (state[5][0], objective, float(taken), violation, squared_norm**0.5)
            for k in range(5):
                figures[pair, k] = found[k]
            pair += 1
    return starts, members, all_beta, figures


@inlined
def _copy(source: Array, out: Array) -> None:
    for j in range(len(source)):
        out[j] = source[j]
