"""Self-learning by the nearest neighbour, with each distance computed once."""

import numpy as np

from nsl._solver.jit import compiled
from nsl._solver.kernel import BLOCK_ENTRIES
from nsl._solver.points import Layout, SplitPoints
from nsl._typing import Array, Matrix

# Rows of distances are computed ahead of their turn, in this many entries at most.
_MAX_ENTRIES = 8 * BLOCK_ENTRIES
_MAX_AHEAD = 512


def spread_labels(X: Matrix, labels: Array, order: Array | None) -> Array:
    """Replace each -1 in `labels` by the label of the nearest row that has one by then.

    Rows take their turn in `order` or, without one, nearest first, as in Prim's algorithm.
    Returns the order taken.
    """
    points = SplitPoints.of(X, Layout.of(X, centred=True))
    n_rows, known = len(labels), np.flatnonzero(labels >= 0)
    is_random = order is not None
    queue = np.concatenate([known, np.flatnonzero(labels < 0) if order is None else order])
    n_fixed = n_rows if is_random else len(known)
    distances, is_done = np.full(n_rows, np.inf), np.zeros(n_rows, bool)
    n_slots = min(max(_MAX_ENTRIES // n_rows, 1), n_rows)
    products, slot_of = np.empty((n_slots, n_rows)), np.full(n_rows, -1)
    is_known, n_done = labels >= 0, 0
    while True:
        state = (labels, is_known, is_done, distances, queue, n_fixed)
        n_done = _take_turns(*state, n_done, products, slot_of, points.squared_norms)
        if n_done == n_rows:
            return queue[len(known) :]
        # Compute the row whose turn it is, and those likely to follow it.
        likely = queue[n_done:n_fixed] if n_done < n_fixed else _by_distance(distances, is_done)
        batch = likely[slot_of[likely] < 0][: min(_MAX_AHEAD, -(-n_slots // 4))]
        slot_of[is_done] = -1
        holders = np.flatnonzero(slot_of >= 0)
        slot_of[holders[np.argsort(distances[holders])[n_slots - len(batch) :]]] = -1
        slot_of[batch] = np.setdiff1d(np.arange(n_slots), slot_of)[: len(batch)]
        products[slot_of[batch]] = points.take(batch).inner(points)


def _by_distance(distances: Array, is_done: Array) -> Array:
    waiting = np.flatnonzero(~is_done)
    return waiting[np.argsort(distances[waiting], kind="stable")]


@compiled
def _take_turns(
    labels: Array,
    is_known: Array,
    is_done: Array,
    distances: Array,
    queue: Array,
    n_fixed: int,
    n_done: int,
    products: Array,
    slot_of: Array,
    squared_norms: Array,
) -> int:
    """Let rows pass their label on until one's inner products are missing; count those done."""
    for turn in range(n_done, len(labels)):
        if turn >= n_fixed:
            nearest = -1
            for i in range(len(labels)):
                if not is_done[i] and (nearest < 0 or distances[i] < distances[nearest]):
                    nearest = i
            queue[turn] = nearest
        row = queue[turn]
        if slot_of[row] < 0:
            return turn
        is_done[row] = True
        for i in range(len(labels)):
            distance = squared_norms[row] + squared_norms[i] - 2 * products[slot_of[row], i]
            if distance < distances[i] and not (is_done[i] or is_known[i]):
                distances[i], labels[i] = distance, labels[row]
    return len(labels)
