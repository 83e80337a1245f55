"""One yardstick for tuning every ratio: how well held-out weights tell the two samples apart.

With equal priors, a row with importance w is a target row with probability w / (1 + w). The
Brier score of that probability is least at the true importance, like the estimators' own
criteria. Unlike them it is bounded, so that no single extreme weight decides a search.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from nsl._typing import Array


class Losses(NamedTuple):
    """Brier losses of candidates (axis 0) on held-out rows (axis 1) of each sample."""

    train: Array
    target: Array

    @classmethod
    def of_weights(cls, train: Array, target: Array) -> Self:
        """Score non-negative weights."""
        return cls(np.square(train / (1 + train)), np.square(1 / (1 + target)))

    @classmethod
    def of_log_weights(cls, train: Array, target: Array) -> Self:
        """Score logarithms of weights."""
        return cls(np.square(expit(train)), np.square(expit(-target)))

    def means(self) -> Array:
        """Return each candidate's score; equal weights have 1/2."""
        return self.train.mean(axis=-1) + self.target.mean(axis=-1)

    def of(self, candidate: int) -> "Losses":
        """Return the losses of one candidate."""
        return Losses(self.train[candidate], self.target[candidate])

    def beats(self, other: "Losses", standard_errors: float) -> bool:
        """Tell whether one candidate's score is below another's by that many standard errors."""
        gains = Losses(other.train - self.train, other.target - self.target)
        variance = sum(gain.var() / gain.size for gain in gains)
        return bool(gains.means() > standard_errors * np.sqrt(variance) + 1e-12)

    def shows_shift(self) -> bool:
        """Tell whether one candidate is better than equal weights by more than chance."""
        return self.beats(Losses(np.array(0.25), np.array(0.25)), standard_errors=1.0)
