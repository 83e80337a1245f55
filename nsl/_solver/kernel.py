"""Kernel functions, computed from inner products in one vectorised pass."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from nsl._solver.jit import compiled
from nsl._solver.points import Layout, OpaquePoints, Points, SplitPoints
from nsl._typing import Array, Matrix

#: Kernel values are computed about this many at a time: enough for BLAS, few enough to stay cached.
BLOCK_ENTRIES = 2**21


@dataclass(frozen=True)
class Kernel:
    """A kernel with all its parameters settled.

    Attributes
    ----------
    name : {"linear", "poly", "rbf"} or callable
        ``x.z``, ``(gamma x.z + coef0)^degree``, ``exp(-gamma |x - z|^2)``, or a function of two
        sets of rows.
    """

    name: str | Callable[..., Any]
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def __call__(self, X: Matrix, Z: Matrix) -> Array:
        """Return the kernel between the rows of X and of Z, in double precision."""
        right = SplitPoints.of(Z, Layout.of(Z, False)) if self.name == "linear" else self.points(Z)
        return self.between(right.like(X), right)

    @property
    def centred(self) -> bool:
        """Whether rows may be centred: for a linear kernel, that only moves the intercept."""
        return self.name in ("linear", "rbf")

    def points(self, X: Matrix, dtype: Any = np.float64) -> Points:
        """Prepare the rows of X for this kernel."""
        if callable(self.name):
            return OpaquePoints(X, self.name)
        return SplitPoints.of(X, Layout.of(X, self.centred), dtype)

    def between(self, left: Points, right: Points, out: Array | None = None) -> Array:
        """Return the kernel between two sets of points prepared alike, perhaps in `out`."""
        return self.apply(left.inner(right, out), left, right)

    def apply(self, products: Array, left: Points, right: Points) -> Array:
        """Turn the inner products of `left` and `right` into kernel values, in place."""
        real = products.dtype.type
        if self.name == "rbf":
            row_terms = (self.gamma * left.squared_norms).astype(real)
            column_terms = (self.gamma * right.squared_norms).astype(real)
            _apply_rbf(products, real(2 * self.gamma), row_terms, column_terms)
        elif self.name == "poly":
            _apply_polynomial(products, real(self.gamma), real(self.coef0), self.degree)
        return products

    def rounding(self, points: Points) -> float:
        """Return the size of the rounding error in one kernel value among `points`."""
        longest = points.squared_norms.max()
        with np.errstate(over="ignore"):
            if self.name == "rbf":
                scale = 1 + 2 * self.gamma * longest
            elif self.name == "poly":
                scale = self.degree * (self.gamma * longest + abs(self.coef0)) ** self.degree
            else:
                scale = longest
        if not scale < 1e150:
            raise ValueError("The kernel overflows on these rows. Scale them, or lower gamma.")
        return float(scale) * float(np.finfo(points.dtype).eps)


def _exp(x: Any) -> float:
    """Return exp(x) for x <= 0. The compiled form below vectorises, which libm's does not."""
    return math.exp(x)


@overload(_exp, jit_options={"fastmath": {"contract", "nnan", "nsz"}})
def _vectorised_exp(x):  # type: ignore[no-untyped-def]  # Numba wants both signatures alike.
    real, integer, n_terms = (
        (np.float32, np.int32, 8) if x == types.float32 else (np.float64, np.int64, 14)
    )
    mantissa_bits, bias = np.finfo(real).nmant, np.finfo(real).maxexp - 1
    series = tuple(real(1 / math.factorial(k)) for k in reversed(range(n_terms)))
    log2, log2_e, half = real(math.log(2)), real(1 / math.log(2)), real(0.5)
    floor = real(-bias / 3)  # Far below any tolerance, yet clear of slow subnormal numbers.

    def exp(x):  # type: ignore[no-untyped-def]
        x = max(x, floor)
        twos = np.floor(x * log2_e + half)
        rest = x - twos * log2
        total = real(0)
        for term in series:
            total = total * rest + term
        return total * integer((np.int32(twos) + bias) << mantissa_bits).view(real)

    return exp


@compiled
def _apply_rbf(products: Array, factor: float, row_terms: Array, column_terms: Array) -> None:
    for i in range(products.shape[0]):
        row, row_term = products[i], row_terms[i]
        for j in range(len(row)):
            row[j] = _exp(min(factor * row[j] - row_term - column_terms[j], np.float32(0)))


@compiled
def _apply_polynomial(products: Array, gamma: float, coef0: float, degree: int) -> None:
    base = np.empty(products.shape[1], products.dtype)
    for i in range(products.shape[0]):
        row = products[i]
        for j in range(len(row)):
            base[j] = gamma * row[j] + coef0
            row[j] = 1
        for _ in range(degree):
            for j in range(len(row)):
                row[j] *= base[j]
