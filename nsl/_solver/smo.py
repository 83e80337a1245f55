"""Sequential minimal optimisation on a block of the Gram matrix that is held in memory.

Each step moves a pair of variables, chosen by the second-order rule of Fan, Chen and Lin (2005).
The loops over variables have no branches, so they vectorise: a variable that cannot move gets a
huge offset, and an arg max is a max over values that carry their index in their lowest bits.
"""

from typing import NamedTuple

import numpy as np

from nsl._solver.jit import compiled, inlined, larger, smaller
from nsl._typing import Array

#: Stands for infinity, whose bits cannot carry an index.
HUGE = 1e300
FLAT = 1e-30
_INDEX_BITS = 0xFFFF
#: A step that misses a bound by this share of its length missed it by rounding.
SNAP = 1e-11


class Block(NamedTuple):
    """A working set, sorted so that segment s is ``starts[s]:starts[s + 1]``."""

    K: Array
    beta: Array
    #: ``target - K beta``, up to an intercept.
    residual: Array
    lower: Array
    upper: Array
    kink: Array
    starts: Array


@inlined
def offsets(beta: float, lower: float, upper: float, kink: float) -> tuple[float, float]:
    """Return what turns a residual into the gain of raising beta, and the loss of lowering it."""
    rise = -kink if beta >= 0 else kink
    fall = kink if beta <= 0 else -kink
    return rise if beta < upper else -HUGE, fall if beta > lower else HUGE


@inlined
def tabulate(block: Block) -> Array:
    """Return three rows: both offsets of every variable, and the diagonal of K."""
    table = np.empty((3, len(block.beta)))
    for i in range(len(block.beta)):
        table[0, i], table[1, i] = offsets(
            block.beta[i], block.lower[i], block.upper[i], block.kink[i]
        )
        table[2, i] = block.K[i, i]
    return table


@inlined
def _tag(value: float, index: int) -> float:
    bits = np.float64(value).view(np.int64) & ~_INDEX_BITS
    return np.int64(bits | np.int64(index)).view(np.float64)


@inlined
def index_of(tagged: float) -> np.int64:
    return np.float64(tagged).view(np.int64) & _INDEX_BITS


@inlined
def update_and_scan(
    K: Array, residual: Array, table: Array, start: int, stop: int, i: int, j: int, step: float
) -> tuple[float, float]:
    """Account for a step from j to i, and return the best gain and the least loss, tagged."""
    top, bottom = -HUGE, HUGE
    for k in range(np.uint64(start), np.uint64(stop)):
        value = residual[k] - step * (np.float64(K[i, k]) - np.float64(K[j, k]))
        residual[k] = value
        top = larger(top, _tag(value + table[0, k], k))
        bottom = smaller(bottom, _tag(value + table[1, k], k))
    return top, bottom


@inlined
def best_partner(row: Array, residual: Array, table: Array, start: int, stop: int, i: int) -> int:
    """Return the variable whose fall, as i rises, lowers the objective most; `row` is K[i]."""
    gain, own = residual[i] + table[0, i], table[2, i]
    best = -HUGE
    for k in range(np.uint64(start), np.uint64(stop)):
        slope = max(gain - (residual[k] + table[1, k]), 0.0)
        curvature = max(own + table[2, k] - 2 * np.float64(row[k]), FLAT)
        best = larger(best, _tag(slope * slope / curvature, k))
    return index_of(best)


@inlined
def limit(bound: float, kink: float, offset: float) -> float:
    """Return where a move towards `bound` changes slope: there, or at the kink."""
    return 0.0 if kink > 0 and offset * bound > 0 else bound


@inlined
def land(beta: float, change: float, end: float) -> float:
    """Return beta + change, or exactly `end` if it gets there."""
    return end if abs(end - beta) <= abs(change) * (1 + SNAP) else beta + change


@inlined
def move(block: Block, table: Array, i: int, j: int, product: float) -> float:
    """Raise i and lower j by the best step, and return it; `product` is K[i, j]."""
    _, beta, residual, lower, upper, kink, _ = block
    slope = (residual[i] + table[0, i]) - (residual[j] + table[1, j])
    curvature = max(table[2, i] + table[2, j] - 2 * np.float64(product), FLAT)
    ceiling = limit(upper[i], kink[i], table[0, i])
    floor = limit(lower[j], kink[j], table[1, j])
    step = min(slope / curvature, ceiling - beta[i], beta[j] - floor)
    beta[i], beta[j] = land(beta[i], step, ceiling), land(beta[j], -step, floor)
    table[0, i], table[1, i] = offsets(beta[i], lower[i], upper[i], kink[i])
    table[0, j], table[1, j] = offsets(beta[j], lower[j], upper[j], kink[j])
    return step


@compiled
def smo(block: Block, tol: float, max_steps: int) -> int:
    """Improve ``block.beta`` to within `tol` of optimality; return the steps taken."""
    K, residual, starts = block.K, block.residual, block.starts
    table = tabulate(block)
    i = j = np.int64(0)
    step = 0.0
    for n_steps in range(max_steps):
        worst, best, segment = tol, 0.0, -1
        for s in range(len(starts) - 1):
            top, bottom = update_and_scan(K, residual, table, starts[s], starts[s + 1], i, j, step)
            if top - bottom > worst:
                worst, best, segment = top - bottom, top, s
        if segment < 0:
            return n_steps
        i = index_of(best)
        j = best_partner(K[i], residual, table, starts[segment], starts[segment + 1], i)
        step = move(block, table, i, j, K[i, j])
    return max_steps
