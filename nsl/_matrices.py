"""Dense and sparse rows, handled alike."""

import numpy as np
from scipy import sparse

from nsl._typing import Array, Matrix

#: The arguments with which scikit-learn's validation returns a `Matrix`.
AS_MATRIX = {"accept_sparse": "csr", "dtype": [np.float64, np.float32], "order": "C"}


def as_dense(X: Matrix) -> Array:
    """Return X as a C-ordered array, copying only if it is none."""
    return X.toarray() if sparse.issparse(X) else np.ascontiguousarray(X)


def stack(X: Matrix, *pools: Matrix) -> Matrix:
    """Return the rows of X and then of the pools; sparse if X is."""
    if not any(pool.shape[0] for pool in pools):
        return X
    if sparse.issparse(X):
        return sparse.vstack([X, *map(type(X), pools)], format="csr")
    return np.concatenate([X, *map(as_dense, pools)])
