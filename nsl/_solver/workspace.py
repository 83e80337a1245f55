"""The kernel matrices of one set of rows, shared by every fit on them."""

from collections.abc import Callable
from enum import IntEnum
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from nsl._matrices import as_dense
from nsl._solver.gram import CachedGram, Gram, LinearGram, StoredGram
from nsl._solver.jit import compiled
from nsl._solver.kernel import Kernel
from nsl._solver.points import Layout, Points, SplitPoints
from nsl._typing import Array, Matrix

# Up to this many rows, one symmetric product is quicker than rows on demand even for one fit.
_ALWAYS_STORED = 400
# Below this many, a linear kernel is treated like any other.
_TALL_FROM = 700
# Up to this many operations for the whole matrix (20 for an exponential), single
# precision saves nothing.
_ALWAYS_PRECISE = 2 * 10**6
#: With larger errors in one kernel value, single precision is not tried.
MAX_SINGLE_ROUNDING = 1e-3


class Demand(IntEnum):
    """How much of the kernel the fits are expected to need."""

    SOME_ROWS = 0
    MOST_ROWS = 1
    MANY_KERNELS = 2


class Workspace:
    """Hands out Gram matrices over the rows of X, keeping what fits into `max_bytes`.

    Parameters
    ----------
    X : array or CSR matrix
        All rows that any fit will use, validation rows and pools included.
    max_bytes : float
        Room for kernel values.
    demand : Demand
        Decides between rows on demand, a whole matrix, and keeping its inner products too.
    groups : array of int, optional
        If given, kernel values between rows of different groups are 0.
    """

    def __init__(
        self, X: Matrix, max_bytes: float, demand: Demand, groups: Array | None = None
    ) -> None:
        self.X, self.max_bytes, self.demand, self.groups = X, max_bytes, demand, groups
        self._points: dict[tuple[Any, bool], Points] = {}
        self._kept: dict[Any, tuple[Any, float]] = {}

    def gram(self, kernel: Kernel, precise: bool) -> Gram:
        """Return the Gram matrix: in double precision if `precise`, else perhaps in single."""
        precise |= self._is_tiny
        return self._recall((kernel, precise)) or self._build(kernel, precise)

    def dense_points(self, kernel: Kernel) -> SplitPoints:
        """Return the rows behind the Gram matrix, with no column kept sparse."""
        origin = self._origin if kernel.centred else np.zeros(self.X.shape[1])
        prepare = partial(SplitPoints.of, self.X, Layout.all_dense(origin))
        points = prepare(np.float64 if self._is_tiny else np.float32)
        return prepare(np.float64) if _is_too_coarse(kernel, points) else points

    def shifts(self, kernel: Kernel, rows: Array) -> Array:
        """Return what each unit of coefficient adds under the true kernel, where rows are not
        centred. Over coefficients that sum to 0, that is the same at every point."""
        if kernel.name != "linear":
            return np.zeros(len(rows))
        if sparse.issparse(self.X):
            return self._sparse_shifts[rows]
        return _dense_shifts(self.X, rows, self._origin)

    @cached_property
    def _sparse_shifts(self) -> Array:
        return self.X @ self._origin - self._origin @ self._origin

    @property
    def _is_tiny(self) -> bool:
        return self.X.shape[0] ** 2 * (self.X.shape[1] + 20) <= _ALWAYS_PRECISE

    @cached_property
    def _origin(self) -> Array:
        if self._is_tall and self._stays_sparse:
            return np.zeros(self.X.shape[1])
        return self._layout.origin

    @cached_property
    def _layout(self) -> Layout:
        return Layout.of(self.X, centred=True)

    def _prepared(self, kernel: Kernel, precise: bool) -> Points:
        key = (kernel.name if callable(kernel.name) else kernel.centred, precise)
        if key not in self._points:
            self._points[key] = self._prepare(kernel, self.X, np.float64 if precise else np.float32)
        return self._points[key]

    def _prepare(self, kernel: Kernel, X: Matrix, dtype: Any) -> Points:
        return SplitPoints.of(X, self._layout, dtype) if kernel.centred else kernel.points(X, dtype)

    def _build(self, kernel: Kernel, precise: bool) -> Gram:
        key, n_rows = (kernel, precise), self.X.shape[0]
        if kernel.name == "linear" and self._is_tall:
            return self._linear_gram
        points = self._prepared(kernel, precise)
        if _is_too_coarse(kernel, points):
            return self.gram(kernel, True)
        n_bytes = n_rows**2 * points.dtype.itemsize
        if n_bytes > self.max_bytes or (
            self.demand == Demand.SOME_ROWS and n_rows > _ALWAYS_STORED
        ):
            room = min(n_bytes, self.max_bytes)
            return self._keep(key, room, lambda: CachedGram(kernel, points, room, self.groups))

        if self.demand == Demand.MANY_KERNELS and 2 * n_bytes <= self.max_bytes:
            linear = partial(StoredGram.of, Kernel("linear"), points)
            source = self._recall(points) or self._keep(points, n_bytes, linear)
        else:
            source = None
        return self._keep(key, n_bytes, lambda: StoredGram.of(kernel, points, self.groups, source))

    @cached_property
    def _linear_gram(self) -> Gram:
        if self._stays_sparse:
            return LinearGram(self.X.astype(np.float64, copy=False))
        return LinearGram(as_dense(self.X) - self._origin)

    @property
    def _stays_sparse(self) -> bool:
        return sparse.issparse(self.X) and self.X.nnz < np.prod(self.X.shape) / 3

    @property
    def _is_tall(self) -> bool:
        """Tell whether a product with X costs less than a few dozen rows of its Gram matrix."""
        n_rows, n_columns = self.X.shape
        width = self.X.nnz / n_rows if sparse.issparse(self.X) else n_columns
        return self.groups is None and n_rows > max(_TALL_FROM, 8 * width)

    def _recall(self, key: Any) -> Any:
        if key not in self._kept:
            return None
        self._kept[key] = self._kept.pop(key)  # The latest used comes last.
        return self._kept[key][0]

    def _keep(self, key: Any, n_bytes: float, build: Callable[[], Gram]) -> Any:
        while self._kept and n_bytes + sum(n for _, n in self._kept.values()) > self.max_bytes:
            del self._kept[next(iter(self._kept))]
        self._kept[key] = (build(), n_bytes)
        return self._kept[key][0]


def _is_too_coarse(kernel: Kernel, points: Points) -> bool:
    return points.dtype == np.float32 and kernel.rounding(points) > MAX_SINGLE_ROUNDING


@compiled
def _dense_shifts(X: Array, rows: Array, origin: Array) -> Array:
    """Return each row's inner product with the origin, as seen from there."""
    shifts = np.empty(len(rows))
    for i in range(len(rows)):
        row, total = X[rows[i]], 0.0
        for k in range(len(origin)):
            total += (row[k] - origin[k]) * origin[k]
        shifts[i] = total
    return shifts
