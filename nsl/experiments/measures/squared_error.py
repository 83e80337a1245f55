"""The mean squared error of a regression."""

import numpy as np

from nsl.experiments.roles import Measure
from nsl.experiments.trial import Answers, Outcome


class SquaredError(Measure):
    """Mean squared error on the test rows."""

    unit = "mean_squared_error"

    def score(self, answers: Answers, outcome: Outcome) -> dict[str, float]:
        weights = 1.0 if answers.weights is None else answers.weights
        return {"error": float(np.mean(weights * (outcome.predictions - answers.y) ** 2))}
