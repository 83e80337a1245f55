"""A semismooth Newton method, for duals on which SMO crawls: large C, low rank, unscaled features.

This is the proximal point method, ``beta <- argmin dual(b) + |b - beta|^2 / (2 sigma)`` with a
growing sigma. Each such problem is solved through its primal, an SVM with a smoothed loss, by
Newton steps with exact line search (the scheme of Niu, Wang, Tang, Wang and Chen, 2020). A step
factors the kernel among the free variables, so its cost does not depend on the conditioning.
"""

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from nsl._solver.dual import Dual
from nsl._solver.gram import Gram, LinearGram
from nsl._solver.jit import compiled, inlined
from nsl._solver.optimality import assess
from nsl._solver.points import as_dense
from nsl._typing import Array

_FIRST_SIGMA = 3.0
_GROWTH = 5.0
_MAX_ROUNDS = 30
_MAX_STEPS_PER_ROUND = 200


def newton(
    dual: Dual, gram: Gram, beta: Array, residual: Array, tol: float, max_free: int
) -> tuple[Array, int]:
    """Return a point closer to the optimum than the feasible `beta`, and the number of steps.

    It gives up, with the best point so far, rather than factor more than `max_free` rows.
    """
    constraints = _constraint_matrix(dual)
    state = assess(dual, beta, residual)
    sigma, reduced = _FIRST_SIGMA * np.abs(beta).max(), state.reduced
    n_steps = 0
    for _ in range(_MAX_ROUNDS):
        point = _ProximalProblem(dual, gram, constraints, beta, reduced, sigma)
        solved = point.solve(max_free)
        n_steps += point.n_steps
        if not solved:
            break
        beta, reduced = np.clip(point.coef, dual.lower, dual.upper), point.reduced
        if assess(dual, beta, reduced).violation <= tol / 2:
            break
        sigma *= _GROWTH
    return beta, n_steps


def _constraint_matrix(dual: Dual) -> Array:
    columns = [dual.groups == group for group in np.unique(dual.groups)]
    if dual.signs is not None:
        columns.append(dual.signs)
    return np.column_stack(columns).astype(np.float64)


class _ProximalProblem:
    """The primal of one proximal step, over ``w = sum_i coef_i z(x_i)`` and the intercepts."""

    def __init__(
        self, dual: Dual, gram: Gram, constraints: Array, beta: Array, reduced: Array, sigma: float
    ) -> None:
        self.dual, self.gram, self.constraints = dual, gram, constraints
        self.centre, self.sigma = beta, sigma
        self.box = (dual.lower, dual.upper, sigma * dual.kink)
        self.coef, self.reduced = beta.copy(), reduced.copy()
        self.n_steps = 0

    def solve(self, max_free: int) -> bool:
        """Step until a whole step stays on one quadratic piece; tell whether that happened."""
        while self.n_steps < _MAX_STEPS_PER_ROUND:
            self.n_steps += 1
            pull = self.centre + self.sigma * self.reduced
            wanted, pieces = _project(pull, *self.box)
            free = np.flatnonzero(pieces % 2)
            if len(free) > max_free and not self._is_narrow(free):
                return False
            try:
                change, bend, shift = self._direction(wanted, free)
            except LinAlgError:  # Sigma has outgrown double precision.
                return False
            drift = -self.sigma * (bend + shift)
            if np.array_equal(_project(pull + drift, *self.box)[1], pieces):
                wanted[free] = self.coef[free] + change[free]
                self.coef, self.reduced = wanted, self.reduced - bend - shift
                return True
            step = _line_search(pull, drift, *self.box, self.coef @ bend, change @ bend, self.sigma)
            self.coef += step * change
            self.reduced -= step * (bend + shift)
        return False

    def _direction(self, wanted: Array, free: Array) -> tuple[Array, Array, Array]:
        """Return the Newton step in `coef`, and in the decision values by it and by intercepts."""
        change = wanted - self.coef
        right_side = change[free] / self.sigma
        change[free] = 0
        bend = self._times_kernel(change)
        A = self.constraints[free]
        solved = self._solve_ridge(free, np.column_stack([right_side - bend[free], A]))
        imbalance = self.constraints.T @ (self.coef + change) + A.T @ solved[:, 0]
        schur = A.T @ solved[:, 1:]
        # A constraint without free variables gets a long step, which the line search cuts short.
        ridge = 1e-12 * np.where(schur.diagonal() > 0, schur.diagonal(), 1e6 * self.sigma)
        intercepts = np.linalg.solve(schur + np.diag(ridge), imbalance)
        free_change = np.zeros_like(change)
        free_change[free] = solved[:, 0] - solved[:, 1:] @ intercepts
        bend += self._times_kernel(free_change)
        return change + free_change, bend, self.constraints @ intercepts

    def _times_kernel(self, coef: Array) -> Array:
        used = np.flatnonzero(coef)
        return self.gram.dot(self.dual.rows[used], coef[used], self.dual.rows)

    def _is_narrow(self, free: Array) -> bool:
        """Tell whether a linear kernel has fewer features than there are free variables."""
        return isinstance(self.gram, LinearGram) and self.gram.points.values.shape[1] < len(free)

    def _solve_ridge(self, free: Array, right_sides: Array) -> Array:
        """Solve ``(K[free, free] + I / sigma) x = right_sides``."""
        if len(free) == 0:
            return right_sides
        rows = self.dual.rows[free]
        if not self._is_narrow(free):
            return _solve_shifted(self.gram.block(rows), 1 / self.sigma, right_sides)
        Z = self.gram.points.values[rows]  # type: ignore[attr-defined]
        weights = _solve_shifted(as_dense(Z.T @ Z), 1 / self.sigma, Z.T @ right_sides)
        return self.sigma * (right_sides - Z @ weights)  # The Woodbury identity.


def _solve_shifted(matrix: Array, shift: float, right_sides: Array) -> Array:
    matrix.flat[:: len(matrix) + 1] += shift
    factor = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, right_sides, check_finite=False)


@inlined
def _shrink_and_clip(value: float, lower: float, upper: float, kink: float) -> float:
    return min(max(value - min(max(value, -kink), kink), lower), upper)


@compiled
def _project(pull: Array, lower: Array, upper: Array, kink: Array) -> tuple[Array, Array]:
    """Return the proximal map of `pull`, and its linear pieces: odd where it is not constant."""
    wanted, pieces = np.empty(len(pull)), np.empty(len(pull), np.int8)
    for i in range(len(pull)):
        wanted[i] = value = _shrink_and_clip(pull[i], lower[i], upper[i], kink[i])
        side = 0 if value == 0 else 1 if value > 0 else -1
        pieces[i] = 2 * side if value == lower[i] or value == upper[i] else side
    return wanted, pieces


@compiled
def _line_search(
    pull: Array,
    drift: Array,
    lower: Array,
    upper: Array,
    kink: Array,
    norm_slope: float,
    norm_curvature: float,
    sigma: float,
) -> float:
    """Bisect for the step in (0, 1] at which the primal stops falling."""
    low, high, step = 0.0, 1.0, 1.0
    for _ in range(80):
        loss_slope = 0.0
        for i in range(len(pull)):
            moved = pull[i] + step * drift[i]
            loss_slope += drift[i] * _shrink_and_clip(moved, lower[i], upper[i], kink[i])
        if norm_slope + step * norm_curvature + loss_slope / sigma > 0:
            high = step
        else:
            low = step
        if high - low <= 1e-4 * high:
            break
        step = (low + high) / 2
    return high
