"""The plain SVMs of many pairs of classes in one compiled call: on small ones, Python is the cost.

This is SMO on all of a pair's variables, which gets a kernel row when it first needs it. A pair
that outlasts its few steps is left for `Solver` to finish.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nsl._solver import narrow
from nsl._solver.dual import loss
from nsl._solver.jit import compiled, inlined
from nsl._solver.kernel import Formula, Kernel, apply_to_row
from nsl._solver.optimality import measure
from nsl._solver.smo import Block, best_partner, index_of, move, offsets, update_and_scan
from nsl._solver.solver import patience_for
from nsl._solver.workspace import Demand, Workspace
from nsl._typing import Array

# Limits on all rows and on those of a pair, within which the whole matrix is quick to compute.
_MAX_ROWS, _MAX_PAIR_ROWS = 1200, 400
# Limits on the features, and on a pair's operations for one kernel row (20 for an exponential).
_MAX_WIDTH, _MAX_ROW_COST = 128, 300_000
# A pair gets this many visits to a variable. Computing a kernel value counts as one for every so
# many features.
_MAX_VISITS, _FEATURES_PER_VISIT = 5 * 10**6, 16
# `Solver` is quicker on all but easy pairs where rows are dear, or cheap to it as well. Those get
# fewer visits, and must halve their first violation of 2 early on.
_FEW_VISITS, _TRIAL_SHARE = 15 * 10**5, 0.15
_CACHE_BYTES = 2**23
# After this many pairs, control returns to Python and to Ctrl-C.
_PAIRS_PER_CALL = 64


class Source(NamedTuple):
    """Where kernel rows come from: the Gram matrix if `stored`, else the transposed features."""

    stored: bool
    values: Array
    formula: Formula
    terms: Array
    #: The size of the rounding error in one kernel value.
    rounding: float
    max_visits: int
    max_bytes: int

    @classmethod
    def of(cls, space: Workspace, kernel: Kernel, rows: Array, counts: Array) -> "Source | None":
        """Prepare `rows`, sorted into classes of these `counts`; None if `Solver` is quicker."""
        pair_rows, width = sum(sorted(counts.tolist())[-2:]), space.X.shape[1]
        is_small = len(rows) <= _MAX_ROWS and pair_rows <= _MAX_PAIR_ROWS
        is_cheap = width <= _MAX_WIDTH and pair_rows * (width + 20) <= _MAX_ROW_COST
        is_narrow, is_shared = width <= narrow.MAX_WIDTH, space.demand == Demand.MANY_KERNELS
        room = int(min(space.max_bytes, _CACHE_BYTES))
        if is_cheap and not (is_shared or callable(kernel.name)) and (is_narrow or not is_small):
            points = space.dense_points(kernel)
            columns, terms = points.dense.T.take(rows, axis=1), kernel.terms(points)[rows]
            visits = _MAX_VISITS if is_narrow and kernel.name != "linear" else _FEW_VISITS
            formula = kernel.formula(points.dtype)
            return cls(False, columns, formula, terms, kernel.rounding(points), visits, room)
        if not is_small or (is_shared and len(counts) == 2):  # One pair gains more by a warm start.
            return None
        gram = space.gram(kernel, False)
        K = gram.block(rows)
        return cls(True, K, kernel.formula(K.dtype), K[0], gram.rounding, _MAX_VISITS, room)


class Attempt(NamedTuple):
    """How far one pair got. Its `members` index the source's rows."""

    members: Array
    beta: Array
    intercept: float
    objective: float
    n_steps: int
    #: Infinite if rounding could have hidden it.
    violation: float


def attempt_pairs(
    source: Source, counts: Array, pairs: Array, cost: Array, tol: float, max_steps: int
) -> Iterator[Attempt]:
    """Give a few steps to each of the `pairs` of classes, which have `counts` rows."""
    ends, sizes = counts.cumsum(), counts[pairs]
    spans = np.stack([ends[pairs] - sizes, sizes], axis=-1)
    max_steps = min(max_steps, patience_for(int(sizes.sum(axis=1).max())))
    for first in range(0, len(pairs), _PAIRS_PER_CALL):
        starts, members, beta, figures = _attempt_pairs(
            source, spans[first : first + _PAIRS_PER_CALL], cost, tol, max_steps
        )
        for (a, b), (intercept, objective, n_steps, violation) in zip(
            pairwise(starts.tolist()), figures.tolist(), strict=True
        ):
            yield Attempt(members[a:b], beta[a:b], intercept, objective, int(n_steps), violation)


