"""Another method's learner, with its rows weighted towards the pool ``X_target``."""

from dataclasses import replace

from sklearn.base import clone

from nsl.errors import InputError
from nsl.experiments.kernel_method import final_step
from nsl.experiments.own_data.pools import importance
from nsl.experiments.roles import Method
from nsl.experiments.trial import Outcome, Skip, Trial
from nsl.experiments.tuning import tune
from nsl.experiments.wrapped import bare, prefixed
from nsl.shift.weighted import ImportanceWeighted

# Ties go to the first, and so to the steadier fit.
_FLATTENINGS = [0.0, 0.25, 0.5, 0.75, 1.0]


class Weighted(Method):
    """AIWERM on a user's table. IWCV searches the base's grid anew, and then the flattening."""

    base: str

    def fit(self, trial: Trial, base: Outcome | None) -> Outcome:
        assert base is not None
        try:
            weights = importance(trial.X, trial.pools["X_target"], trial.context["is_text"])
        except InputError:
            raise Skip("in one fold, too few training rows resemble the shifted ones") from None
        estimator = ImportanceWeighted(clone(final_step(base.model)))
        stages = [prefixed(base.tried), {"flattening": _FLATTENINGS}]
        outcome = tune(trial, estimator, stages, {"importance": weights})
        return replace(outcome, params=bare(outcome.params), tried=bare(outcome.tried))
