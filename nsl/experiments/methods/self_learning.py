"""Self-learning with the nearest neighbour."""

from dataclasses import replace
from typing import Literal

from nsl.experiments.kernel_method import final_step
from nsl.experiments.roles import Method
from nsl.experiments.trial import Outcome, Trial
from nsl.experiments.tuning import tune
from nsl.experiments.unlabeled import unlabeled_rows
from nsl.svm.self_learning import SelfLearning


class SelfLearningMethod(Method):
    """Label the pool ``X_unlabeled`` row by row, in the given `order`. There is nothing to tune."""

    order: Literal["confident", "random"] = "confident"

    def fit(self, trial: Trial, base: Outcome | None) -> Outcome:
        pool = unlabeled_rows(trial)
        estimator = SelfLearning(order=self.order, random_state=trial.key.seed("self-learning"))
        outcome = tune(trial, estimator, [], {"X_unlabeled": (pool,)}, base)
        fitted = final_step(outcome.model)
        arrays = {"order": fitted.order_, "transduction": fitted.transduction_}
        return replace(outcome, arrays=arrays)
