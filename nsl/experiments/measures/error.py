"""The share of test rows that are misclassified."""

import numpy as np

from nsl.experiments.roles import Measure
from nsl.experiments.trial import Answers, Outcome


class Error(Measure):
    """Test error in percent."""

    def score(self, answers: Answers, outcome: Outcome) -> dict[str, float]:
        weights = 1.0 if answers.weights is None else answers.weights
        return {"error": 100 * float(np.mean(weights * (outcome.predictions != answers.y)))}
