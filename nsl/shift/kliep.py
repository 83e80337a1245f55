"""The Kullback-Leibler importance estimation procedure."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nsl._typing import Array
from nsl.shift.balance import Balance
from nsl.shift.kernel_ratio import Candidate, KernelRatio
from nsl.shift.kernels import gaussian, kernel_sum, squared_distances
from nsl.shift.scoring import ceiling


class KLIEP(KernelRatio):
    """Importance that maximises the likelihood of the target rows (Sugiyama et al., 2008).

    The model is log-linear, ``log w(x) = b + sum_l coef_l K(x, c_l)`` with Gaussian kernels around
    target rows. It maximises ``mean_target(log w) - alpha / 2 |coef|^2`` subject to
    ``mean_train(w) = 1``, so the penalty draws the weights towards 1. The width and the penalty
    are chosen by leave-one-out, each refit approximated by one Newton step.

    Parameters
    ----------
    width : float or array-like, optional
        Kernel widths to choose from, in standard deviations of the columns. The default is five,
        around the median distance between rows.
    alpha : float or array-like, optional
        Penalties to choose from, tried from the largest while the score clearly improves. The
        default is four, from 0.1 to 1e-4.
    n_centers : int, default=100
        The number of kernels.
    random_state : int, RandomState or None, default=0
        Chooses their centres.

    Attributes
    ----------
    importance_ : ndarray of shape (n_samples,)
        The weights of the training rows; all 1 if the search finds no shift.
    effective_sample_size_ : float
        How many equally weighted rows they are worth.
    kl_divergence_ : float
        KL(training || target) between Gaussians fitted to the two samples.
    width_, alpha_ : float
        The chosen width and penalty.
    """

    _relative_widths = np.geomspace(2, 0.125, 5)
    _alphas = np.geomspace(0.1, 1e-4, 4)

    def __init__(
        self,
        width: ArrayLike | None = None,
        alpha: ArrayLike | None = None,
        n_centers: int = 100,
        random_state: Any = 0,
    ) -> None:
        self.width = width
        self.alpha = alpha
        self.n_centers = n_centers
        self.random_state = random_state

    def _search(self, train: Array, target: Array, width: float, alphas: Array) -> Candidate:
        return Candidate(width, *_problem(train, target, width).descend(alphas))

    def _solve(self, train: Array, target: Array, chosen: Candidate) -> None:
        to_train, to_target = (squared_distances(rows, self._centres) for rows in (train, target))
        problem = _problem(to_train, to_target, chosen.width)
        coef, _ = problem.solve(chosen.alpha, chosen.start)
        self._coef = coef[1:]
        self._ceiling = ceiling(problem.train @ coef, problem.target @ coef)
        self._intercept = problem.train[0] @ coef - self._kernel_sum(train[:1])[0]

    def _log_model(self, rows: Array) -> Array:
        return np.minimum(self._intercept + self._kernel_sum(rows), self._ceiling)

    def _kernel_sum(self, rows: Array) -> Array:
        return kernel_sum(rows, self._centres, self.width_, self._coef)


def _problem(train: Array, target: Array, width: float) -> Balance:
    return Balance.of(gaussian(train, width), gaussian(target, width), _exponential)


def _exponential(g: Array) -> tuple[Array, Array, Array]:
    weights = np.exp(np.clip(g, -40, 40))
    return weights, weights, weights
