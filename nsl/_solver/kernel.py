"""Kernel functions, computed from inner products in one vectorised pass."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload

from nsl._solver.jit import compiled, inlined
from nsl._solver.points import SINGLE_RANGE, Layout, OpaquePoints, Points, SplitPoints
from nsl._typing import Array, Matrix

#: Kernel values are computed about this many at a time: enough for BLAS, few enough to stay cached.
BLOCK_ENTRIES = 2**21


class Formula(NamedTuple):
    """A kernel as compiled code takes it, with numbers in the precision of its values."""

    is_rbf: bool
    is_poly: bool
    gamma: Any
    coef0: Any
    degree: int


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

    def points(self, X: Matrix, dtype: Any = np.float64) -> SplitPoints | OpaquePoints:
        """Prepare the rows of X for this kernel."""
        if callable(self.name):
            return OpaquePoints(X, self.name)
        return SplitPoints.of(X, Layout.of(X, self.centred), dtype)

    def between(self, left: Points, right: Points, out: Array | None = None) -> Array:
        """Return the kernel between two sets of points prepared alike, perhaps in `out`."""
        return self.apply(left.inner(right, out), left, right)

    def apply(self, products: Array, left: Points, right: Points) -> Array:
        """Turn the inner products of `left` and `right` into kernel values, in place."""
        if self.name in ("rbf", "poly"):
            _apply(products, self.formula(products.dtype), self.terms(left), self.terms(right))
        return products

    def formula(self, dtype: Any) -> Formula:
        numbers = dtype.type(self.gamma), dtype.type(self.coef0), self.degree
        return Formula(self.name == "rbf", self.name == "poly", *numbers)

    def terms(self, points: Points) -> Array:
        """Return what each point alone contributes to the exponent of the RBF kernel."""
        return (self.gamma * (self.name == "rbf") * points.squared_norms).astype(points.dtype)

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
        if points.dtype == np.float32 and scale > SINGLE_RANGE[1]:
            return math.inf  # However small the coefficients, such values could overflow.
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


@inlined
def apply_to_row(row: Array, formula: Formula, term: float, column_terms: Array) -> None:
    """Turn one point's inner products into kernel values, in place."""
    is_rbf, is_poly, gamma, coef0, degree = formula
    if is_rbf:
        for j in range(len(row)):
            row[j] = _exp(min((gamma + gamma) * row[j] - term - column_terms[j], np.float32(0)))
    elif is_poly and degree < 8:  # A power with a variable exponent does not vectorise.
        for j in range(len(row)):
            base, one = gamma * row[j] + coef0, np.float32(1)
            square = base * base
            low = (base if degree & 1 else one) * (square if degree & 2 else one)
            row[j] = low * (square * square if degree & 4 else one)
    elif is_poly:
        for j in range(len(row)):
            row[j] = (gamma * row[j] + coef0) ** degree


@compiled
def _apply(products: Array, formula: Formula, row_terms: Array, column_terms: Array) -> None:
    for i in range(len(products)):
        apply_to_row(products[i], formula, row_terms[i], column_terms)
