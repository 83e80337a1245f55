"""Solve duals to a tolerance, with whichever precision and method each turns out to need."""

from collections.abc import Callable

import numpy as np

from nsl._solver.coordinate import coordinate_descent
from nsl._solver.decomposition import Decomposition
from nsl._solver.dual import Dual, Solution
from nsl._solver.gram import Gram, LinearGram
from nsl._solver.newton import newton
from nsl._typing import Array

# Single precision is not tried below this tolerance, nor with larger errors in one kernel value.
_MIN_SINGLE_TOL = 1e-4
_MAX_SINGLE_ROUNDING = 1e-3
# SMO gets this many steps per variable before Newton's method is considered.
_PATIENCE = 8
_MIN_PATIENCE = 3000


class Solver:
    """Solves one dual after another over the same rows, each starting from the last.

    SMO on working sets has the last word: it alone declares convergence, from all variables.
    Coordinate descent and Newton's method only carry it closer where they are quicker.

    Parameters
    ----------
    gram_for : callable
        Returns the Gram matrix: in double precision if passed True, else perhaps in single.
    tol : float
        The violation of optimality at which to stop.
    max_iter : int
        The cap on steps for one dual.
    max_bytes : float
        Room for the matrix that Newton's method factors.
    """

    def __init__(
        self, gram_for: Callable[[bool], Gram], tol: float, max_iter: int, max_bytes: float
    ) -> None:
        self.tol, self.max_iter = tol, max_iter
        self._gram_for = gram_for
        self._max_free = max(int((max_bytes / 8) ** 0.5), 500)
        self._precise = tol < _MIN_SINGLE_TOL
        self.gram = gram_for(self._precise)
        if self.gram.rounding > _MAX_SINGLE_ROUNDING:
            self._use_double_precision()
        self._last: Solution | None = None

    def solve(self, dual: Dual, start: Array | None = None, tol: float | None = None) -> Solution:
        """Solve `dual`, from near `start` if given, else from the last solution."""
        tol = tol or self.tol
        beta, residual, n_iter = self._begin(dual, start, tol)
        patience = max(_PATIENCE * len(beta), _MIN_PATIENCE)
        while True:
            max_error = np.inf if self._precise else tol
            run = Decomposition(self.gram, tol, min(patience, self.max_iter - n_iter), max_error)
            state = run.descend(dual, beta, residual)
            n_iter += run.n_steps
            stalled = state.violation > tol and run.n_steps == patience
            if stalled and self._newton_pays(dual, beta, n_iter):
                self._use_double_precision()
                residual = self._residual(dual, beta)
                beta, n_steps = newton(dual, self.gram, beta, residual, tol, self._max_free)
                beta = dual.feasible(beta)
                n_iter = min(n_iter + n_steps, self.max_iter)
                residual = self._residual(dual, beta)
            elif run.blurs(beta):
                self._use_double_precision()
                residual = self._residual(dual, beta)
            elif not stalled:
                break
            if stalled:
                patience *= 2
        self._last = Solution(
            beta,
            dual.target - residual,
            state.intercepts,
            state.intercept_range,
            state.bias,
            n_iter,
            state.violation,
            self._precise,
        )
        return self._last

    def _begin(self, dual: Dual, start: Array | None, tol: float) -> tuple[Array, Array, int]:
        """Return a feasible first point, its residual, and the steps spent on it."""
        if start is not None and len(start) != len(dual.rows):  # Variables were added at the end.
            start = np.concatenate([start, np.zeros(len(dual.rows))])[: len(dual.rows)]
        last = self._last if start is None else None
        start = last.beta if last else start
        beta = np.zeros(len(dual.rows)) if start is None else dual.feasible(start)
        gram = self.gram
        if isinstance(gram, LinearGram) and gram.is_sparse and dual.n_segments == 1:
            beta, n_steps = coordinate_descent(dual, gram, beta, tol, self.max_iter)
            return beta, self._residual(dual, beta), n_steps
        if start is None:
            return beta, dual.target.copy(), 0
        if last:
            return beta, self._residual(dual, beta - last.beta) - last.values, 0
        values = dual.target - self._residual(dual, beta)
        multiple = dual.best_multiple(beta, values)
        return _snap(multiple * beta, dual), dual.target - multiple * values, 0

    def _residual(self, dual: Dual, beta: Array) -> Array:
        used = np.flatnonzero(beta)
        return dual.target - self.gram.dot(dual.rows[used], beta[used], dual.rows)

    def _use_double_precision(self) -> None:
        if not self._precise:
            del self.gram  # Its memory is needed.
            self._precise, self.gram = True, self._gram_for(True)

    def _newton_pays(self, dual: Dual, beta: Array, n_iter: int) -> bool:
        """Tell whether SMO has by now cost as much as some dozens of factorisations would."""
        n_free = np.count_nonzero((beta > dual.lower) & (beta < dual.upper) & (beta != 0))
        if isinstance(self.gram, LinearGram):
            n_free = min(n_free, self.gram.points.values.shape[1])
        return n_free < self._max_free and n_free**2 < 4 * n_iter


def _snap(beta: Array, dual: Dual) -> Array:
    """Put variables that scaling took to within rounding of a bound exactly on it."""
    beta = np.where(beta > dual.upper * (1 - 1e-14), dual.upper, beta)
    return np.where(beta < dual.lower * (1 - 1e-14), dual.lower, beta)
