"""The search for the pool's labels, which is the non-convex part of the transductive SVM.

With the labels fixed the problem is an SVM with one more constraint. Given its solution, labeling
by the sign of f is optimal, so alternating the two descends to a local optimum. Everything else
here is about reaching a good one.
"""

from typing import NamedTuple, Protocol

import numpy as np

from nsl._typing import Array
from nsl.svm.machine import Fit

MAX_EXACT = 20
# Pools up to this size are cheap enough to start from several labelings, and to try single flips.
_SMALL_POOL = 30
_GROWTH = 2.0
_MAX_RELABELS = 4
_MAX_DESCENT = 30
# While the weight is still rising, only the ranking of the pool matters.
_ROUGH_TOL = 0.05
# The smaller class counts as rare below this share.
_RARE = 0.35


class Outcome(NamedTuple):
    """The optimum for one labeling of the pool."""

    fit: Fit
    #: f on the pool.
    values: Array
    #: No labeling that agrees with this one where it is not 0 has a lower objective.
    bound: float
    #: What the objective gains when every pool row counts in full, under the sign of its value.
    correction: float = 0.0


class Problem(Protocol):
    """The convex problem that remains once the pool has labels."""

    n_pool: int
    #: The share of the pool that is expected to be positive.
    share: float
    #: The pool's weight at which it pulls as hard as the labeled rows, relative to its full one.
    parity: float

    def solve(self, labels: Array, weight: float = 1.0, tol: float | None = None) -> Outcome:
        """Solve for labels of -1, 1, or 0 for rows that are left out, at a share of full weight."""


def anneal(problem: Problem) -> Outcome:
    """Return a good local optimum, found by raising the pool's weight from almost nothing."""
    values = problem.solve(np.zeros(problem.n_pool), tol=_ROUGH_TOL).values
    n_positive = round(problem.share * problem.n_pool)
    labels = _follow(problem, _top(values, n_positive), n_positive)
    best = _descend(problem, labels)
    if problem.n_pool <= _SMALL_POOL:
        starts = (_top(values, count) for count in range(problem.n_pool + 1))
        optima = sorted([best, *(_descend(problem, start) for start in starts)], key=_objective)
        best = min((_flip(problem, outcome) for outcome in _distinct(optima, 3)), key=_objective)
    return problem.solve(labels) if _loses_rare_class(problem, best) else best


def branch_and_bound(problem: Problem) -> Outcome:
    """Return the global optimum (Chapelle, Sindhwani and Keerthi, 2006)."""
    best = anneal(problem)
    waiting = [np.zeros(problem.n_pool)]
    while waiting:
        labels = waiting.pop()
        outcome = problem.solve(labels)
        best = min(best, outcome, key=_objective)
        margins = np.where(labels == 0, np.abs(outcome.values), np.inf)
        if outcome.bound >= _objective(best) * (1 - 1e-9) or margins.min() >= 1:
            continue
        row = margins.argmin()  # Either label costs most here, so both bounds rise.
        likely = 1.0 if outcome.values[row] > 0 else -1.0
        for label in (-likely, likely):
            waiting.append(np.where(np.arange(len(labels)) == row, label, labels))
    return best


def _follow(problem: Problem, labels: Array, n_positive: int) -> Array:
    """Raise the weight, relabeling by rank so that neither class can swallow the other."""
    first = min(problem.parity, 1.0) / 8
    n_stages = int(np.ceil(np.log(1 / first) / np.log(_GROWTH))) + 1
    for weight in np.geomspace(first, 1.0, n_stages):
        for _ in range(_MAX_RELABELS):
            previous, labels = (
                labels,
                _top(problem.solve(labels, weight, _ROUGH_TOL).values, n_positive),
            )
            if np.array_equal(previous, labels):
                break
    return labels


def _descend(problem: Problem, labels: Array) -> Outcome:
    for _ in range(_MAX_DESCENT):
        outcome = problem.solve(labels)
        if (labels * outcome.values >= 0).all():
            break
        labels = _signs(outcome)
    return outcome


def _flip(problem: Problem, best: Outcome) -> Outcome:
    """Flip single labels for as long as that leads to a better local optimum."""
    row, untried = 0, problem.n_pool
    while untried:
        labels = _signs(best)
        labels[row] *= -1
        outcome = _descend(problem, labels)
        if _objective(outcome) < _objective(best) * (1 - 1e-3):
            best, untried = outcome, problem.n_pool
        row, untried = (row + 1) % problem.n_pool, untried - 1
    return best


def _loses_rare_class(problem: Problem, outcome: Outcome) -> bool:
    """Tell whether a rare class got under half its share: it is cheap to give such a class up."""
    rare_share, rare_label = min((problem.share, 1), (1 - problem.share, -1))
    return rare_share < _RARE and np.mean(_signs(outcome) == rare_label) < rare_share / 2


def _distinct(outcomes: list[Outcome], count: int) -> list[Outcome]:
    return list({_signs(outcome).tobytes(): outcome for outcome in outcomes}.values())[:count]


def _top(values: Array, count: int) -> Array:
    labels = np.full(len(values), -1.0)
    labels[np.argsort(-values, kind="stable")[:count]] = 1.0
    return labels


def _signs(outcome: Outcome) -> Array:
    return np.where(outcome.values > 0, 1.0, -1.0)


def _objective(outcome: Outcome) -> float:
    """Return the transductive objective, from the dual, where a solver's tolerance shows least."""
    return outcome.bound + outcome.correction
