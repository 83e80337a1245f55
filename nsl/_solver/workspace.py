"""The kernel matrices of one set of rows, shared by every fit on them."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from nsl._solver.gram import (
    CachedGram,
    Gram,
    LinearGram,
    StoredGram,
    all_inner_products,
    keep_within_groups,
)
from nsl._solver.kernel import Kernel
from nsl._solver.points import DensePoints, Points
from nsl._typing import Array, Matrix

# Up to this many rows, one symmetric product is quicker than rows on demand even for one fit.
_ALWAYS_STORED = 700


class Workspace:
    """Hands out Gram matrices over the rows of X, keeping what fits into `max_bytes`.

    Parameters
    ----------
    X : array or CSR matrix
        All rows that any fit will use, validation rows and pools included.
    max_bytes : float
        Room for kernel values.
    reused : bool
        Whether many duals will be solved, so that whole matrices pay.
    groups : array of int, optional
        If given, kernel values between rows of different groups are 0.
    """

    def __init__(
        self, X: Matrix, max_bytes: float, reused: bool, groups: Array | None = None
    ) -> None:
        self.X, self.max_bytes, self.reused, self.groups = X, max_bytes, reused, groups
        self._points: dict[tuple[Any, bool], Points] = {}
        self._grams: dict[tuple[Kernel, bool], tuple[Gram, float]] = {}
        self._products: tuple[Points, Array] | None = None

    def gram(self, kernel: Kernel, precise: bool) -> Gram:
        """Return the Gram matrix: in double precision if `precise`, else perhaps in single."""
        key = (kernel, precise)
        entry = self._grams.pop(key, None) or self._build(kernel, precise)
        self._grams[key] = entry  # The latest used comes last.
        return entry[0]

    def shifts(self, kernel: Kernel, rows: Array) -> Array:
        """Return what each unit of coefficient adds under the true kernel, where rows are not
        centred. Over coefficients that sum to 0, that is the same at every point."""
        return self._lean[rows] if kernel.name == "linear" else np.zeros(len(rows))

    @cached_property
    def _lean(self) -> Array:
        points = self._prepared(Kernel("linear"), True)
        if isinstance(points, DensePoints):
            return points.values @ points.origin[points.columns]
        return np.zeros(self.X.shape[0])

    def _prepared(self, kernel: Kernel, precise: bool) -> Points:
        key = (kernel.name if callable(kernel.name) else kernel.centred, precise)
        if key not in self._points:
            dtype = np.float64 if precise else np.float32
            self._points[key] = kernel.points(self.X, dtype, self.max_bytes)
        return self._points[key]

    def _build(self, kernel: Kernel, precise: bool) -> tuple[Gram, float]:
        if kernel.name == "linear" and self.groups is None and self._is_tall:
            return LinearGram(self._prepared(kernel, True)), 0
        points = self._prepared(kernel, precise)
        n_rows = self.X.shape[0]
        n_bytes = n_rows**2 * points.dtype.itemsize
        if n_bytes > self.max_bytes or not (self.reused or n_rows <= _ALWAYS_STORED):
            n_bytes = min(n_bytes, self.max_bytes)
            self._products = None
            self._make_room(n_bytes)
            return CachedGram(kernel, points, n_bytes, self.groups), n_bytes

        rounding = kernel.rounding(points)
        keep_products = self.reused and 2 * n_bytes <= self.max_bytes
        if self._products and self._products[0] is not points:
            self._products = None
        self._make_room(2 * n_bytes if keep_products else n_bytes)
        matrix = self._products[1] if self._products else all_inner_products(points)
        if keep_products:
            self._products, matrix = (points, matrix), matrix.copy()
        kernel.apply(matrix, points, points)
        if self.groups is not None:
            keep_within_groups(matrix, self.groups, self.groups)
        return StoredGram(matrix, rounding), n_bytes

    @property
    def _is_tall(self) -> bool:
        """Tell whether a product with X costs less than a few dozen rows of its Gram matrix."""
        n_rows, n_columns = self.X.shape
        width = self.X.nnz / n_rows if sparse.issparse(self.X) else n_columns
        return n_rows > _ALWAYS_STORED and n_rows > 8 * width

    def _make_room(self, n_bytes: float) -> None:
        while self._grams and n_bytes + sum(n for _, n in self._grams.values()) > self.max_bytes:
            del self._grams[next(iter(self._grams))]
