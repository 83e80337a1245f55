"""The unweighted linear model, after moving the target's mean onto the training mean."""

from nsl.experiments.densities import target_rows
from nsl.experiments.flattening import weighted_learner
from nsl.experiments.roles import Method
from nsl.experiments.trial import Outcome, Trial
from nsl.shift.recentred import Recentred


class RecentredLinear(Method):
    """Least squares or LDA inside `Recentred`. It has nothing to tune."""

    def fit(self, trial: Trial, base: Outcome | None) -> Outcome:
        model = Recentred(weighted_learner(trial).estimator)
        model.fit(trial.X, trial.y, X_target=(target_rows(trial),))
        return Outcome(model.predict(trial.X_test), model=model)
