"""Another method's learner, applied to rows that are moved back from the pool ``X_target``."""

from dataclasses import replace

from sklearn.base import clone

from nsl.experiments.kernel_method import final_step
from nsl.experiments.roles import Method
from nsl.experiments.trial import Outcome, Trial
from nsl.experiments.tuning import tune
from nsl.shift.recentred import Recentred


class RecentredMethod(Method):
    """The base as it was tuned, with the pool's mean moved onto the training mean."""

    base: str

    def fit(self, trial: Trial, base: Outcome | None) -> Outcome:
        assert base is not None
        estimator = Recentred(clone(final_step(base.model)))
        outcome = tune(trial, estimator, [], {"X_target": (trial.pools["X_target"],)})
        return replace(outcome, params=base.params)
