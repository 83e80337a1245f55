"""Solve duals to a tolerance, with whichever precision and method each turns out to need."""

from collections.abc import Callable
from typing import NamedTuple
from weakref import ref

import numpy as np

from nsl._solver.coordinate import coordinate_descent
from nsl._solver.decomposition import Decomposition
from nsl._solver.dual import Dual, Solution
from nsl._solver.gram import Gram, LinearGram
from nsl._solver.newton import newton
from nsl._solver.workspace import MAX_SINGLE_ROUNDING
from nsl._typing import Array

#: Single precision is not tried below this tolerance.
MIN_SINGLE_TOL = 1e-4
_FINEST_TOL = 1e-10
_MIN_PATIENCE = 3000


class Unfinished(NamedTuple):
    """Where SMO got to on the same dual."""

    beta: Array
    n_steps: int


#: That, or the solution of a similar dual over the same rows.
Start = Unfinished | Solution | None


def patience_for(n_variables: int) -> int:
    """Return the steps that SMO gets before Newton's method is considered."""
    return max(8 * n_variables, _MIN_PATIENCE)


class Solver:
    """Solves duals over one Gram matrix.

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
        self._precise = tol < MIN_SINGLE_TOL
        self.gram = gram_for(self._precise)
        if self.gram.rounding > MAX_SINGLE_ROUNDING:
            self._use_double_precision()

    def solve(
        self, dual: Dual, start: Start = None, tol: float = 0.0, ceiling: float = np.inf
    ) -> Solution:
        """Solve `dual`, from near `start` if given.

        A `tol` above the solver's own replaces it. It gives up once the primal optimum is known to
        be above `ceiling`.
        """
        tol = max(tol, self.tol)
        solution = self._converge(dual, start, tol, self.max_iter, ceiling)
        if solution.violation <= tol < MIN_SINGLE_TOL:
            return self._refine(dual, solution)
        return solution

    def _refine(self, dual: Dual, solution: Solution) -> Solution:
        """Go a little further where a fine tolerance would not carry over to the primal.

        A large C magnifies violations in the objective, and in SVM+ they break its constraints.
        """
        objective = solution.primal_objective(dual, solution.intercepts)
        gap = abs(objective - dual.lower_bound(solution.beta, solution.values))
        share = self.tol * objective / gap if gap else 1.0
        if share >= 1 and dual.signs is None:
            return solution
        finer = max(solution.violation * min(share, 0.01), _FINEST_TOL)
        spare = min(self.max_iter - solution.n_iter, 2 * (solution.n_iter + _MIN_PATIENCE))
        refined = self._converge(dual, solution, finer, spare, np.inf)
        if refined.violation >= solution.violation:
            return solution
        return refined._replace(n_iter=solution.n_iter + refined.n_iter)

    def _converge(
        self, dual: Dual, start: Start, tol: float, max_iter: int, ceiling: float
    ) -> Solution:
        beta, residual, n_iter = self._begin(dual, start, tol)
        patience = patience_for(len(beta))
        spent = start.n_steps if isinstance(start, Unfinished) else 0
        n_iter, allowed = min(n_iter + spent, max_iter), max(patience - spent, 0)
        while True:
            max_error = np.inf if self._precise else tol
            run = Decomposition(self.gram, tol, min(allowed, max_iter - n_iter), max_error, ceiling)
            state = run.descend(dual, beta, residual)
            n_iter += run.n_steps
            stalled = state.violation > tol and run.n_steps == allowed
            if stalled and self._newton_pays(int(state.is_free.sum()), n_iter):
                self._use_double_precision()
                beta, n_steps = newton(dual, self.gram, beta, tol, self._max_free)
                beta = dual.feasible(beta)
                n_iter = min(n_iter + n_steps, max_iter)
                residual = self._residual(dual, beta)
            elif run.blurs(beta):
                self._use_double_precision()
                residual = self._residual(dual, beta)
            elif not stalled:
                break
            if stalled:
                allowed = patience = 2 * patience
        return Solution(
            beta,
            dual.target - residual,
            state.intercepts,
            state.intercept_range,
            state.bias,
            n_iter,
            state.violation,
            self._precise,
            ref(self.gram),
        )

    def _begin(self, dual: Dual, start: Start, tol: float) -> tuple[Array, Array, int]:
        """Return a feasible first point, its residual, and the steps spent on it."""
        known = np.zeros(len(dual.rows))
        if start is not None:  # It may lack the last variables, or have more.
            known[: len(start.beta)] = start.beta[: len(known)]
        beta = known if start is None else dual.feasible(known)
        gram = self.gram
        if isinstance(gram, LinearGram) and gram.is_sparse and dual.n_segments == 1:
            beta, n_steps = coordinate_descent(dual, gram, beta, tol, self.max_iter)
            return beta, self._residual(dual, beta), n_steps
        if start is None:
            return beta, dual.target.copy(), 0
        if isinstance(start, Solution) and start.source() is gram and len(start.beta) == len(beta):
            values = start.values + gram.times(dual.rows, beta - known)
        else:
            values = gram.times(dual.rows, beta)
        multiple = dual.best_multiple(beta, values)
        return _snap(multiple * beta, dual), dual.target - multiple * values, 0

    def _residual(self, dual: Dual, beta: Array) -> Array:
        return dual.target - self.gram.times(dual.rows, beta)

    def _use_double_precision(self) -> None:
        if not self._precise:
            del self.gram  # Its memory is needed.
            self._precise, self.gram = True, self._gram_for(True)

    def _newton_pays(self, n_free: int, n_iter: int) -> bool:
        """Tell whether SMO has by now cost as much as some dozens of factorisations would."""
        if isinstance(self.gram, LinearGram):
            n_free = min(n_free, self.gram.X.shape[1])
        return n_free < self._max_free and n_free**2 < 4 * n_iter


def _snap(beta: Array, dual: Dual) -> Array:
    """Put variables that scaling took to within rounding of a bound exactly on it."""
    beta = np.where(beta > dual.upper * (1 - 1e-14), dual.upper, beta)
    return np.where(beta < dual.lower * (1 - 1e-14), dual.lower, beta)