@compiled
def _attempt_pairs(
    source: Source, spans: Array, cost: Array, tol: float, max_steps: int
) -> tuple[Array, Array, Array, Array]:
    """`spans` has, by pair and then by class, the first row and the number of rows."""
    starts, figures = np.zeros(len(spans) + 1, np.int64), np.empty((len(spans), 4))
    for pair in range(len(spans)):
        starts[pair + 1] = starts[pair] + spans[pair, 0, 1] + spans[pair, 1, 1]
    all_members, all_beta = np.empty(starts[-1], np.int64), np.zeros(starts[-1])
    diagonal = _diagonal(source)
    for pair in range(len(spans)):
        members = all_members[starts[pair] : starts[pair + 1]]
        beta = all_beta[starts[pair] : starts[pair + 1]]
        n, n_negative = len(beta), spans[pair, 0, 1]
        y, residual, table = np.empty(n), np.empty(n), np.empty((3, n))
        lower, upper, kink = np.empty(n), np.empty(n), np.zeros(n)
        for i in range(n):
            row = spans[pair, 0, 0] + i if i < n_negative else spans[pair, 1, 0] + i - n_negative
            members[i], table[2, i] = row, diagonal[row]
            residual[i] = y[i] = -1 if i < n_negative else 1
            lower[i], upper[i] = min(y[i] * cost[row], 0), max(y[i] * cost[row], 0)
            table[0, i], table[1, i] = offsets(0.0, lower[i], upper[i], 0.0)

        n_slots = max(min(source.max_bytes // (n * source.values.itemsize), n), 2)
        cache = np.empty((n_slots, n), source.values.dtype)
        block = Block(cache, beta, residual, lower, upper, kink, starts)
        n_steps = _descend(source, members, n_negative, block, table, 0.9 * tol, max_steps)

        state = measure(beta, residual, lower, upper, kink, np.zeros(n, np.int64), 1, False)
        objective, squared_norm = loss(state[1], lower, upper, kink), 0.0
        for i in range(n):
            objective += beta[i] * (y[i] - residual[i]) / 2
            squared_norm += beta[i] ** 2
        figures[pair, 0], figures[pair, 1], figures[pair, 2] = state[5][0], objective, n_steps
        figures[pair, 3] = state[0] if source.rounding * squared_norm**0.5 <= tol else np.inf
    return starts, all_members, all_beta, figures


@inlined
def _descend(
    source: Source,
    members: Array,
    n_negative: int,
    block: Block,
    table: Array,
    tol: float,
    max_steps: int,
) -> int:
    """Run SMO with ``block.K`` as a cache of rows, and return the steps taken."""
    cache, residual, n = block.K, block.residual, len(members)
    slot_of, owner = np.empty(n, np.int64), np.empty(len(cache), np.int64)
    for i in range(n):
        slot_of[i], cache[0, i] = -1, 0
    chosen, slots = np.zeros(2, np.int64), np.zeros(2, np.int64)
    step, n_steps, n_loaded = 0.0, 0, 0
    load_cost = 0 if source.stored else len(source.values) // _FEATURES_PER_VISIT
    while True:
        top, bottom = update_and_scan(cache, residual, table, 0, n, slots[0], slots[1], step)
        spent = n * (n_steps + load_cost * n_loaded) / source.max_visits
        is_hard = source.max_visits == _FEW_VISITS and spent > _TRIAL_SHARE and top - bottom > 1
        if top - bottom <= tol or n_steps >= max_steps or spent >= 1 or is_hard:
            return n_steps
        for side in range(2):
            i = index_of(top)
            if side == 1:
                i = best_partner(cache[slots[0]], residual, table, 0, n, i)
            if slot_of[i] < 0:
                if side == 1 and n_loaded % len(cache) == slots[0]:
                    n_loaded += 1  # The oldest row is in use.
                slot = n_loaded % len(cache)
                if n_loaded >= len(cache):
                    slot_of[owner[slot]] = -1
                _load(source, members[i], members[0], cache[slot, :n_negative])
                _load(source, members[i], members[n_negative], cache[slot, n_negative:])
                slot_of[i], owner[slot] = slot, i
                n_loaded += 1
            chosen[side], slots[side] = i, slot_of[i]
        step = move(block, table, chosen[0], chosen[1], cache[slots[0], chosen[1]])
        n_steps += 1


@inlined
def _load(source: Source, row: int, start: int, out: Array) -> None:
    """Fill `out` with a row of the Gram matrix, from column `start` on."""
    stored, values, formula, terms = source[:4]
    if stored:
        for j in range(len(out)):
            out[j] = values[row, np.uint64(start + j)]
    else:
        narrow.kernel_row(formula, values[:, row], terms[row], values, terms, start, out)


@inlined
def _diagonal(source: Source) -> Array:
    stored, values, formula = source[:3]
    diagonal = np.zeros(values.shape[1], values.dtype)
    if stored:
        for i in range(len(diagonal)):
            diagonal[i] = values[i, i]
        return diagonal
    if not formula.is_rbf:  # To an RBF, every point might as well be at the origin.
        for k in range(len(values)):
            for i in range(len(diagonal)):
                diagonal[i] += values[k, i] ** 2
    apply_to_row(diagonal, formula, diagonal.dtype.type(0), np.zeros_like(diagonal))
    return diagonal
