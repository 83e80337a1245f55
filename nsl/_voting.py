"""More than two classes, for every formulation: one against one, then by votes."""

from functools import cache
from itertools import combinations

import numpy as np

from nsl._typing import Array

# Temporaries of this size stay in the processor's cache.
_BLOCK_ENTRIES = 2**15


@cache
def class_pairs(n_classes: int) -> tuple[tuple[int, int], ...]:
    return tuple(combinations(range(n_classes), 2))


def vote(values: Array, n_classes: int) -> Array:
    """Turn decision values by pair (last axis) into one for two classes, else one per class.

    A class's value is its number of wins, plus less than a third of a win for their margins.
    """
    if n_classes == 2:
        return values[..., 0]
    sides = np.zeros((values.shape[-1], n_classes))
    first, second = np.transpose(class_pairs(n_classes))
    sides[np.arange(len(sides)), first], sides[np.arange(len(sides)), second] = -1, 1
    rows = values.reshape(-1, len(sides))
    scores = np.empty((len(rows), n_classes))
    step = max(_BLOCK_ENTRIES // len(sides), 1)
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        wins, margins = (block > 0).astype(np.float64) @ sides, block @ sides
        scores[start : start + step] = wins + margins / (3 * (np.abs(margins) + 1))
    scores += (sides < 0).sum(axis=0)
    return scores.reshape(*values.shape[:-1], n_classes)


def winners(decisions: Array, n_classes: int) -> Array:
    """Return the index of the class that the result of `vote` predicts."""
    return (decisions > 0).astype(np.intp) if n_classes == 2 else decisions.argmax(axis=-1)
