"""What the methods of the covariate-shift studies share: one learner under every flattening."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field
from sklearn.linear_model import LinearRegression

from nsl._folds import predict_folds
from nsl._typing import Array
from nsl.experiments.densities import Densities, RatioName, Weights
from nsl.experiments.options import Options
from nsl.experiments.trial import Shared, Trial
from nsl.shift.iwcv import Loss, default_loss
from nsl.shift.lda import LeastSquaresLDA
from nsl.shift.weighted import FLATTENINGS, ImportanceWeighted


class Fits(NamedTuple):
    """Predictions under each flattening (axis 0), of which the first is 0."""

    flattenings: list[float]
    #: For the validation rows of the trial's splits in turn.
    held_out: Array
    test: Array
    weights: Weights
    loss: Loss


class Weighting(Options):
    """The options of a method that weights rows.

    Attributes
    ----------
    ratio : str
        The source of the weights.
    centers : int
        The number of kernels of ``ulsif``, ``kliep`` and ``kmm``.
    flattening : list of float
        The values to choose from. 0 is always among them.
    """

    ratio: RatioName = "gaussian"
    centers: int = Field(default=100, gt=0)
    flattening: list[Annotated[float, Field(ge=0, le=1)]] = Field(default=list(FLATTENINGS))

    def densities(self) -> Densities:
        """Return the density estimation that these options ask for."""
        return Densities(ratio=self.ratio, centers=self.centers)

    def fits(self, trial: Trial) -> Fits:
        """Return the predictions, which all methods with these options share."""
        flattenings = sorted({0.0, *self.flattening})
        return trial.shared(_EveryFlattening(densities=self.densities(), flattenings=flattenings))


def weighted_learner(trial: Trial, flattening: float = 1.0) -> ImportanceWeighted:
    """Return AIWLS for a trial that is a regression, and AIWLDA otherwise."""
    learner = LinearRegression() if trial.context.get("regression") else LeastSquaresLDA()
    return ImportanceWeighted(learner, flattening)


class _EveryFlattening(Shared):
    densities: Densities
    flattenings: list[float]

    def compute(self, trial: Trial) -> Fits:
        weights, learner = trial.shared(self.densities), weighted_learner(trial)
        # The test rows join as one more split. No split trains on their stand-in labels or weights.
        n_train, n_test = len(trial.y), len(trial.X_test)
        final = (np.arange(n_train), n_train + np.arange(n_test))
        predictions, _ = predict_folds(
            learner,
            [{"flattening": value} for value in self.flattenings],
            np.vstack([trial.X, trial.X_test]),
            np.append(trial.y, np.repeat(trial.y[0], n_test)),
            [*trial.splits, final],
            {"importance": np.append(weights.importance, np.zeros(n_test))},
        )
        held_out, test = np.split(predictions, [-n_test], axis=1)
        return Fits(self.flattenings, held_out, test, weights, default_loss(learner))
