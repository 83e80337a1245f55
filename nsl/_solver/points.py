"""Rows, prepared so that their inner products are quick and lose no digits."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
from scipy import sparse

from nsl._solver.jit import compiled
from nsl._typing import Array, Matrix

# BLAS on a dense copy beats a sparse product from about this share of non-zeros.
_DENSE_FROM = 0.08
# Squared lengths that single precision can multiply and add without leaving its range.
_SINGLE_RANGE = (1e-20, 1e20)


class Points(Protocol):
    """What a kernel needs to know of a set of rows."""

    squared_norms: Array
    dtype: Any

    def take(self, rows: Array | slice) -> Self:
        """Return some of the rows."""

    def like(self, X: Matrix) -> Self:
        """Prepare other rows in the same way, so that they can be multiplied with these."""

    def inner(self, other: Self) -> Array:
        """Return the inner products of these rows (axis 0) with the other's (axis 1)."""


def prepare(X: Matrix, centred: bool, dtype: Any, max_bytes: float) -> "DensePoints | SparsePoints":
    """Prepare X; a sparse X is made dense only if that is quicker and takes `max_bytes` at most."""
    if sparse.issparse(X):
        n_cells = X.shape[0] * X.shape[1]
        if X.nnz < _DENSE_FROM * n_cells or 8 * n_cells > max(max_bytes, 24 * X.nnz):
            return SparsePoints(X)
    X = as_dense(X)
    mean, reach = _describe_columns(X)
    origin = mean if centred else np.zeros_like(mean)
    columns = np.flatnonzero(reach if centred else reach + np.abs(mean))
    points = DensePoints.of(X, origin, columns, dtype)
    if dtype == np.float32 and not _SINGLE_RANGE[0] < points.squared_norms.max() < _SINGLE_RANGE[1]:
        return DensePoints.of(X, origin, columns, np.float64)
    return points


def as_dense(X: Matrix) -> Array:
    """Return X as a C-ordered array, copying only if it is none."""
    return X.toarray() if sparse.issparse(X) else np.ascontiguousarray(X)


class DensePoints:
    """Rows relative to `origin`, in the `columns` where the first rows differed from it."""

    def __init__(self, values: Array, squared_norms: Array, origin: Array, columns: Array) -> None:
        self.values = values
        self.squared_norms = squared_norms
        self.origin = origin
        self.columns = columns
        self.dtype = values.dtype

    @classmethod
    def of(cls, X: Array, origin: Array, columns: Array, dtype: Any) -> Self:
        values = np.empty((len(X), len(columns)), dtype)
        return cls(values, _shift(X, origin, columns.astype(np.uint32), values), origin, columns)

    def take(self, rows: Array | slice) -> Self:
        return type(self)(self.values[rows], self.squared_norms[rows], self.origin, self.columns)

    def like(self, X: Matrix) -> Self:
        return self.of(as_dense(X), self.origin, self.columns, self.dtype)

    def inner(self, other: Self) -> Array:
        return self.values @ other.values.T


class SparsePoints:
    """Sparse rows as they are, in double precision."""

    dtype = np.dtype(np.float64)

    def __init__(self, X: Matrix) -> None:
        values = sparse.csr_array(X, dtype=np.float64)
        if not values.has_canonical_format:
            values = values.copy()
            values.sum_duplicates()
        self.values = values
        self.squared_norms = _sparse_squared_norms(values.data, values.indptr)

    def take(self, rows: Array | slice) -> Self:
        return type(self)(self.values[rows])

    def like(self, X: Matrix) -> Self:
        return type(self)(X)

    def inner(self, other: Self) -> Array:
        left, right = self.values, other._by_column
        products = np.zeros((left.shape[0], right.shape[0]))
        _multiply_sparse(
            left.data, left.indices, left.indptr, right.data, right.indices, right.indptr, products
        )
        return products

    @cached_property
    def _by_column(self) -> Matrix:
        return self.values.tocsc()


class OpaquePoints:
    """Rows whose inner product is a function of the user's."""

    dtype = np.dtype(np.float64)

    def __init__(self, X: Matrix, function: Callable[..., Any]) -> None:
        self.values = X
        self.function = function
        self.squared_norms = np.zeros(X.shape[0])

    def take(self, rows: Array | slice) -> Self:
        return self.like(self.values[rows])

    def like(self, X: Matrix) -> Self:
        return type(self)(X, self.function)

    def inner(self, other: Self) -> Array:
        products = np.array(as_dense(self.function(self.values, other.values)), dtype=np.float64)
        shape = (self.values.shape[0], other.values.shape[0])
        if products.shape != shape or not np.isfinite(products).all():
            raise ValueError(
                f"The kernel function must return finite numbers of shape {shape}, one for each "
                f"pair of rows; it returned shape {products.shape}."
            )
        return products


def variance(X: Matrix, rows: Array) -> float:
    """Return the variance of all values in some rows of X."""
    if sparse.issparse(X):
        X = SparsePoints(X[rows]).values
        n_cells = X.shape[0] * X.shape[1]
        mean = X.data.sum() / n_cells
        return float((np.square(X.data - mean).sum() + (n_cells - X.nnz) * mean**2) / n_cells)
    return _dense_variance(X, rows)


@compiled
def _dense_variance(X: Array, rows: Array) -> float:
    pivot = np.float64(X[rows[0], 0])  # Any value from the data keeps the two sums from cancelling.
    total = squares = 0.0
    for i in rows:
        for k in range(X.shape[1]):
            total += X[i, k] - pivot
            squares += (X[i, k] - pivot) ** 2
    n_cells = len(rows) * X.shape[1]
    return max(squares / n_cells - (total / n_cells) ** 2, 0.0)


@compiled
def _describe_columns(X: Array) -> tuple[Array, Array]:
    """Return each column's mean, and a spread that is 0 only for a constant column."""
    n_rows, n_columns = X.shape
    mean, reach = np.zeros(n_columns), np.zeros(n_columns)
    for i in range(n_rows):
        for k in range(n_columns):
            difference = np.float64(X[i, k]) - X[0, k]
            mean[k] += difference
            reach[k] += abs(difference)
    for k in range(n_columns):
        mean[k] = X[0, k] + mean[k] / n_rows
    return mean, reach


@compiled
def _shift(X: Array, origin: Array, columns: Array, out: Array) -> Array:
    """Fill `out` with `columns` of X - origin, and return squared lengths over all columns."""
    squared_norms = np.empty(len(X))
    for i in range(len(X)):
        total = 0.0
        for k in range(X.shape[1]):
            total += (X[i, k] - origin[k]) ** 2
        squared_norms[i] = total
        for k in range(len(columns)):
            out[i, k] = X[i, columns[k]] - origin[columns[k]]
    return squared_norms


@compiled
def _sparse_squared_norms(data: Array, starts: Array) -> Array:
    squared_norms = np.zeros(len(starts) - 1)
    for i in range(len(squared_norms)):
        for entry in range(starts[i], starts[i + 1]):
            squared_norms[i] += data[entry] ** 2
    return squared_norms


@compiled
def _multiply_sparse(
    data: Array,
    columns: Array,
    starts: Array,
    other_data: Array,
    other_rows: Array,
    other_starts: Array,
    out: Array,
) -> None:
    for i in range(len(out)):
        for entry in range(starts[i], starts[i + 1]):
            value, k = data[entry], columns[entry]
            for match in range(np.uint64(other_starts[k]), np.uint64(other_starts[k + 1])):
                out[i, np.uint32(other_rows[match])] += value * other_data[match]
