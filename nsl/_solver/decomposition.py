"""Solve a dual by SMO on one working set after another, so that kernel rows come in blocks."""

import numpy as np

from nsl._solver.coupled import coupled_smo
from nsl._solver.dual import Dual
from nsl._solver.gram import Gram
from nsl._solver.optimality import Optimality, assess
from nsl._solver.smo import Block, smo
from nsl._typing import Array

# Up to this many variables, choosing among them costs more than it saves.
_WHOLE = 320
# A working set keeps at most this many free variables, and adds at least this many others.
_MAX_KEPT = 1024
_MIN_FRESH = 128
# A working set is left once its violation is this share of the whole problem's.
_INNER_SHARE = 0.1
# Steps per variable of a working set, after which control returns to Python and to Ctrl-C.
_STEPS_PER_VARIABLE = 20
# Variables are set aside when they would lose this share of the violation by moving.
_SHRINK_MARGIN = 0.1


class Decomposition:
    """Descends on duals over one Gram matrix, counting its steps."""

    def __init__(
        self, gram: Gram, tol: float, max_steps: int, max_error: float, ceiling: float
    ) -> None:
        self.gram, self.tol = gram, tol
        self.max_steps, self.max_error, self.ceiling = max_steps, max_error, ceiling
        self.n_steps = 0

    def descend(self, dual: Dual, beta: Array, residual: Array) -> Optimality:
        """Improve `beta` and its `residual` in place.

        Stops at the tolerance, at `max_steps`, when no step can be represented, when the Gram
        matrix's rounding could move a decision value by more than `max_error`, or when the primal
        optimum is known to be above `ceiling`.
        """
        last_chosen = np.zeros(len(beta), np.int64)
        self.gram.focus(dual.rows)
        while True:
            state = assess(dual, beta, residual)
            if state.violation <= self.tol or self.n_steps >= self.max_steps or self.blurs(beta):
                return state
            if (
                self.ceiling < np.inf
                and dual.lower_bound(beta, dual.target - residual) > self.ceiling
            ):
                return state
            if self.gram.overflowing and self._descend_shrunk(dual, beta, residual, state):
                self.gram.focus(dual.rows)
                continue
            chosen = self._working_set(dual, state, last_chosen)
            improved = self._solve_block(dual, chosen, beta, state)
            moved = (improved != beta[chosen]).nonzero()[0]
            if len(moved) == 0:
                return state
            chosen, improved = chosen[moved], improved[moved]
            residual -= self.gram.dot(dual.rows[chosen], improved - beta[chosen], dual.rows)
            beta[chosen] = improved

    def blurs(self, beta: Array) -> bool:
        """Tell whether rounding errors, adding up at random, could exceed `max_error`."""
        return self.gram.rounding * float(beta @ beta) ** 0.5 > self.max_error

    def _working_set(self, dual: Dual, state: Optimality, last_chosen: Array) -> Array:
        """Choose the latest free variables and the worst violators among the rest."""
        if len(dual.rows) <= _WHOLE:
            return np.arange(len(dual.rows))
        chosen = state.is_free.copy()
        n_free = int(np.count_nonzero(chosen))
        n_fresh = max(_MIN_FRESH, min(n_free, _MAX_KEPT) // 2)
        if n_free > _MAX_KEPT:
            free = chosen.nonzero()[0]
            chosen[free[(-last_chosen[free]).argpartition(_MAX_KEPT // 2)[_MAX_KEPT // 2 :]]] = (
                False
            )
        for gains in state.gains:
            fresh = ((gains > -state.violation / 2) & ~chosen).nonzero()[0]
            if len(fresh) > n_fresh // 2:
                fresh = fresh[gains[fresh].argpartition(-n_fresh // 2)[-n_fresh // 2 :]]
            chosen[fresh] = True
            last_chosen[fresh] = self.n_steps + 1
        chosen[state.leaders] = True
        if dual.signs is not None:
            chosen[dual.twins[chosen & (dual.signs != 0) & (dual.twins >= 0)]] = True
        return chosen.nonzero()[0]

    def _solve_block(self, dual: Dual, chosen: Array, beta: Array, state: Optimality) -> Array:
        """Sort `chosen` by segment in place, and return better values for those variables."""
        if dual.n_segments > 1:
            chosen[:] = chosen[np.argsort(dual.segments[chosen], kind="stable")]
        block = Block(
            self.gram.block(dual.rows[chosen]),
            beta[chosen],
            state.reduced[chosen],
            dual.lower[chosen],
            dual.upper[chosen],
            dual.kink[chosen],
            dual.segments[chosen].searchsorted(np.arange(dual.n_segments + 1)),
        )
        slack = 0.0 if len(chosen) == len(beta) else _INNER_SHARE * state.violation
        steps = min(_STEPS_PER_VARIABLE * len(chosen), self.max_steps - self.n_steps)
        tol = max(0.9 * self.tol, slack)
        if dual.signs is None:
            self.n_steps += smo(block, tol, steps)
        else:
            self.n_steps += coupled_smo(
                block, dual.signs[chosen], dual.take(chosen).twins, tol, steps
            )
        return block.beta

    def _descend_shrunk(self, dual: Dual, beta: Array, residual: Array, state: Optimality) -> bool:
        """Solve without the variables that seem settled, if there are many; tell whether it did."""
        is_active = state.gains.max(axis=0) > -_SHRINK_MARGIN * state.violation
        is_active[state.leaders] = True
        if is_active.mean() > 0.5:
            return False
        active, settled = np.flatnonzero(is_active), np.flatnonzero(~is_active)
        active_beta, active_residual = beta[active], residual[active]
        # A part of the dual bounds nothing, so it has no ceiling.
        part = Decomposition(
            self.gram, self.tol, self.max_steps - self.n_steps, self.max_error, np.inf
        )
        part.descend(dual.take(active), active_beta, active_residual)
        self.n_steps += part.n_steps
        change = active_beta - beta[active]
        moved = np.flatnonzero(change)
        beta[active], residual[active] = active_beta, active_residual
        residual[settled] -= self.gram.dot(
            dual.rows[active[moved]], change[moved], dual.rows[settled]
        )
        return len(moved) > 0
