"""More than two classes, for every formulation: one against one, then by votes."""

from functools import cache
from itertools import combinations

import numpy as np

from nsl._typing import Array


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
    wins = (values > 0) @ sides + (sides < 0).sum(axis=0)
    margins = values @ sides
    return wins + margins / (3 * (np.abs(margins) + 1))


def winners(decisions: Array, n_classes: int) -> Array:
    """Return the index of the class that the result of `vote` predicts."""
    return (decisions > 0).astype(np.intp) if n_classes == 2 else decisions.argmax(axis=-1)
