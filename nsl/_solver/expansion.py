"""Evaluate a fitted kernel expansion on new rows, in bounded memory."""

import numpy as np
from scipy import sparse

from nsl._solver.kernel import Kernel
from nsl._typing import Array, Matrix

_BLOCK_ENTRIES = 2**18
_MIN_ROWS = 256
# Single precision halves the cost of the product, which is worth having from this many features
# on, and is used if it cannot move a decision value by more than this.
_SINGLE_FROM = 64
_MAX_ERROR = 1e-4


def linear_weights(vectors: Matrix, coef: Array) -> Array:
    """Return ``coef @ vectors``, for rows of `coef` that sum to 0, without cancellation."""
    if sparse.issparse(vectors) or len(vectors) == 0:
        return np.asarray(coef @ vectors)
    return coef @ (vectors - vectors.mean(axis=0, dtype=np.float64))


def expand(kernel: Kernel, vectors: Matrix, coef: Array, X: Matrix) -> Array:
    """Return ``kernel(X, vectors) @ coef.T``, for rows of `coef` that sum to 0."""
    if kernel.name == "linear":
        return X @ linear_weights(vectors, coef).T
    values = np.zeros((X.shape[0], len(coef)))
    if vectors.shape[0] == 0:
        return values
    points = kernel.points(vectors, np.float32 if X.shape[1] >= _SINGLE_FROM else np.float64)
    error = kernel.rounding(points) * np.sqrt(np.square(coef).sum(axis=1).max())
    if points.dtype == np.float32 and error > _MAX_ERROR:
        points = kernel.points(vectors)
    coef = np.ascontiguousarray(coef.T, points.dtype)
    step = max(_BLOCK_ENTRIES // max(vectors.shape), _MIN_ROWS)
    for start in range(0, X.shape[0], step):
        rows = slice(start, start + step)
        values[rows] = kernel.between(points.like(X[rows]), points) @ coef
    return values
